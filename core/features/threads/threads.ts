import { nextTurn } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkText, quoted } from '../../base/text.ts'
import type { PersonView } from '../../people/views.ts'
import { checkEmoji } from '../../spaces/reactions.ts'
import type { Outdated, Sent } from '../../spaces/space.ts'
import type { Upload } from '../media/api.ts'
import type { PostRow } from '../posts/posts.ts'
import type { PostView } from '../posts/views.ts'
import { partsOf, type CommentRow } from './comments.ts'
import type { Services } from './module.ts'
import type { RemarkOf } from './remark.ts'
import type { CommentView, ThreadView } from './views.ts'

/** Threads that are pulled unasked: the newest posts, our own, those where we have spoken, coming events, and those with a new ruling. */
const ACTIVE = { newest: 100, own: 100, spokenIn: 30 * DAY }
const SHORTEST_ID = 4

interface Draft {
  text: string
  parent?: string | undefined
  attachments: Upload[]
}

/** Reading a thread, commenting and reacting. None of it needs the post's author to be online. */
export class Threads extends Part<Services> {
  get(id: string): ThreadView {
    const { posts, remarks, rulings } = this.services
    const post = posts.find(id)
    const [view, ruling] = [remarks.view(post), rulings.of(post)]
    const takesReactions = !ruling || ruling.channel !== undefined
    const friendsOnly = ruling?.friendsOnly !== undefined
    return { ...view, closed: view.closed || !takesReactions, takesReactions, friendsOnly }
  }

  /** What a thread adds to its post's view. With `moreComments`, the numbers are of the thread's start only. */
  activity(post: PostRow): Pick<PostView, 'comments' | 'reactions'> & { moreComments?: true } {
    const { remarks, threadCarrier } = this.services
    return { ...remarks.activity(post), ...(threadCarrier.isPartial(post) && { moreComments: true }) }
  }

  /** A post, with `pull` after it and its thread have been fetched. */
  async read(id: string, pull: boolean): Promise<PostRow> {
    const { posts, refresher } = this.services
    if (pull) await refresher.pullPost(id).then(() => this.pullOne(id))
    return posts.find(id)
  }

  async pullOne(id: string): Promise<void> {
    await this.services.threadCarrier.pull(await this.#open(id))
    await this.#afterPull()
  }

  /** With `onlyNew`, leaves out the threads that have been pulled since the start, and so are being watched. */
  async pullActive({ onlyNew }: { onlyNew: boolean }): Promise<void> {
    const { identity, store, threadCarrier, clock } = this.services
    const newest = 'SELECT serial FROM posts WHERE content IS NOT NULL AND own_channel'
    const active = store.all<PostRow>(
      `SELECT * FROM posts WHERE content IS NOT NULL AND own_channel AND (
         serial IN (${newest} AND NOT history ORDER BY time DESC LIMIT ?)
         OR serial IN (${newest} AND author = ? ORDER BY time DESC LIMIT ?)
         OR id IN (SELECT post FROM comments WHERE author = ? AND time > ?)
         OR id IN (SELECT post FROM events WHERE at > ?)
         OR id IN (SELECT post FROM rulings JOIN threads USING (post) WHERE ruling IS NOT turn))`,
      ...[ACTIVE.newest, identity.id, ACTIVE.own, identity.id, clock.now() - ACTIVE.spokenIn, clock.now()],
    )
    const due = active.filter(({ id }) => !onlyNew || !threadCarrier.watched.has(id))
    if (!onlyNew) threadCarrier.watched.clear()
    await Promise.all(due.map((post) => threadCarrier.pull(post)))
    await this.#afterPull()
  }

  async comment(id: string, { text, parent, attachments: uploads }: Draft): Promise<Sent & Outdated> {
    const { self, store, remarks, media, threadCarrier, clock } = this.services
    checkText(text, LIMITS.commentText, 'The comment', { mayBeEmpty: uploads.length > 0 })
    const post = await this.#openToComments(id)
    const answered = parent === undefined ? undefined : remarks.findComment(post, parent)
    const words = await this.#words(post, text)
    const sent = await media.attach(uploads, (files) => {
      const turn = nextTurn(clock, store.number('SELECT max(turn) FROM comments WHERE post = ?', post.id))
      const comment = { turn, time: clock.now(), name: self.name, ...words, parent: answered }
      return threadCarrier.say(post, {
        type: 'comment',
        ...comment,
        attachments: files.length > 0 ? files : undefined,
      })
    })
    return { ...sent, outdated: uploads.length > 0 ? await this.outdated(post) : [] }
  }

  /** With no `text`, deletes the comment, which a closed thread still allows. */
  async amend(id: string, text: string | undefined): Promise<Sent & Outdated> {
    const { identity, comments, posts, threadCarrier, clock } = this.services
    const found = this.find(id)
    const row = comments.of(posts.find(found.post)).find((each) => each.id === found.id) as CommentRow
    if (row.author !== identity.id)
      throw new KithError(
        'not-yours',
        "Only its writer can change a comment. A post's author can hide it instead.",
      )
    if (text !== undefined)
      checkText(text, LIMITS.commentText, 'The comment', { mayBeEmpty: partsOf(row).attachments.length > 0 })
    const post = await (text === undefined ? this.refreshed(found.post) : this.#openToComments(found.post))
    const words = text === undefined ? {} : await this.#words(post, text)
    const turn = nextTurn(clock, comments.lastAmended(post, row.id))
    const { replicas } = await threadCarrier.say(post, { type: 'amendment', turn, comment: row.id, ...words })
    return { id: row.id, replicas, outdated: await this.outdated(post) }
  }

  /** A comment under any post, by its id or a start of it that matches only one. */
  find(id: string): { post: string; id: string } {
    const start = id.trim().toLowerCase()
    const sql = "SELECT post, id FROM comments WHERE id BETWEEN ? AND ? || 'g' LIMIT 2"
    const [row, other] =
      start.length < SHORTEST_ID
        ? []
        : this.services.store.all<{ post: string; id: string }>(sql, start, start)
    if (row && !other) return row
    throw new KithError(
      'not-found',
      `There is no single comment ${quoted(id)} here. List a post's comments for their ids.`,
    )
  }

  /** The comments that match and are shown, by their post. */
  search(query: string): Map<string, CommentView[]> {
    const { comments, posts, remarks } = this.services
    const found = [...Map.groupBy(comments.search(query), ({ post }) => post)].map(([post, hits]) => {
      const shown = remarks.view(posts.find(post)).comments
      return [post, shown.filter(({ id }) => hits.some((hit) => hit.id === id))] as const
    })
    return new Map(found.filter(([, shown]) => shown.length > 0))
  }

  /** The post, once all that has been said about it is here. */
  async refreshed(id: string): Promise<PostRow> {
    const { posts, threadCarrier } = this.services
    await threadCarrier.refresh(await this.#open(id))
    return posts.find(id)
  }

  /** The readers of a thread whose Kith is known to be older. Of someone else's wall, we know only those who have spoken. */
  async outdated(post: PostRow): Promise<PersonView[]> {
    const { spaces, comments, editions } = this.services
    const speakers = editions.among(comments.of(post).map(({ author, name }) => ({ id: author, name })))
    const all = [...(await spaces.of(post).outdated()), ...speakers]
    return [...new Map(all.map((person) => [person.id, person])).values()]
  }

  async react(id: string, emoji: string | null, comment: string | undefined): Promise<Published> {
    const { identity, self, store, posts, remarks, rulings, threadCarrier, clock } = this.services
    checkEmoji(emoji)
    // A later ruling may have closed the thread to reactions.
    if (rulings.of(posts.find(id))) await threadCarrier.refresh(posts.find(id))
    const post = posts.find(id)
    const turn = nextTurn(
      clock,
      store.number('SELECT max(turn) FROM reactions WHERE post = ? AND author = ?', post.id, identity.id),
    )
    const { replicas } = await threadCarrier.say(post, {
      type: 'reaction',
      turn,
      name: self.name,
      emoji,
      comment: comment === undefined ? undefined : remarks.findComment(post, comment),
    })
    return { replicas }
  }

  async #openToComments(id: string): Promise<PostRow> {
    const { remarks, threadCarrier } = this.services
    const post = await this.refreshed(id)
    if (remarks.moderation(post.id).kept) throw threadCarrier.closed(post)
    return post
  }

  async #words(
    post: PostRow,
    text: string,
  ): Promise<Pick<RemarkOf<'comment'>, 'text' | 'mentions' | 'everyone'>> {
    const { spaces, comments, composer, people } = this.services
    const author = { id: post.author, name: post.author_name ?? people.ownName(post.author) }
    const speakers = [author, ...comments.of(post).map(({ author: id, name }) => ({ id, name }))]
    const { mentions, everyone } = await composer.mentionsIn(spaces.of(post), text, speakers)
    return { text, mentions: mentions.length > 0 ? mentions : undefined, everyone }
  }

  /** Pulls the author's wall before the thread, because a ruling there may have moved the thread or replaced a flood. */
  async #open(id: string): Promise<PostRow> {
    const { identity, posts, people, watches, spaces, threadCarrier } = this.services
    const post = posts.find(id)
    const isWatched = watches.enabled && (post.author === identity.id || people.follows(post.author))
    if (!post.own_channel) return post
    threadCarrier.open(post)
    if (!isWatched) await spaces.of(post).pull()
    return post
  }

  /** A pull may bring notes to hide, or leave notes of ours to be sent after a thread that has moved. */
  async #afterPull(): Promise<void> {
    const { threadCarrier, jobs, publisher } = this.services
    await jobs.run({ kind: 'moderation' })
    threadCarrier.sweep()
    if (threadCarrier.takeResent()) await publisher.publish()
  }
}
