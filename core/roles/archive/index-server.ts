/** The index server: it keeps filters and sealed documents, and matches tokens whose words it does not know. */
import { setImmediate as breathe } from 'node:timers/promises'
import type { Pool } from '../../../wasm/pool.ts'
import { asBuffer, concat, uint32 } from '../../base/bytes.ts'
import type { Clock } from '../../base/clock.ts'
import { hash } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { termsOf, type Query } from '../../base/query.ts'
import { stepsOf } from '../../base/workers.ts'
import type { Hosting } from '../roles.ts'
import { searchFilters, shelfBytes } from './filters.ts'
import { IndexStore, type Index, type Loaded } from './index-store.ts'
import type steps from './index-worker.ts'
import { handleOf } from './secrets.ts'
import type { Batch, Result, SealedResult, Search } from './wire.ts'
import {
  BATCH,
  COMMIT,
  DROP,
  LEAST_KEYS,
  LEAST_SEALED_BYTES,
  OPEN,
  POINT_BYTES,
  PUT,
  RESULT,
  SEARCH,
  SLOT_BYTES,
  TRANSFER,
} from './wire.ts'

const compute = stepsOf<typeof steps>('index', import.meta.url)

/** Reading this much of an archive from disk costs an asker as much as one group operation. */
const BYTES_PER_COST = 8192
/** A long search lets the node's other work run this often. */
const TURN_MS = 20

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0)

function check({ shelves, lengths, sealed }: Batch, { terms }: Index): void {
  const fits =
    sum(lengths) === sealed.length &&
    lengths.every((length) => length >= LEAST_SEALED_BYTES) &&
    sum(shelves.map(({ documents }) => documents)) === lengths.length &&
    shelves.every(({ size, documents, bits }) => bits.length === shelfBytes(terms.hashes, size, documents))
  if (!fits) throw new KithError('malformed', 'The filters do not fit the documents.')
}

function documentAt({ sealed, starts, slots, headers }: Loaded, at: number): Uint8Array {
  const body = sealed.subarray(starts[at], starts[at + 1])
  if (!slots || !headers) return body
  const part = (all: Uint8Array, size: number): Uint8Array => all.subarray(at * size, (at + 1) * size)
  return concat(part(slots, SLOT_BYTES), part(headers, POINT_BYTES), body)
}

/**
 * Fills `slots` up to a power of two. The same matches get the same dummies, and dummies come from a fixed set and so
 * recur as documents do. Otherwise the owner could tell them apart by comparing requests.
 */
function withDummies(slots: Uint8Array[], { dummies, batches }: Index): Uint8Array[] {
  const wanted = 2 ** Math.ceil(Math.log2(Math.max(LEAST_KEYS, slots.length))) - slots.length
  const pool = Math.max(2 * wanted, 256 * batches.length, 256)
  const [seed, picked] = [hash('archive-dummy-choice', dummies, ...slots), new Set<number>()]
  for (let draw = 0; picked.size < wanted; draw++) {
    picked.add(asBuffer(hash('archive-dummy-choice', seed, uint32(draw))).readUInt32BE() % pool)
  }
  return [
    ...slots,
    ...[...picked].map((nth) => hash('archive-dummy', dummies, uint32(nth)).subarray(0, SLOT_BYTES)),
  ]
}

export class IndexServer {
  readonly store: IndexStore
  readonly #clock: Clock
  readonly #pool: Pool

  constructor(hosting: Hosting) {
    this.#pool = hosting.pool
    const { host } = hosting.roles
    this.#clock = hosting.clock
    const store = (this.store = new IndexStore(hosting))
    const done = (work: () => void): null => (work(), null)
    host.handle(OPEN, ({ secret, terms }, { range }) => store.open(handleOf(secret), terms, range), 100)
    host.handle(
      PUT,
      ({ secret, id, batch }, { range }) => this.#put(handleOf(secret), id, batch, range),
      // Under private retrieval, the shortest document still takes a group operation.
      ({ secret, batch }) =>
        10 + batch.length / (store.find(handleOf(secret))?.terms.retrieval ? LEAST_SEALED_BYTES : 256),
    )
    host.handle(
      TRANSFER,
      ({ secret, id, answers }) => this.#transfer(handleOf(secret), id, answers),
      ({ answers }) => answers.length / POINT_BYTES,
    )
    host.handle(COMMIT, ({ secret, batches }) => done(() => store.commit(handleOf(secret), batches)), 100)
    host.handle(DROP, ({ secret }) => done(() => store.drop(handleOf(secret))), 100)
    host.handle(
      SEARCH,
      (search) => this.search(search),
      ({ index, formula }) => this.cost(index, formula),
    )
  }

  /** What a search spends of the asker's allowance. A word that the formula repeats is tested, and charged, each time. */
  cost(id: string, formula: Query<number>): number {
    const index = this.store.find(id)
    if (!index) return 0
    const { terms, batches } = index
    const tests = termsOf(formula).length * batches.length * (terms.hashes === 'each' ? 4 : 0.2)
    return tests + this.store.unloadedBytes(id) / BYTES_PER_COST + (terms.retrieval ? 200 : 10)
  }

  async search(search: Search): Promise<SealedResult> {
    const index = this.store.get(search.index)
    const { pass, resultKey, retrieval } = index.terms
    if (handleOf(search.pass) !== pass)
      throw new KithError('no-access', 'It takes queries only from the router.')
    const page = await this.#page(index, search)
    let slots: Result['slots'] = []
    if (retrieval) {
      const real = page.documents.map((document) => document.subarray(0, SLOT_BYTES))
      slots = await compute(
        this.#pool,
        'signSlots',
        retrieval.signing,
        retrieval.dummyKeys ? withDummies(real, index) : real,
      )
    }
    const { sealResult } = await import('./rerouting.ts')
    return sealResult(resultKey, search.nonce, RESULT.encode({ ...page, edition: index.edition, slots }))
  }

  async #page(index: Index, search: Search): Promise<Pick<Result, 'documents' | 'more'>> {
    const most = Math.min(
      search.most,
      index.terms.retrieval ? LIMITS.archiveKeysPerRequest : LIMITS.archivePage,
    )
    const documents: Uint8Array[] = []
    let [skip, bytes, turn] = [search.skip, 0, this.#clock.monotonic()]
    for (const id of index.batches) {
      if (this.#clock.monotonic() - turn > TURN_MS) {
        await breathe()
        turn = this.#clock.monotonic()
        if (this.store.get(search.index).edition !== index.edition) {
          throw new KithError('busy', 'The collection has just changed. Search again.')
        }
      }
      const batch = this.store.load(search.index, id)
      for (const at of searchFilters(index.terms.hashes, batch, search.formula, search.words)) {
        if (skip-- > 0) continue
        const document = documentAt(batch, at)
        bytes += document.length
        const isFull = documents.length === most || (documents.length > 0 && bytes > LIMITS.archivePageBytes)
        if (isFull) return { documents, more: true }
        documents.push(document)
      }
    }
    return { documents, more: false }
  }

  async #put(index: string, id: string, bytes: Uint8Array, range: string): Promise<Uint8Array> {
    const [known, batch] = [this.store.get(index), BATCH.decode(bytes)]
    check(batch, known)
    const chosen = known.terms.retrieval && (await compute(this.#pool, 'chooseSlots', batch.lengths.length))
    this.store.put(index, id, bytes, chosen ?? { slots: null, blinding: null }, range)
    return chosen?.choices ?? new Uint8Array()
  }

  async #transfer(index: string, id: string, answers: Uint8Array): Promise<null> {
    const { retrieval } = this.store.get(index).terms
    const { slots, blinding } = this.store.locks(index, id) ?? {}
    if (!retrieval || !slots || !blinding || answers.length / POINT_BYTES !== slots.length / SLOT_BYTES) {
      throw new KithError('malformed', 'These answers fit no transfer that is under way.')
    }
    this.store.finish(
      index,
      id,
      blinding,
      await compute(this.#pool, 'finishTransfer', retrieval.publicKey, blinding, answers),
    )
    return null
  }
}
