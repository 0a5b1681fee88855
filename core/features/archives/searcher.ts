/** The client's side of a search. */
import { toHex, uint32, utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { derive, hash, unseal } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { clientSecret, clientSeed } from '../../roles/archive/secrets.ts'
import {
  GATE,
  LEAST_KEYS,
  NONCE_BYTES,
  POINT_BYTES,
  RESULT,
  SLOT_BYTES,
  type Result,
} from '../../roles/archive/wire.ts'
import type { Calls } from '../../roles/operator.ts'
import { isPending } from '../helpers/errands.ts'
import type { Known } from './catalogue.ts'
import { openDocument, textOf, warningOf, type Document } from './document.ts'
import type { Services } from './module.ts'
import { gateAt } from './record.ts'
import { excerpt, matches, readQuery, toFormula, type Wanted } from './terms.ts'
import type { FoundView } from './views.ts'

export interface Asked {
  archive: string
  query: string
  limit?: number | undefined
  excerpts: boolean
  /** With private retrieval, leave the keys in the pool, to be asked for with those of a later search. */
  defer: boolean
  pull: boolean
}

type Page = Result & { reading: Uint8Array }
/** The `salt` is fresh for each search, and is kept while one waits, so that its answer can still be opened. */
type Way = { line: Calls; salt: Uint8Array }
type Pager = (skip: number, most: number) => Promise<Page>

/** A page asks for a few more than are needed, in case some are false positives. */
const SPARE = 4
/** More than the largest result needs, so that a helper cannot keep a client asking for ever. */
const MOST_PAGES = 1024

function explained<T>(archive: Known, work: () => T): T {
  try {
    return work()
  } catch (cause) {
    if (!(cause instanceof KithError) || cause.code !== 'bad-seal') throw cause
    const where = [archive.router?.address, archive.index.address].filter(Boolean).join(' or ')
    throw new KithError('bad-seal', `The answer was altered at ${where}. Tell the collection's owner.`, {
      cause,
    })
  }
}

export class Searcher extends Part<Services> {
  async search(asked: Asked): Promise<FoundView[]> {
    const { helperErrands } = this.services
    const wanted = readQuery(asked.query)
    const archive = await this.services.archiveCatalogue.find(asked.archive, asked.pull)
    const topic = `search/${archive.gate}/${toHex(hash('helper-request', utf8(asked.query), utf8(String(asked.limit))))}`
    const helpers = archive.router ? [archive.router] : [archive.index]
    const found = await helperErrands
      .run({ topic, helpers, as: 'device' }, (line, salt) =>
        this.#gather(archive, wanted, asked, { line, salt }),
      )
      .catch((error: unknown) => {
        if (!isPending(error) || !helperErrands.whereIs(topic)) throw error
        const message = `${(error as Error).message} Search for the same again later, and the answer will be there.`
        throw new KithError('pending', message, { cause: error })
      })
    return found
      .sort((a, b) => a.rank - b.rank)
      .slice(0, asked.limit)
      .map((document) => ({
        id: document.id,
        title: document.title,
        warning: warningOf(document),
        text: textOf(document),
        time: document.time === undefined ? null : iso(document.time),
        ...(asked.excerpts && { excerpt: warningOf(document) === null ? excerpt(wanted, document) : [] }),
      }))
  }

  async #gather(
    archive: Known,
    wanted: Wanted,
    { limit = Infinity, defer }: Asked,
    way: Way,
  ): Promise<Document[]> {
    const { identity, archiveKeys } = this.services
    const seed = clientSeed(identity.agreer, archive.agreement, archive.id, archive.gate)
    const [pager, found] = [await this.#pager(archive, seed, wanted, way), new Map<string, Document>()]
    let [skip, load, edition, sealed] = [0, 0, '', [] as Uint8Array[]]
    for (let pages = 0; pages < MOST_PAGES; pages++) {
      const page = await pager(skip, Math.min(LIMITS.archivePage, limit + SPARE + skip))
      if (skip > 0 && page.edition !== edition)
        throw new KithError('busy', 'The collection has just changed. Search again.')
      // We save every slot on disk, so refuse more than the documents and their dummies can account for.
      if (page.slots.length > Math.max(LEAST_KEYS, 2 * page.documents.length))
        throw new KithError('malformed', `The index server at ${archive.index.address} sent too many slots.`)
      const isLast = !page.more || page.documents.length === 0
      edition = page.edition
      skip += page.documents.length
      sealed.push(...page.documents)
      load += page.documents.reduce((sum, { length }) => sum + length, 0)
      if (skip > LIMITS.archiveDocuments || load > LIMITS.archiveFoundBytes) throw tooMuch()
      if (archive.settings.privateRetrieval) {
        archiveKeys.want(archive, page.slots)
        // The keys of all pages are asked for together.
        if (!isLast && found.size + sealed.length < limit) continue
        if (defer)
          throw new KithError(
            'pending',
            'Its keys wait in the pool. The next search that does not defer asks for them all.',
          )
        await archiveKeys.collect(archive, clientSecret(seed, 'owner'))
      }
      for await (const document of this.#open(archive, page.reading, sealed)) {
        if ((load += textOf(document).length) > LIMITS.archiveFoundBytes) throw tooMuch()
        if (matches(wanted, document) && !this.#isRemoved(archive, document)) found.set(document.id, document)
      }
      sealed = []
      if (isLast || found.size >= limit) return [...found.values()]
    }
    throw tooMuch()
  }

  /** An archive loses a post only when its owner and a helper are on together, and we may have heard sooner. */
  #isRemoved({ holds, space }: Known, { id }: Document): boolean {
    const sql = `SELECT 1 FROM posts WHERE id = ? AND content IS NULL
                 UNION ALL SELECT 1 FROM group_struck WHERE group_id = ? AND post = ?`
    return holds === 'posts' && this.services.store.has(sql, id, space, id)
  }

  async #pager(archive: Known, seed: Uint8Array, wanted: Wanted, { line, salt }: Way): Promise<Pager> {
    const { encryptWord, exponent, openResult } = await import('../../roles/archive/rerouting.ts')
    const { terms, formula } = toFormula(wanted)
    const key = exponent(clientSecret(seed, 'words'))
    const query = {
      gate: archive.gate,
      ticket: clientSecret(seed, 'gate'),
      words: terms.map((term) => encryptWord(key, term)),
      formula,
    }
    const { role, address } = gateAt(archive)
    return async (skip, most) => {
      const nonce = derive(salt, 'helper-nonce', uint32(skip)).subarray(0, NONCE_BYTES)
      const answer = await line.call(address, GATE[role].ask, {
        ...query,
        nonce,
        skip,
        most,
      })
      return explained(archive, () => ({
        ...RESULT.decode(openResult(exponent(clientSecret(seed, 'results')), nonce, answer)),
        reading: unseal(clientSecret(seed, 'parcel'), answer.parcel),
      }))
    }
  }

  /** Pauses now and then, so that a long result does not hold up the node. */
  async *#open(archive: Known, reading: Uint8Array, all: Uint8Array[]): AsyncGenerator<Document> {
    const { archiveKeys } = this.services
    const retrieval = archive.settings.privateRetrieval && (await import('../../roles/archive/retrieval.ts'))
    const open = (sealed: Uint8Array): Document => {
      if (!retrieval) return openDocument(reading, sealed)
      const key = archiveKeys.get(archive, sealed.subarray(0, SLOT_BYTES))
      if (!key) throw new KithError('bad-seal', 'A document came without its signed slot.')
      const header = sealed.subarray(SLOT_BYTES, SLOT_BYTES + POINT_BYTES)
      return openDocument(retrieval.unlock(reading, header, key), sealed.subarray(SLOT_BYTES + POINT_BYTES))
    }
    for (const [at, sealed] of all.entries()) {
      if (at % 512 === 511) await new Promise(setImmediate)
      yield explained(archive, () => open(sealed))
    }
  }
}

function tooMuch(): KithError {
  return new KithError('too-large', 'That matches too much to fetch. Add a word, or set a limit.')
}
