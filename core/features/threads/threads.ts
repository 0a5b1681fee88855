import { nextTurn } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkText, quoted } from '../../base/text.ts'
import type { PostRow } from '../posts/posts.ts'
import type { PostView } from '../posts/views.ts'
import type { Services } from './module.ts'
import { isEmoji } from './remark.ts'
import type { ThreadView } from './views.ts'

/** Threads that are pulled unasked: the newest posts, our own, those where we have spoken, and those with a new ruling. */
const ACTIVE = { newest: 100, own: 100, spokenIn: 30 * DAY }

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
         OR id IN (SELECT post FROM rulings JOIN threads USING (post) WHERE ruling IS NOT turn))`,
      ...[ACTIVE.newest, identity.id, ACTIVE.own, identity.id, clock.now() - ACTIVE.spokenIn],
    )
    const due = active.filter(({ id }) => !onlyNew || !threadCarrier.watched.has(id))
    if (!onlyNew) threadCarrier.watched.clear()
    await Promise.all(due.map((post) => threadCarrier.pull(post)))
    await this.#afterPull()
  }

  async comment(id: string, text: string, parent: string | undefined): Promise<{ id: string } & Published> {
    const { self, store, posts, remarks, threadCarrier, clock } = this.services
    checkText(text, LIMITS.commentText, 'The comment')
    await threadCarrier.refresh(await this.#open(id))
    const post = posts.find(id)
    if (remarks.moderation(post.id).kept) throw threadCarrier.closed(post)
    const turn = nextTurn(clock, store.number('SELECT max(turn) FROM comments WHERE post = ?', post.id))
    const comment = {
      turn,
      time: clock.now(),
      name: self.name,
      text,
      parent: parent === undefined ? undefined : remarks.findComment(post, parent),
    }
    return threadCarrier.say(post, { type: 'comment', ...comment })
  }

  async react(id: string, emoji: string | null, comment: string | undefined): Promise<Published> {
    const { identity, self, store, posts, remarks, rulings, threadCarrier, clock } = this.services
    if (emoji !== null && !isEmoji(emoji))
      throw new KithError('usage', `${quoted(emoji)} is not one emoji. Try 👍 or ❤️.`)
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
