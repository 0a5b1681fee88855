import { nextTurn, type Clock } from '../base/clock.ts'
import { KithError } from '../base/errors.ts'
import { DAY, LIMITS } from '../base/limits.ts'
import type { Published } from '../base/route.ts'
import { checkText, quoted } from '../base/text.ts'
import type { PostRow, Posts } from '../feed/posts.ts'
import type { Entries } from '../groups/entries.ts'
import type { GroupPosts } from '../groups/posts.ts'
import type { Identity } from '../identity/identity.ts'
import { signNote, verifyNote } from '../identity/note.ts'
import type { Self } from '../identity/self.ts'
import type { Channels } from '../network/channels.ts'
import type { Watches } from '../network/watches.ts'
import type { Store } from '../store/store.ts'
import type { Publisher } from '../wall/publisher.ts'
import { isEmoji, REMARK, threadChannel, type Remark } from './remark.ts'
import type { Moderation, Remarks } from './remarks.ts'
import type { ThreadView } from './views.ts'

/** Threads that are pulled unasked: the newest posts, our own, and those where we have spoken. */
const ACTIVE = { newest: 100, own: 100, spokenIn: 30 * DAY }

interface Services {
  identity: Identity
  self: Self
  store: Store
  channels: Channels
  watches: Watches
  publisher: Publisher
  posts: Posts
  remarks: Remarks
  groupEntries: Entries
  groupPosts: GroupPosts
  clock: Clock
}

/** Commenting, reacting and moderating. None of it needs the post's author to be online. */
export class Threads {
  readonly #services: Services
  readonly #pulled = new Set<string>()

  constructor(services: Services) {
    this.#services = services
    services.posts.deleted.on((post) => {
      services.remarks.forget(post.id)
      services.channels.forget(threadChannel(post))
    })
  }

  get(post: string): ThreadView {
    return this.#services.remarks.view(this.#services.posts.find(post))
  }

  pullOne(post: string): Promise<void> {
    return this.#pull(this.#services.posts.find(post))
  }

  /** With `onlyNew`, leaves out the threads that have been pulled since the start, and so are being watched. */
  async pullActive({ onlyNew }: { onlyNew: boolean }): Promise<void> {
    const { identity, store, clock } = this.#services
    const newest = 'SELECT serial FROM posts WHERE content IS NOT NULL AND group_id IS NULL'
    const active = store.all<PostRow>(
      `SELECT * FROM posts WHERE content IS NOT NULL AND group_id IS NULL AND (
         serial IN (${newest} AND NOT history ORDER BY time DESC LIMIT ?)
         OR serial IN (${newest} AND author = ? ORDER BY time DESC LIMIT ?)
         OR id IN (SELECT post FROM comments WHERE author = ? AND time > ?))`,
      ...[ACTIVE.newest, identity.id, ACTIVE.own, identity.id, clock.now() - ACTIVE.spokenIn],
    )
    const due = active.filter(({ id }) => !onlyNew || !this.#pulled.has(id))
    if (!onlyNew) this.#pulled.clear()
    await Promise.all(due.map((post) => this.#pull(post)))
  }

  async comment(id: string, text: string, parent: string | undefined): Promise<{ id: string } & Published> {
    const { self, store, remarks, clock } = this.#services
    checkText(text, LIMITS.commentText, 'The comment')
    const post = await this.#current(id)
    if (remarks.moderation(post.id).kept) {
      throw new KithError('thread-closed', 'The author has closed this thread. Send them a message instead.')
    }
    const turn = nextTurn(clock, store.number('SELECT max(turn) FROM comments WHERE post = ?', post.id))
    const comment = {
      turn,
      time: clock.now(),
      name: self.name,
      text,
      parent: this.#findComment(post, parent),
    }
    return this.#say(post, { type: 'comment', ...comment })
  }

  async react(id: string, emoji: string | null, comment: string | undefined): Promise<Published> {
    const { identity, self, store, posts, clock } = this.#services
    if (emoji !== null && !isEmoji(emoji))
      throw new KithError('usage', `${quoted(emoji)} is not one emoji. Try 👍 or ❤️.`)
    const post = posts.find(id)
    const turn = nextTurn(
      clock,
      store.number('SELECT max(turn) FROM reactions WHERE post = ? AND author = ?', post.id, identity.id),
    )
    const { replicas } = await this.#say(post, {
      type: 'reaction',
      turn,
      name: self.name,
      emoji,
      comment: this.#findComment(post, comment),
    })
    return { replicas }
  }

  hide(id: string, comment: string, hide: boolean): Promise<Published> {
    return this.#moderate(id, (post, { hidden, kept }) => {
      const target = this.#findComment(post, comment) as string
      return { kept, hidden: [...hidden.filter((other) => other !== target), ...(hide ? [target] : [])] }
    })
  }

  close(id: string, close: boolean): Promise<Published> {
    return this.#moderate(id, (post, { hidden }) => {
      const comments = this.#services.remarks.view(post).comments.map((comment) => comment.id)
      return { hidden, kept: close ? comments.slice(0, LIMITS.moderatedComments) : undefined }
    })
  }

  async #moderate(
    id: string,
    change: (post: PostRow, before: Moderation) => Omit<Moderation, 'turn'>,
  ): Promise<Published> {
    const { identity, remarks, clock } = this.#services
    const post = await this.#current(id)
    if (post.author !== identity.id) {
      throw new KithError(
        'not-yours',
        "Only a post's author can moderate its thread. You can block a commenter instead.",
      )
    }
    const before = remarks.moderation(post.id)
    const { hidden, kept } = change(post, before)
    const turn = nextTurn(clock, before.turn)
    const { replicas } = await this.#say(post, {
      type: 'moderation',
      turn,
      kept,
      hidden: hidden.slice(-LIMITS.moderatedComments),
    })
    return { replicas }
  }

  /** The post, once its thread is up to date here. */
  async #current(id: string): Promise<PostRow> {
    const post = this.#services.posts.find(id)
    if (!this.#services.watches.enabled || !this.#pulled.has(post.id)) await this.#pull(post)
    return this.#services.posts.find(post.id)
  }

  #findComment(post: PostRow, start: string | undefined): string | undefined {
    if (start === undefined) return undefined
    const sql = "SELECT id FROM comments WHERE post = ? AND id BETWEEN ? AND ? || 'g' LIMIT 2"
    const [id, other] = this.#services.store.column<string>(
      sql,
      post.id,
      start.toLowerCase(),
      start.toLowerCase(),
    )
    if (id && !other && start) return id
    throw new KithError(
      'not-found',
      `That post has no single comment ${quoted(start)}. List its comments for their ids.`,
    )
  }

  async #say(post: PostRow, remark: Remark): Promise<{ id: string } & Published> {
    const { identity, channels, publisher, remarks } = this.#services
    const channel = threadChannel(post)
    const note = signNote(identity, channel, REMARK, remark)
    // A group's threads travel under its newest key, because someone removed still knows this channel.
    if (post.group_id) return this.#services.groupPosts.say(post, note)
    const published = await publisher.change(() => {
      channels.append(channel, note.id, note.bytes, { hidden: true })
      remarks.apply(post, note)
    })
    return { id: note.id, ...published }
  }

  async #pull(post: PostRow): Promise<void> {
    if (post.group_id) return this.#services.groupEntries.pull(post.group_id)
    const { channels, posts, remarks } = this.#services
    const channel = threadChannel(post)
    this.#pulled.add(post.id)
    await channels.pull(channel, {
      receive: (bytes) => posts.exists(post.id) && remarks.apply(post, verifyNote(channel, REMARK, bytes)),
      onChange: () => this.#pull(post),
      lasting: true,
      hidden: true,
    })
    if (!posts.exists(post.id)) channels.forget(channel)
  }
}
