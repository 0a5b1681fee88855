/** All that the owner, a client, the router and the index server say to each other. */
import { z } from 'zod'
import { bytes32, bytesOf, bytesUpTo, count, format, shortId } from '../../base/codec.ts'
import { SEAL_OVERHEAD } from '../../base/crypto.ts'
import { SIGNATURE_BYTES } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { termsOf, type Query } from '../../base/query.ts'
import { personId } from '../../identity/id.ts'
import { procedure, type Procedure } from '../procedure.ts'
import { SALT_BYTES, TOKEN_BYTES } from './filters.ts'
import { settings } from './settings.ts'

export const POINT_BYTES = 32
export const SLOT_BYTES = 16
export const NONCE_BYTES = 16
/** No sealed document is shorter, so a few bytes cannot stand for many documents. */
export const LEAST_SEALED_BYTES = 64
/** Dummies fill the slots of a result up to a power of two, and to at least this. */
export const LEAST_KEYS = 8

export function cut(bytes: Uint8Array, size: number): Uint8Array[] {
  return Array.from({ length: Math.floor(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  )
}

const data = bytesUpTo(LIMITS.roleMessageBytes)
const points = bytesUpTo(LIMITS.archiveBatchDocuments * POINT_BYTES)
const batchIds = z.array(shortId).max(LIMITS.archiveBatches)
const owner = { secret: bytes32 }

/** Some documents, stored and replaced together. `lengths` cuts `sealed` into one piece for each. */
const batch = z.object({
  salt: bytesOf(SALT_BYTES),
  shelves: z.array(z.object({ size: count.min(8), documents: count.min(1), bits: data })).max(64),
  lengths: z.array(count.max(LIMITS.archiveSealedBytes)).min(1).max(LIMITS.archiveBatchDocuments),
  sealed: data,
})
export type Batch = z.infer<typeof batch>
export const BATCH = format('batch of an archive', 1, batch)

export const indexTerms = z.object({
  hashes: settings.shape.hashes,
  /** The handle of the pass that queries must carry. */
  pass: shortId,
  resultKey: bytes32,
  retrieval: z.object({ publicKey: bytes32, signing: bytes32, dummyKeys: z.boolean() }).optional(),
})
export type IndexTerms = z.infer<typeof indexTerms>

/** Answers with the batches that it has whole. */
export const OPEN = procedure('index', 'open', z.object({ ...owner, terms: indexTerms }), batchIds)
/** With private retrieval, answers with its choices for the oblivious transfers. */
export const PUT = procedure('index', 'put', z.object({ ...owner, id: shortId, batch: data }), points)
export const TRANSFER = procedure(
  'index',
  'transfer',
  z.object({ ...owner, id: shortId, answers: points }),
  z.null(),
)
/** From now on the archive is these batches, in this order. All others are erased. */
export const COMMIT = procedure('index', 'commit', z.object({ ...owner, batches: batchIds }), z.null())
export const DROP = procedure('index', 'drop', z.object(owner), z.null(), { frees: true })

const formula: z.ZodType<Query<number>> = z.lazy(() => {
  const parts = z.array(formula).min(1).max(LIMITS.queryTerms)
  return z.union([z.object({ term: count }), z.object({ all: parts }), z.object({ any: parts })])
})
/** `skip` and `most` choose a page of the matches. */
const question = { formula, nonce: bytesOf(NONCE_BYTES), skip: count, most: count.min(1) }

function fits({ formula, words }: { formula: Query<number>; words: Uint8Array[] }): boolean {
  const terms = termsOf(formula)
  return terms.length <= LIMITS.queryTerms && terms.every((term) => term < words.length)
}

const sealedResult = z.object({ capsule: bytes32, sealed: bytesUpTo(LIMITS.archiveResultBytes) })
export type SealedResult = z.infer<typeof sealedResult>

const search = z
  .object({
    index: shortId,
    pass: bytes32,
    words: z.array(bytesOf(TOKEN_BYTES)).max(LIMITS.queryTerms),
    ...question,
  })
  .refine(fits)
export type Search = z.infer<typeof search>
export const SEARCH = procedure('index', 'search', search, sealedResult)

const signedSlot = z.object({ slot: bytesOf(SLOT_BYTES), signature: bytesOf(SIGNATURE_BYTES) })
export type SignedSlot = z.infer<typeof signedSlot>

const result = z.object({
  /** Changes with every commit, so that a client notices one between two pages. */
  edition: shortId,
  more: z.boolean(),
  /** With private retrieval, each comes after its slot and its header. */
  documents: z.array(bytesUpTo(SLOT_BYTES + POINT_BYTES + LIMITS.archiveSealedBytes)).max(LIMITS.archivePage),
  /** Those of the documents, and dummies. */
  slots: z.array(signedSlot).max(LIMITS.archiveKeysPerRequest),
})
export type Result = z.infer<typeof result>
export const RESULT = format('result of a search', 1, result)

/** `parcel` is the reading key, sealed for this client. */
const parcel = bytesOf(32 + SEAL_OVERHEAD)
export const grant = z.object({ ticket: shortId, words: bytes32, results: bytes32, parcel })
export type Grant = z.infer<typeof grant>
export const onward = z.object({
  address: z.string().max(LIMITS.addressText),
  inbox: bytes32.optional(),
  index: shortId,
  pass: bytes32,
})
export type Onward = z.infer<typeof onward>

const admission = z.object({ ...owner, onward, grants: z.array(grant).max(LIMITS.archiveClients) })
const asking = z
  .object({ gate: shortId, ticket: bytes32, words: z.array(bytes32).max(LIMITS.queryTerms), ...question })
  .refine(fits)
const answer = sealedResult.extend({ parcel })
export type Admission = z.infer<typeof admission>
export type Asking = z.infer<typeof asking>
export type Answer = z.infer<typeof answer>

export type GateRole = 'router' | 'index'
interface GateProcedures {
  /** Replaces the whole list of clients. */
  admit: Procedure<Admission, null>
  close: Procedure<{ secret: Uint8Array }, null>
  ask: Procedure<Asking, Answer>
}

const gate = (role: GateRole): GateProcedures => ({
  admit: procedure(role, 'admit', admission, z.null()),
  close: procedure(role, 'close', z.object(owner), z.null(), { frees: true }),
  ask: procedure(role, 'ask', asking, answer),
})
/** The gate is whoever holds the ratio keys: the router, or where there is none, the index server itself. */
export const GATE = { router: gate('router'), index: gate('index') }

export const KEYS = procedure(
  'person',
  'archive-keys',
  z.object({
    archive: shortId,
    client: personId,
    ticket: bytes32,
    slots: z.array(signedSlot).max(LIMITS.archiveKeysPerRequest),
  }),
  z.array(bytes32).max(LIMITS.archiveKeysPerRequest),
)
