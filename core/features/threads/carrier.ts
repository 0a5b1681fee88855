import { equal } from '../../base/bytes.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { signNote, verifyNote, type Note } from '../../identity/note.ts'
import type { Item } from '../../spaces/space.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import { POST } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import { REMARK, threadChannel, type Remark } from './remark.ts'
import { PART } from './ruling.ts'
import type { Standing } from './rulings.ts'

/** How far this device has come with a thread. */
interface Progress {
  opened: number
  /** How many boxes of the channel are full. */
  boxes: number
  /** The turn of the ruling that is being followed, how many of its parts are here, and its channel. */
  ruling: number | null
  parts: number
  channel: Uint8Array | null
}

const UNTOUCHED: Progress = { opened: 0, boxes: 0, ruling: null, parts: 0, channel: null }

/**
 * Sends and fetches a thread's notes. They travel in the post's own channel, in the channel that a ruling has moved
 * the thread to, or in the post's group.
 */
export class Carrier extends Part<Services> {
  /** The threads that have been pulled as far as they are wanted, and so are being watched. */
  readonly watched = new Set<string>()
  #hasResent = false

  constructor(services: Services) {
    super(services)
    const { posts, rulings, remarks, store } = services
    rulings.arrived.on((post) => this.watched.delete(post))
    posts.deleted.on((post) => {
      const left = store.column<Uint8Array>(
        'DELETE FROM left_channels WHERE post = ? RETURNING secret',
        post.id,
      )
      for (const secret of [this.#followed(post), ...left]) this.#forget(post, secret)
      store.run('DELETE FROM threads WHERE post = ?', post.id)
      remarks.forget(post.id)
    })
  }

  /** Where new notes go. A thread that a ruling has closed has no channel. */
  channel(post: PostRow): Uint8Array | undefined {
    const ruling = this.services.rulings.of(post)
    return ruling ? ruling.channel : threadChannel(post)
  }

  isLong(post: PostRow): boolean {
    return this.#progress(post).boxes >= LIMITS.thread.longBoxes
  }

  /** Whether all that the latest ruling keeps is here. */
  isWhole(post: PostRow): boolean {
    const [ruling, progress] = [this.services.rulings.of(post), this.#progress(post)]
    return !ruling || (progress.ruling === ruling.turn && progress.parts === ruling.parts.length)
  }

  /** Whether the author has moved the thread by a ruling that is not here yet. */
  awaitsRuling(post: PostRow): boolean {
    const channel = this.channel(post)
    const sql = 'SELECT 1 FROM left_channels WHERE secret = ? AND farewell NOT NULL'
    return channel !== undefined && this.services.store.number(sql, channel) === 1
  }

  /** Whether more has been said than this device has fetched. */
  isPartial(post: PostRow): boolean {
    const { boxes, ruling } = this.#progress(post)
    if (ruling !== null && !this.isWhole(post)) return true
    return boxes >= LIMITS.thread.glanceBoxes && !this.#isWanted(post)
  }

  /** From now on the whole thread is fetched, and not only its start. */
  open(post: PostRow): void {
    if (this.#isWanted(post)) return
    this.#record(post, { opened: 1 })
    this.watched.delete(post.id)
  }

  /** Pulls unless a watch already keeps the thread up to date. */
  async refresh(post: PostRow): Promise<void> {
    if (!this.services.watches.enabled || !this.watched.has(post.id)) await this.pull(post)
  }

  /**
   * Resolves to whether a thread in a channel of its own has been fetched to its end. With `again`, its channel is
   * read from the start, for the signatures that 0.1.0 did not keep.
   */
  async pull(post: PostRow, { again = false } = {}): Promise<boolean> {
    const { rulings, spaces, posts } = this.services
    if (!post.own_channel) await spaces.of(post).pull()
    if (!post.own_channel || !posts.exists(post.id)) return false
    this.watched.add(post.id)
    const ruling = rulings.of(post)
    if (ruling) await this.#follow(post, ruling)
    const channel = this.channel(post)
    const isRead = !channel || (this.#isCurrent(post, channel) && (await this.#read(post, channel, again)))
    return isRead && this.isWhole(post)
  }

  async say(post: PostRow, remark: Remark): Promise<{ id: string } & Published> {
    const { identity, channels, publisher, remarks, spaces } = this.services
    const note = signNote(identity, threadChannel(post), REMARK, remark)
    const space = spaces.of(post)
    if (space.reply) return space.reply(post, note)
    const channel = this.channel(post)
    if (!channel) throw this.closed(post)
    const published = await publisher.change(() => {
      channels.append(channel, note.id, note.bytes, { hidden: true })
      remarks.apply(post, note, note.bytes)
    })
    return { id: note.id, ...published }
  }

  /** Takes in a note that came through the post's space. */
  receiveReply({ about, author, content }: Item): void {
    const { posts, remarks } = this.services
    if (about === undefined || !content || !posts.exists(about)) return
    const post = posts.find(about)
    const note = verifyNote(threadChannel(post), REMARK, content)
    // The sender must be the note's author, or a member could pass on notes for someone who has been removed.
    if (note.author === author) remarks.apply(post, note, null)
  }

  /** Whether no other node has a note of ours. */
  isWaiting(post: PostRow, note: string): boolean {
    const { channels, spaces } = this.services
    return (post.own_channel ? channels : spaces.of(post)).isWaiting(note)
  }

  /** Whether notes of ours have been put in line to be sent again, since this was last asked. */
  takeResent(): boolean {
    const hasResent = this.#hasResent
    this.#hasResent = false
    return hasResent
  }

  closed(post: PostRow): KithError {
    const message =
      this.services.rulings.of(post)?.friendsOnly?.isFriend === false
        ? "Only the author's friends can comment on this post, or react to it."
        : 'The author has closed this thread. Send them a message instead.'
    return new KithError('thread-closed', message)
  }

  /** Writes a farewell: the last note in a channel that a ruling has replaced. Readers without the ruling see it as a close. */
  sayFarewell(post: PostRow, channel: Uint8Array, remark: Remark): void {
    const { identity, store, channels } = this.services
    const { id, bytes } = signNote(identity, threadChannel(post), REMARK, remark)
    store.durably(() => {
      channels.append(channel, id, bytes, { hidden: true })
      store.run('REPLACE INTO left_channels VALUES (?, ?, ?)', channel, post.id, id)
    })
  }

  /** Drops our copies of the channels that threads have left, once our last note there has gone out. */
  sweep(): void {
    const { store, channels, posts } = this.services
    const left = store.all<{ secret: Uint8Array; post: string; farewell: string | null }>(
      'SELECT * FROM left_channels',
    )
    for (const { secret, post, farewell } of left) {
      if ((farewell && channels.isWaiting(farewell)) || this.#isCurrent(posts.find(post), secret)) continue
      store.transaction(() => {
        this.#forget(posts.find(post), secret)
        store.run('DELETE FROM left_channels WHERE secret = ?', secret)
      })
    }
  }

  async #read(post: PostRow, channel: Uint8Array, again: boolean): Promise<boolean> {
    const { channels, posts, publisher } = this.services
    let boxes = 0
    const { answered, ended } = await channels.pull(channel, {
      receive: (bytes) => this.#isCurrent(post, channel) && this.#receive(post, channel, bytes),
      belongs: (bytes) => belongsTo(post, bytes),
      again,
      onChange: () => this.pull(post),
      onFull: (full) => (boxes = full),
      glance: this.#isWanted(post) ? undefined : LIMITS.thread.glanceBoxes,
      lasting: true,
      hidden: true,
    })
    if (!posts.exists(post.id)) this.#forget(post, channel)
    else if (!this.#isCurrent(post, channel)) this.#leave(post, channel)
    else if (this.#progress(post) === UNTOUCHED || boxes > this.#progress(post).boxes)
      this.#record(post, { boxes })
    return ended && (answered || publisher.isOnlyHolder) && this.#isCurrent(post, channel)
  }

  #receive(post: PostRow, channel: Uint8Array, bytes: Uint8Array): void {
    const { identity, store, remarks, retirements } = this.services
    const note = verifyNote(threadChannel(post), REMARK, bytes)
    const { id, author, body } = note
    if (retirements.refuses(author)) return
    remarks.apply(post, note, bytes)
    if (author !== identity.id || author !== post.author || body.type !== 'moderation') return
    // Ignore a farewell from before the current ruling, because any reader could copy it into the new channel.
    if (body.farewell && body.turn > (this.#progress(post).ruling ?? 0))
      store.run('REPLACE INTO left_channels VALUES (?, ?, ?)', channel, post.id, id)
  }

  /** Replaces what this device has of the thread by what the ruling keeps. */
  async #follow(post: PostRow, ruling: Standing): Promise<void> {
    const { identity, store, blobs, remarks, posts, rulings } = this.services
    const applyAll = (notes: Uint8Array[]): void =>
      notes.forEach((bytes) => unlessRefused(() => this.#apply(post, bytes)))
    if (this.#progress(post).ruling !== ruling.turn) {
      const [before, reactions] = [this.#followed(post), remarks.ownMarks(post)]
      store.transaction(() => {
        this.#record(post, { ruling: ruling.turn, parts: 0, boxes: 0, channel: ruling.channel ?? null })
        remarks.beginRuling(post, ruling)
        applyAll(ruling.notes)
        this.#leave(post, before)
        for (const { id, signed } of ruling.channel ? reactions : []) {
          if (ruling.hidden.includes(id) || ruling.notes.some((kept) => equal(kept, signed))) continue
          this.#apply(post, signed)
          this.#resend(ruling, id, signed)
        }
      })
    }
    const keep = post.author === identity.id ? 'text' : undefined
    for (let at; (at = this.#progress(post).parts) < ruling.parts.length && this.#isWanted(post);) {
      const bytes = await blobs.unpack(ruling.parts[at] as Uint8Array, { keep, hidden: true }).catch(asEmpty)
      if (!bytes || !posts.exists(post.id) || rulings.of(post)?.turn !== ruling.turn) return
      if (this.#progress(post).parts !== at) continue
      store.transaction(() => {
        applyAll(unlessRefused(() => PART.decode(bytes)) ?? [])
        this.#record(post, { parts: at + 1 })
      })
    }
    store.transaction(() => {
      for (const { id, signed } of remarks.endRuling(post, { isOpen: ruling.channel !== undefined }))
        this.#resend(ruling, id, signed)
    })
  }

  #resend({ channel }: Standing, id: string, signed: Uint8Array): void {
    if (channel) this.services.channels.append(channel, id, signed, { hidden: true })
    this.#hasResent = true
  }

  /** For a note that a ruling keeps. */
  #apply(post: PostRow, bytes: Uint8Array): void {
    const { remarks, retirements } = this.services
    const signedFor = (thread: Pick<PostRow, 'id' | 'seed'>): Note<Remark> | undefined =>
      unlessRefused(() => verifyNote(threadChannel(thread), REMARK, bytes))
    // Without the check of who succeeds whom, an author could pass off comments from anyone's thread as on theirs.
    const earlier = (): Note<Remark> | undefined =>
      (POST.decode(post.content).formerly ?? [])
        .filter(({ author }) => retirements.succeeds(post.author, author))
        .map(({ author, seed }) => signedFor({ id: subjectId(author, seed), seed }))
        .find(Boolean)
    const note = signedFor(post) ?? earlier()
    if (note) remarks.apply(post, note, bytes)
  }

  #forget(post: PostRow, channel: Uint8Array): void {
    this.services.channels.forget(channel, (bytes) => belongsTo(post, bytes))
  }

  #leave(post: PostRow, channel: Uint8Array): void {
    this.services.store.run('INSERT OR IGNORE INTO left_channels VALUES (?, ?, NULL)', channel, post.id)
    this.sweep()
  }

  #followed(post: PostRow): Uint8Array {
    return this.#progress(post).channel ?? threadChannel(post)
  }

  #isCurrent(post: PostRow, secret: Uint8Array): boolean {
    const { ruling, channel } = this.#progress(post)
    const current = ruling === null ? threadChannel(post) : channel
    return current !== null && equal(current, secret) && this.services.posts.exists(post.id)
  }

  #isWanted(post: PostRow): boolean {
    const { identity, store } = this.services
    const spoken = 'SELECT 1 FROM comments WHERE post = ? AND author = ? LIMIT 1'
    return (
      post.author === identity.id ||
      this.#progress(post).opened === 1 ||
      store.number(spoken, post.id, identity.id) === 1
    )
  }

  #progress({ id }: PostRow): Progress {
    return this.services.store.get<Progress>('SELECT * FROM threads WHERE post = ?', id) ?? UNTOUCHED
  }

  #record(post: PostRow, change: Partial<Progress>): void {
    const { opened, boxes, ruling, parts, channel } = { ...this.#progress(post), ...change }
    const values = [post.id, opened, boxes, ruling, parts, channel]
    this.services.store.run('REPLACE INTO threads VALUES (?, ?, ?, ?, ?, ?)', ...values)
  }
}

/** A note's signature names its thread. */
function belongsTo(post: PostRow, bytes: Uint8Array): boolean {
  return unlessRefused(() => verifyNote(threadChannel(post), REMARK, bytes)) !== undefined
}

/** Reads a damaged part of a ruling as empty. Fetching it again would not help, and it must not hold up the later parts. */
function asEmpty(error: unknown): Uint8Array {
  if (!(error instanceof KithError) || error.code === 'profile-damaged') throw error
  return PART.encode([])
}
