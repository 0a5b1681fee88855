/** Brings an index server up to date: builds the batches that it lacks, on all cores, and then commits the list. */
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import type { Pool } from '../../../wasm/pool.ts'
import { toHex, utf8 } from '../../base/bytes.ts'
import { batches } from '../../base/collections.ts'
import { hash } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { THREADS } from '../../base/workers.ts'
import { TOKEN_BYTES } from '../../roles/archive/filters.ts'
import { handleOf, ownerSecret } from '../../roles/archive/secrets.ts'
import { BATCH, COMMIT, OPEN, PUT, TRANSFER, type IndexTerms } from '../../roles/archive/wire.ts'
import type { Line } from '../../roles/line.ts'
import type { Site } from './record.ts'
import { compute } from './workers.ts'

/** A batch before it is built. `version` changes whenever its documents do, and they are read only to build it. */
export interface PlannedBatch {
  version: string
  documents: number
  json: () => string
}

/** Small enough that the first batch's words, nearly all new, spread over the threads. */
const WORDS_PER_STEP = 500
/** More than the threads can use, so that none is idle while some batches are on their way to the index server. */
const BATCHES_AT_ONCE = 2 * THREADS + 4

/** Encrypted words, kept because most words of a document have come before (section 5.3.2). */
export class WordCache {
  readonly counts = { asked: 0, encrypted: 0 }
  readonly #secret: Uint8Array
  readonly #tokens = new LRUCache<string, { step: Promise<Uint8Array>; at: number }>({
    maxSize: LIMITS.archiveCachedWords,
    sizeCalculation: () => 1,
  })

  constructor(seed: Uint8Array) {
    this.#secret = ownerSecret(seed, 'words')
  }

  async tokens(pool: Pool, terms: string[]): Promise<Uint8Array> {
    const known = new Map(terms.map((term) => [term, this.#tokens.get(term)]))
    for (const run of batches(
      terms.filter((term) => !known.get(term)),
      WORDS_PER_STEP,
    )) {
      const step = compute(pool, 'tokensFor', this.#secret, run)
      step.catch(() => this.#tokens.clear())
      run.forEach((term, at) => this.#tokens.set(term, known.set(term, { step, at }).get(term)))
      this.counts.encrypted += run.length
    }
    this.counts.asked += terms.length
    const tokens = new Uint8Array(terms.length * TOKEN_BYTES)
    const ready = new Map<Promise<Uint8Array>, Uint8Array>()
    let next = 0
    for (const { step, at } of known.values() as Iterable<{ step: Promise<Uint8Array>; at: number }>) {
      const bytes = ready.get(step) ?? (await step)
      ready.set(step, bytes)
      tokens.set(bytes.subarray(at * TOKEN_BYTES, (at + 1) * TOKEN_BYTES), next++ * TOKEN_BYTES)
    }
    return tokens
  }
}

async function termsFor({ seed, settings }: Site): Promise<IndexTerms> {
  const [{ exponent }, { retrievalPublicKey }] = await Promise.all([
    import('../../roles/archive/rerouting.ts'),
    import('../../roles/archive/retrieval.ts'),
  ])
  const retrieval = {
    publicKey: retrievalPublicKey(ownerSecret(seed, 'retrieval')),
    signing: ownerSecret(seed, 'signing'),
    dummyKeys: settings.dummyKeys,
  }
  return {
    hashes: settings.hashes,
    pass: handleOf(ownerSecret(seed, 'pass')),
    resultKey: exponent(ownerSecret(seed, 'results')),
    retrieval: settings.privateRetrieval ? retrieval : undefined,
  }
}

async function send(
  pool: Pool,
  line: Line,
  { seed, settings, index }: Site,
  words: WordCache,
  id: string,
  part: PlannedBatch,
): Promise<void> {
  const secret = ownerSecret(seed, 'index')
  const draft = await compute(
    pool,
    'draft',
    part.json(),
    ownerSecret(seed, 'reading'),
    settings.privateRetrieval,
  )
  const filters = await compute(
    pool,
    'shelve',
    settings.hashes,
    draft.sizes,
    await words.tokens(pool, draft.terms),
    draft.holders,
  )
  const batch = BATCH.encode({ ...filters, lengths: draft.lengths, sealed: draft.sealed })
  const choices = await line.call(index.address, PUT, { secret, id, batch })
  if (!settings.privateRetrieval) return
  const answers = await compute(pool, 'answerChoices', ownerSecret(seed, 'retrieval'), choices, draft.points)
  await line.call(index.address, TRANSFER, { secret, id, answers })
}

/** Safe to run again after any failure: what has arrived is not sent twice, and searches see all or nothing. */
export async function preprocess(
  pool: Pool,
  line: Line,
  site: Site,
  parts: PlannedBatch[],
  words: WordCache,
  { onlyRemove, progress }: { onlyRemove: boolean; progress: (done: number, total: number) => void },
): Promise<void> {
  const [secret, naming] = [ownerSecret(site.seed, 'index'), ownerSecret(site.seed, 'batches')]
  const named = parts.map((part) => ({
    part,
    id: toHex(hash('archive-batch', naming, utf8(part.version))).slice(0, 32),
  }))
  const held = new Set(await line.call(site.index.address, OPEN, { secret, terms: await termsFor(site) }))
  const kept = named.filter(({ id }) => held.has(id) || !onlyRemove)
  const missing = kept.filter(({ id }) => !held.has(id))
  const total = missing.reduce((sum, { part }) => sum + part.documents, 0)
  const failures: unknown[] = []
  let done = 0
  progress(done, total)
  await pLimit(BATCHES_AT_ONCE).map(missing, async ({ id, part }) => {
    if (failures.length > 0) return
    await send(pool, line, site, words, id, part).then(
      () => progress((done += part.documents), total),
      (error: unknown) => failures.push(error),
    )
  })
  if (failures.length > 0) throw failures[0]
  await line.call(site.index.address, COMMIT, { secret, batches: kept.map(({ id }) => id) })
}
