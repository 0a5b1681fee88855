/**
 * The items that can be revised, in a space that carries entries: a group, a chat or a conversation. The first version
 * is an entry, and so is each edit, deletion and reply.
 */
import { z } from 'zod'
import { DELETED } from '../audience/subjects.ts'
import { toHex } from '../base/bytes.ts'
import { bytes32, bytesUpTo, count, format, shortId } from '../base/codec.ts'
import { derive, hash, KEY_BYTES, randomBytes, seal, unseal } from '../base/crypto.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import { keyOf, personId, type PersonId } from '../identity/id.ts'
import type { Services } from './module.ts'
import { plainItem, replyTo, type Item, type Revisable, type Sent, type SpaceId } from './space.ts'

const content = bytesUpTo(LIMITS.bodyBytes)
export const FIRST = format("group's post", 1, z.object({ seed: bytes32, content }))
/**
 * An edit, deletion or reply is sealed twice. The space's key keeps out whoever has been removed since, and the
 * item's own seed keeps out newcomers who were never shown it.
 */
export const FOLLOW_UP = format('sequel to a post', 1, z.object({ post: shortId, sealed: content }))
const followUp = z.discriminatedUnion('type', [
  z.object({ type: z.literal('remark'), note: content }),
  z.object({ type: z.literal('edit'), revision: count.max(DELETED - 1), content }),
  z.object({ type: z.literal('deletion') }),
])
const INNER = format('inside of a sequel', 1, followUp)
export const FOLLOW_UP_KIND = 'sequel'
const parkedFollowUp = z.object({ post: shortId, author: personId, sealed: content })
const PARKED = format('parked sequel', 1, parkedFollowUp)

type Known = Pick<Item, 'id' | 'kind' | 'author' | 'seed'>

/** What the spaces that carry entries have in common. Each says how one entry travels. */
export abstract class EntrySpace<S extends Services> extends Part<S> {
  readonly id: SpaceId
  /** The same for all of its members, and for no other space. */
  protected abstract readonly context: Uint8Array

  constructor(services: S, id: SpaceId) {
    super(services)
    this.id = id
  }

  /** Sends one entry, and hands it to `items.receive`. `id` names it for `isWaiting`. */
  protected abstract send(kind: string, content: Uint8Array, id?: string): Promise<Sent>

  /** Anything dated earlier is history. */
  get since(): number {
    return 0
  }

  /** Hashed differently from ids on a wall. Otherwise a removed member could go on editing the item through their wall. */
  idFor(seed: Uint8Array, author = this.services.identity.id): string {
    return toHex(hash('group-post', this.context, keyOf(author), seed)).slice(0, 32)
  }

  publish(kind: string, content: Uint8Array, seed = randomBytes(KEY_BYTES)): Promise<Sent> {
    if (!this.services.spaces.isRevisable(kind)) return this.send(kind, content)
    return this.send(kind, FIRST.encode({ seed, content }), this.idFor(seed))
  }

  async revise(item: Revisable, content: Uint8Array | undefined): Promise<Sent> {
    const edit = content && ({ type: 'edit', revision: item.revision + 1, content } as const)
    return { ...(await this.#follow(item, edit ?? { type: 'deletion' })), id: item.id }
  }

  /** Replies travel in the space, because a removed member still knows the item's seed and could find a channel made from it. */
  reply(item: Revisable, { id, bytes }: { id: string; bytes: Uint8Array }): Promise<Sent> {
    return this.#follow(item, { type: 'remark', note: bytes }, id)
  }

  readersOfAll(): PersonId[] {
    return []
  }

  covers(): boolean {
    return true
  }

  #follow(item: Revisable, inner: z.infer<typeof followUp>, id?: string): Promise<Sent> {
    const sealed = seal(derive(item.seed, 'group-sequel'), INNER.encode(inner))
    return this.send(FOLLOW_UP_KIND, FOLLOW_UP.encode({ post: item.id, sealed }), id)
  }
}

export class Items extends Part<Services> {
  /** Emitted inside the transaction, with the item's id. */
  readonly deleted = new Emitter<string>()

  /** Takes in one entry, whose author the space has checked. It may be given the same one again. */
  receive(entry: Item): void {
    const { spaces, retirements } = this.services
    if (retirements.refuses(entry.author)) return
    if (entry.kind === FOLLOW_UP_KIND) return this.#receiveFollowUp(entry)
    if (!spaces.isRevisable(entry.kind)) return spaces.deliver(entry)
    const { seed, content } = FIRST.decode(entry.content as Uint8Array)
    this.begin({ ...entry, seed, content, id: this.#space(entry.space).idFor(seed, entry.author) })
  }

  /** Takes in an item's first version, and then whatever had already come about it. */
  begin({ space, id, kind, author, seed, envelope, content, name }: Item): void {
    if (this.isDeleted(space, id)) return
    this.#deliver(space, { id, kind, author, seed }, { revision: 0, envelope, content, name })
    this.services.store.run(
      'INSERT OR IGNORE INTO items VALUES (?, ?, ?, ?, ?)',
      space,
      id,
      kind,
      author,
      seed,
    )
    this.#follow(space, id)
  }

  find(space: SpaceId, id: string): Known | undefined {
    const sql = 'SELECT id, kind, author, seed FROM items WHERE space = ? AND id = ? AND seed NOT NULL'
    return this.services.store.get(sql, space, id)
  }

  /** Deletes an item for good, even one that has not come yet. Call it inside a transaction. */
  delete(space: SpaceId, id: string, envelope = id): void {
    const item = this.find(space, id)
    if (item) this.#deliver(space, item, { revision: DELETED, envelope })
    this.services.store.run("REPLACE INTO items VALUES (?, ?, '', '', NULL)", space, id)
    if (item) this.deleted.emit(id)
  }

  /** Tries again the edits and replies that needed a newer Kith. */
  replay(space: SpaceId): void {
    this.services.parked.replay(['sequel', space], (bytes, id) =>
      this.#apply(space, id, PARKED.decode(bytes)),
    )
  }

  #receiveFollowUp({ id, space, author, content }: Item): void {
    const { post, sealed } = FOLLOW_UP.decode(content as Uint8Array)
    if (this.isDeleted(space, post)) return
    this.services.store.run(
      'INSERT OR IGNORE INTO follow_ups VALUES (?, ?, ?, ?, ?)',
      space,
      post,
      id,
      author,
      sealed,
    )
    this.#follow(space, post)
  }

  /** Applies what has been said about an item, once the item itself is here. */
  #follow(space: SpaceId, post: string): void {
    const { store, parked } = this.services
    if (!this.find(space, post)) return
    const sql = 'DELETE FROM follow_ups WHERE space = ? AND post = ? RETURNING id, author, sealed'
    const waiting = store.all<{ id: string; author: PersonId; sealed: Uint8Array }>(sql, space, post)
    for (const { id, ...row } of waiting) {
      const next = { ...row, post }
      parked.attempt(['sequel', space], id, PARKED.encode(next), () => this.#apply(space, id, next))
    }
  }

  #apply(space: SpaceId, envelope: string, { post, author, sealed }: z.infer<typeof parkedFollowUp>): void {
    const { spaces, clock } = this.services
    const item = this.find(space, post)
    if (!item) return
    const inner = INNER.decode(unseal(derive(item.seed, 'group-sequel'), sealed))
    if (inner.type === 'remark') {
      const reply = { kind: replyTo(item.kind), id: envelope, author, content: inner.note, about: item.id }
      spaces.deliver(plainItem({ ...reply, space, seen: clock.now() }))
    } else if (author !== item.author) return
    else if (inner.type === 'deletion') this.delete(space, item.id, envelope)
    else this.#deliver(space, item, { revision: inner.revision, content: inner.content, envelope })
  }

  #deliver(
    space: SpaceId,
    item: Known,
    version: Pick<Item, 'revision' | 'envelope' | 'content' | 'name'>,
  ): void {
    const { spaces, clock } = this.services
    const { since } = this.#space(space)
    spaces.deliver({ ...item, ...version, space, public: false, since, seen: clock.now() })
  }

  isDeleted(space: SpaceId, id: string): boolean {
    return this.services.store.has(
      'SELECT 1 FROM items WHERE space = ? AND id = ? AND seed IS NULL',
      space,
      id,
    )
  }

  #space(space: SpaceId): EntrySpace<Services> {
    const found = this.services.spaces.of({ space })
    if (found instanceof EntrySpace) return found as EntrySpace<Services>
    throw new Error(`${space} carries no entries`)
  }
}
