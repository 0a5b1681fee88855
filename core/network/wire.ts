/** The messages of the record protocol. Each request is a batch, and its reply has one answer for each item. */
import { z } from 'zod'
import { fromHex, toHex } from '../base/bytes.ts'
import { bytes32, bytesOf, bytesUpTo, count, format } from '../base/codec.ts'
import { LIMITS } from '../base/limits.ts'
import type { Protocol } from './frames.ts'

export const DHT_PROTOCOL = '/kith/kad/1'

/** Hex in memory, where it is a map's key, and bytes on the wire. */
const hex = (length: number): z.ZodCodec<z.ZodType<Uint8Array, Uint8Array>, z.ZodString> =>
  z.codec(bytesOf(length), z.string(), { decode: toHex, encode: fromHex })
const address = hex(32)
const tag = hex(16)
const record = bytesUpTo(LIMITS.batchBytes)
/** How much longer to keep the record, in ms. A hand-over passes on what is left, and so refreshes nothing. */
const life = count.max(LIMITS.recordLifetimeMs)
/** The holder is among the closest that it knows, so the asker's routing table reaches this address. */
const near = z.boolean()
const batch = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item).max(LIMITS.batchRecords)

/** The optional fields below are unknown to 0.1.0, which passes over them. */
const terms = {
  /** The record is part of a file, and so may not use the room that is kept for words. */
  media: z.boolean().optional(),
  /** This copy is not needed. Of media it is no promise: it takes only free room, and gives that up on demand. */
  spare: z.boolean().optional(),
}

const requests = {
  get: z.object({ address, have: tag.optional(), watch: z.boolean().optional() }),
  put: z.object({ record, life, ...terms }),
  /**
   * With the token `release`, it asks the holder to drop the block instead. With `leaving`, the sender will drop its own.
   * With `news`, a friend only says that the record has changed.
   */
  offer: z.object({
    address,
    tag: tag.optional(),
    life,
    size: count.optional(),
    release: bytes32.optional(),
    leaving: z.boolean().optional(),
    news: z.boolean().optional(),
    ...terms,
  }),
}
const answers = {
  /** `later` did not fit in this reply. A holder that is `full` may have refused a newer version. */
  get: z.object({
    near,
    found: z.union([z.enum(['missing', 'same', 'later']), record]),
    full: z.boolean().optional(),
  }),
  /** With `superseded` comes the newer slot, when it fits. */
  put: z.object({
    near,
    result: z.enum(['stored', 'superseded', 'invalid', 'box-full', 'no-room']),
    newer: record.optional(),
  }),
  /**
   * `has` is `other` for another version, and `leaving` for a promise that the holder is trying to pass on.
   * `released` is the token with which the block's owner deleted it. `full` says that lack of room is why it is not wanted.
   */
  offer: z.object({
    wanted: z.boolean(),
    has: z.enum(['nothing', 'other', 'spare', 'leaving', 'promised']).optional(),
    released: bytes32.optional(),
    full: z.boolean().optional(),
  }),
}

export type Verb = keyof typeof requests
export type Item<V extends Verb> = z.output<(typeof requests)[V]>
export type Answer<V extends Verb> = z.output<(typeof answers)[V]>

const id = count
const request = z.discriminatedUnion('verb', [
  z.object({ verb: z.literal('get'), id, items: batch(requests.get) }),
  z.object({ verb: z.literal('put'), id, items: batch(requests.put) }),
  z.object({ verb: z.literal('offer'), id, items: batch(requests.offer) }),
])
const reply = z.discriminatedUnion('verb', [
  /** `minute` is the holder's clock, too coarse to tell one computer from another. */
  z.object({ verb: z.literal('get'), id, items: batch(answers.get), minute: count.optional() }),
  z.object({ verb: z.literal('put'), id, items: batch(answers.put) }),
  z.object({ verb: z.literal('offer'), id, items: batch(answers.offer) }),
  z.object({ verb: z.literal('busy'), id }),
  z.object({ verb: z.literal('changed'), address }),
])
export type Request = z.output<typeof request>
export type Reply = z.output<typeof reply>

export function isWatching(request: Request): boolean {
  return request.verb === 'get' && request.items.some(({ watch }) => watch)
}

export const RECORD_PROTOCOL: Protocol<Request, Reply> = {
  name: '/kith/records/1',
  request: format('request', 1, request, (value) => z.encode(request, value)),
  reply: format('reply', 1, reply, (value) => z.encode(reply, value)),
  timeoutMs: LIMITS.requestTimeoutMs,
}
