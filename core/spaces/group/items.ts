/** A group's items that can be revised: the first version is an entry, and so is each edit, deletion and reply. */
import { z } from 'zod'
import { DELETED } from '../../audience/subjects.ts'
import { fromHex, toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, count, format, shortId } from '../../base/codec.ts'
import { derive, hash, KEY_BYTES, randomBytes, seal, unseal } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { keyOf, personId, type PersonId } from '../../identity/id.ts'
import { plainItem, REPLY_KIND, type Item, type Revisable, type Sent } from '../space.ts'
import type { GroupId } from './card.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'

const content = bytesUpTo(LIMITS.bodyBytes)
export const FIRST = format("group's post", 1, z.object({ seed: bytes32, content }))
/**
 * An edit, deletion or reply is sealed twice. The epoch's key keeps out whoever has been removed since, and the
 * item's own seed keeps out newcomers who were never shown it.
 */
const FOLLOW_UP = format('sequel to a post', 1, z.object({ post: shortId, sealed: content }))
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

/** Hashed differently from ids on a wall. Otherwise a removed member could go on editing the item through their wall. */
export const itemId = (group: GroupId, author: PersonId, seed: Uint8Array): string =>
  toHex(hash('group-post', fromHex(group), keyOf(author), seed)).slice(0, 32)

export class Items extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.groupEntries.preparing.on(({ group, header, wait }) => {
      services.parked.replay(['sequel', group], (bytes, id) => this.#apply(group, id, PARKED.decode(bytes)))
      wait(this.#strike(group, header))
    })
  }

  create(group: GroupId, kind: string, content: Uint8Array, seed = randomBytes(KEY_BYTES)): Promise<Sent> {
    const { identity, groupEntries } = this.services
    return groupEntries.send(group, kind, FIRST.encode({ seed, content }), itemId(group, identity.id, seed))
  }

  /** With no content, deletes the item. */
  async revise(group: GroupId, item: Revisable, content: Uint8Array | undefined): Promise<Sent> {
    const edit = content && ({ type: 'edit', revision: item.revision + 1, content } as const)
    return { ...(await this.#send(group, item, edit ?? { type: 'deletion' })), id: item.id }
  }

  reply(group: GroupId, item: Revisable, { id, bytes }: { id: string; bytes: Uint8Array }): Promise<Sent> {
    return this.#send(group, item, { type: 'remark', note: bytes }, id)
  }

  /** Takes in an entry that carries an item's first version. */
  receiveFirst({ space: group, kind, author, name, envelope, ...entry }: Item): void {
    const { store } = this.services
    const { seed, content } = FIRST.decode(entry.content as Uint8Array)
    const id = itemId(group, author, seed)
    if (store.has('SELECT 1 FROM group_struck WHERE group_id = ? AND post = ?', group, id)) return
    this.#deliver(group, { id, kind, author, seed }, { revision: 0, envelope, content, name })
    store.run('INSERT OR IGNORE INTO group_items VALUES (?, ?, ?, ?, ?)', id, group, kind, author, seed)
    this.#follow(group, id)
  }

  receiveFollowUp({ id, space: group, author, content }: Item): void {
    const { post, sealed } = FOLLOW_UP.decode(content as Uint8Array)
    const sql = 'INSERT OR IGNORE INTO group_sequels VALUES (?, ?, ?, ?, ?)'
    this.services.store.run(sql, group, post, id, author, sealed)
    this.#follow(group, post)
  }

  #send(group: GroupId, item: Revisable, inner: z.infer<typeof followUp>, id?: string): Promise<Sent> {
    const sealed = seal(derive(item.seed, 'group-sequel'), INNER.encode(inner))
    const entry = FOLLOW_UP.encode({ post: item.id, sealed })
    return this.services.groupEntries.send(group, FOLLOW_UP_KIND, entry, id)
  }

  /** Applies what has been said about an item, once the item itself is here. */
  #follow(group: GroupId, post: string): void {
    const { store, parked } = this.services
    if (!this.#find(group, post)) return
    const sql = 'DELETE FROM group_sequels WHERE group_id = ? AND post = ? RETURNING id, author, sealed'
    const waiting = store.all<{ id: string; author: PersonId; sealed: Uint8Array }>(sql, group, post)
    for (const { id, ...row } of waiting) {
      const next = { ...row, post }
      parked.attempt(['sequel', group], id, PARKED.encode(next), () => this.#apply(group, id, next))
    }
  }

  #apply(group: GroupId, envelope: string, { post, author, sealed }: z.infer<typeof parkedFollowUp>): void {
    const { spaces, clock } = this.services
    const item = this.#find(group, post)
    if (!item) return
    const inner = INNER.decode(unseal(derive(item.seed, 'group-sequel'), sealed))
    if (inner.type === 'remark') {
      const reply = { kind: REPLY_KIND, id: envelope, author, content: inner.note, about: item.id }
      spaces.deliver(plainItem({ ...reply, space: group, seen: clock.now() }))
    } else if (author !== item.author) return
    else if (inner.type === 'deletion') this.#delete(group, item, envelope)
    else this.#deliver(group, item, { revision: inner.revision, content: inner.content, envelope })
  }

  /** Deletes the items that the administrator has listed in the header. */
  async #strike(group: GroupId, { struck }: Header): Promise<void> {
    const { store, groupTree } = this.services
    const known = store.number('SELECT count(*) FROM group_struck WHERE group_id = ?', group)
    if (!struck || struck.size === 16 * known) return
    const ids = toHex(await groupTree.fetch(struck, LIMITS.groupListBytes)).match(/.{32}/g) ?? []
    store.transaction(() => {
      for (const id of ids) {
        const isNew = store.run('INSERT OR IGNORE INTO group_struck VALUES (?, ?)', group, id) > 0
        const item = isNew && this.#find(group, id)
        if (item) this.#delete(group, item, id)
      }
    })
  }

  #delete(group: GroupId, item: Known, envelope: string): void {
    const { store, groupEntries } = this.services
    this.#deliver(group, item, { revision: DELETED, envelope })
    store.run('DELETE FROM group_items WHERE id = ?', item.id)
    groupEntries.withdraw(item.id)
  }

  #deliver(
    group: GroupId,
    item: Known,
    version: Pick<Item, 'revision' | 'envelope' | 'content' | 'name'>,
  ): void {
    const { spaces, groupEpochs, clock } = this.services
    const since = groupEpochs.joined(group) ?? 0
    spaces.deliver({ ...item, ...version, space: group, public: false, since, seen: clock.now() })
  }

  #find(group: GroupId, id: string): Known | undefined {
    const sql = 'SELECT id, kind, author, seed FROM group_items WHERE id = ? AND group_id = ?'
    return this.services.store.get(sql, id, group)
  }
}
