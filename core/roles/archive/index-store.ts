/** What an index server keeps on disk, and of that, what it keeps ready in memory. */
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { bytes32, format, shortId } from '../../base/codec.ts'
import { randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Hosting } from '../roles.ts'
import { BATCH, indexTerms, type Batch, type IndexTerms } from './wire.ts'

/** `dummies` is the index server's own secret, from which it makes slots that have no document. */
const index = z.object({ terms: indexTerms, dummies: bytes32, edition: shortId, batches: z.array(shortId) })
export type Index = z.infer<typeof index>
const INDEX = format('stored index', 1, index)
const ROW_BYTES = 512

/** Private retrieval's part of a batch. `blinding` is kept only until the headers have come. */
export interface Locks {
  slots: Uint8Array | null
  blinding: Uint8Array | null
  headers: Uint8Array | null
}

export type Loaded = Batch & Locks & { starts: number[] }

export class IndexStore extends Part<Hosting> {
  readonly #indexes = new LRUCache<string, Index>({ max: 64 })
  readonly #sizes = new LRUCache<string, { id: string; bytes: number }[]>({ max: 64 })
  readonly #loaded = new LRUCache<string, Loaded>({ maxSize: LIMITS.archiveCacheBytes })

  find(id: string): Index | undefined {
    if (this.#indexes.has(id)) return this.#indexes.get(id)
    const bytes = this.services.store.value<Uint8Array>('SELECT state FROM search_indexes WHERE id = ?', id)
    if (bytes) this.#indexes.set(id, INDEX.decode(bytes))
    return this.#indexes.get(id)
  }

  get(id: string): Index {
    const found = this.find(id)
    if (found) return found
    throw new KithError(
      'not-found',
      'It does not have this collection. Its owner may have moved or deleted it.',
    )
  }

  /** An index's terms never change. Returns the batches that have arrived completely. */
  open(id: string, terms: IndexTerms, range: string): string[] {
    const fresh = { terms, dummies: randomBytes(32), edition: toHex(randomBytes(16)), batches: [] }
    const { store, roles } = this.services
    store.transaction(() => {
      const known = this.find(id)
      if (!known) roles.host.quota.charge(`index/${id}`, range, ROW_BYTES)
      this.#save(id, known ?? fresh)
    })
    return this.#whole(id)
  }

  put(
    id: string,
    batch: string,
    bytes: Uint8Array,
    { slots, blinding }: Omit<Locks, 'headers'>,
    range: string,
  ): void {
    const { store, roles } = this.services
    store.transaction(() => {
      if (this.get(id).batches.includes(batch))
        throw new KithError('busy', 'Another device has just sent that. Try again.')
      this.#erase(id, batch)
      // A new edition may stand beside the old one until it is committed.
      if (
        store.number('SELECT count(*) FROM search_batches WHERE archive = ?', id) >=
        2 * LIMITS.archiveBatches
      )
        throw new KithError('no-room', 'The collection has too many parts. Move it, or make several.')
      // A header is twice as long as a slot.
      roles.host.quota.charge(
        `index/${id}/${batch}`,
        range,
        ROW_BYTES + bytes.length + 3 * (slots?.length ?? 0),
      )
      store.run('INSERT INTO search_batches VALUES (?, ?, ?, ?, NULL, ?)', id, batch, blinding, slots, bytes)
    })
  }

  locks(id: string, batch: string): Locks | undefined {
    return this.services.store.get(
      'SELECT slots, blinding, headers FROM search_batches WHERE archive = ? AND id = ?',
      id,
      batch,
    )
  }

  finish(id: string, batch: string, blinding: Uint8Array, headers: Uint8Array): void {
    const sql =
      'UPDATE search_batches SET headers = ?, blinding = NULL WHERE archive = ? AND id = ? AND blinding = ?'
    this.services.store.run(sql, headers, id, batch, blinding)
  }

  commit(id: string, batches: string[]): void {
    const { store } = this.services
    const [before, whole, wanted] = [this.get(id), new Set(this.#whole(id)), new Set(batches)]
    if (!wanted.isSubsetOf(whole))
      throw new KithError('not-found', 'It lacks part of the collection. Try again.')
    store.durably(() => {
      for (const batch of this.#all(id)) if (!wanted.has(batch)) this.#erase(id, batch)
      this.#save(id, { ...before, batches: [...wanted], edition: toHex(randomBytes(16)) })
    })
    store.scrub()
  }

  drop(id: string): void {
    const { store, roles } = this.services
    store.durably(() => {
      for (const batch of this.#all(id)) this.#erase(id, batch)
      store.run('DELETE FROM search_indexes WHERE id = ?', id)
      roles.host.quota.release(`index/${id}`)
    })
    this.#indexes.delete(id)
    store.scrub()
  }

  expire(): void {
    const { store, time } = this.services
    const sql = 'SELECT id FROM search_indexes WHERE touched < ?'
    for (const id of store.column<string>(sql, time.steady() - LIMITS.recordLifetimeMs)) this.drop(id)
  }

  /** How much a search would have to read from disk. */
  unloadedBytes(id: string): number {
    const sql = 'SELECT id, length(bytes) AS bytes FROM search_batches WHERE archive = ?'
    const sizes = this.#sizes.get(id) ?? this.services.store.all<{ id: string; bytes: number }>(sql, id)
    this.#sizes.set(id, sizes)
    return sizes.reduce((sum, batch) => sum + (this.#loaded.has(id + batch.id) ? 0 : batch.bytes), 0)
  }

  load(id: string, batch: string): Loaded {
    const ready = this.#loaded.get(id + batch)
    if (ready) return ready
    const sql = 'SELECT slots, blinding, headers, bytes FROM search_batches WHERE archive = ? AND id = ?'
    const { bytes, ...locks } = this.services.store.get(sql, id, batch) as Locks & { bytes: Uint8Array }
    const decoded = BATCH.decode(bytes)
    let end = 0
    const loaded = { ...decoded, ...locks, starts: [0, ...decoded.lengths.map((length) => (end += length))] }
    this.#loaded.set(id + batch, loaded, { size: bytes.length })
    return loaded
  }

  #all(id: string): string[] {
    return this.services.store.column('SELECT id FROM search_batches WHERE archive = ?', id)
  }

  #whole(id: string): string[] {
    return this.services.store.column(
      'SELECT id FROM search_batches WHERE archive = ? AND blinding IS NULL',
      id,
    )
  }

  #save(id: string, state: Index): void {
    const { store, time } = this.services
    store.run('REPLACE INTO search_indexes VALUES (?, ?, ?)', id, time.steady(), INDEX.encode(state))
    this.#sizes.delete(id)
    this.#indexes.delete(id)
  }

  #erase(id: string, batch: string): void {
    this.services.store.run('DELETE FROM search_batches WHERE archive = ? AND id = ?', id, batch)
    this.services.roles.host.quota.release(`index/${id}/${batch}`)
    this.#loaded.delete(id + batch)
  }
}
