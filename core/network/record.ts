/** The three kinds of record. A value of these types has always been verified, or was made here. */
import { z } from 'zod'
import { toHex, utf8 } from '../base/bytes.ts'
import { bytes32, bytesOf, bytesUpTo, count, format } from '../base/codec.ts'
import { hash } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { SIGNATURE_BYTES, verify, type Signer } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'

/** 32 bytes in hex. */
export type Address = string

const sized = (sizes: readonly number[]): z.ZodType<Uint8Array> =>
  bytesUpTo(Infinity).refine((bytes) => sizes.includes(bytes.length))
const signature = bytesOf(SIGNATURE_BYTES)
/** A reader's union of what different holders accepted can pass what any one of them holds. */
const MOST_ENTRIES = 2 * LIMITS.boxEntriesHeld

const body = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('block'), data: sized(LIMITS.blockSizes) }),
  z.object({
    kind: z.literal('slot'),
    key: bytes32,
    label: z.string().regex(/^[a-z0-9/-]{0,80}$/),
    sequence: count,
    value: bytesUpTo(LIMITS.slotBytes),
    signature,
  }),
  z.object({
    kind: z.literal('box'),
    key: bytes32,
    entries: z
      .array(z.object({ data: sized(LIMITS.boxEntrySizes), signature }))
      .min(1)
      .max(MOST_ENTRIES),
  }),
])
type Body = z.infer<typeof body>
const RECORD = format('record', 1, body)

interface Encoded {
  address: Address
  /** Names this version: equal tags mean equal records. */
  tag: string
  bytes: Uint8Array
}
export type DhtRecord = Body & Encoded
export type Block = Extract<DhtRecord, { kind: 'block' }>
export type Slot = Extract<DhtRecord, { kind: 'slot' }>
export type Box = Extract<DhtRecord, { kind: 'box' }>
type Entry = Box['entries'][number]

/** No slot can follow one with this sequence number, so that it has been written can never be hidden again. */
export const LAST_SEQUENCE = 0x1f_ffff_ffff_ffff

export const isLast = (record: DhtRecord | undefined): record is Slot & { sequence: typeof LAST_SEQUENCE } =>
  record?.kind === 'slot' && record.sequence === LAST_SEQUENCE

export function slotAddress(key: Uint8Array, label: string): Address {
  return toHex(hash('slot', key, utf8(label)))
}

export function boxAddress(key: Uint8Array): Address {
  return toHex(hash('box', key))
}

function addressOf(record: Body): Address {
  if (record.kind === 'block') return toHex(hash('block', record.data))
  return record.kind === 'slot' ? slotAddress(record.key, record.label) : boxAddress(record.key)
}

/** Encodes afresh, so that a holder cannot make two versions of one record by spelling it differently. */
function encoded<B extends Body>(record: B): B & Encoded {
  const bytes = RECORD.encode(record)
  const address = addressOf(record)
  const tag = (record.kind === 'block' ? address : toHex(hash('record-tag', bytes))).slice(0, 32)
  return { ...record, address, tag, bytes }
}

export function blockOf(data: Uint8Array): Block {
  return encoded({ kind: 'block', data })
}

/** The smallest block that takes `length` bytes. */
export function blockSize(length: number): number {
  const size = LIMITS.blockSizes.find((candidate) => candidate >= length)
  if (size === undefined) throw new RangeError(`no block takes ${length} bytes`)
  return size
}

function slotParts({ key, label, sequence, value }: Omit<Slot, 'signature' | keyof Encoded>): Uint8Array[] {
  return [key, utf8(label), utf8(String(sequence)), value]
}

export function slotOf(writer: Signer, label: string, sequence: number, value: Uint8Array): Slot {
  const slot = { kind: 'slot', key: writer.publicKey, label, sequence, value } as const
  return encoded({ ...slot, signature: writer.sign('slot-signature', ...slotParts(slot)) })
}

function boxWith(key: Uint8Array, entries: Entry[]): Box {
  const distinct = [...new Map(entries.map((entry) => [toHex(entry.signature), entry])).values()]
  const kept = distinct.slice(0, MOST_ENTRIES).sort((a, b) => Buffer.compare(a.signature, b.signature))
  return encoded({ kind: 'box', key, entries: kept })
}

export function boxOf(writer: Signer, entries: Uint8Array[]): Box {
  const key = writer.publicKey
  return boxWith(
    key,
    entries.map((data) => ({ data, signature: writer.sign('box-signature', key, data) })),
  )
}

/** Checks a record from a peer. `expected` is the address that was asked for, if one was. */
export function verifyRecord(bytes: Uint8Array, expected?: Address): DhtRecord {
  const claimed = RECORD.decode(bytes)
  const record = claimed.kind === 'box' ? boxWith(claimed.key, claimed.entries) : encoded(claimed)
  if (expected !== undefined && record.address !== expected) {
    throw new KithError('malformed', 'The record belongs at another address.')
  }
  if (record.kind === 'slot') verify(record.key, record.signature, 'slot-signature', ...slotParts(record))
  if (record.kind === 'box') {
    for (const entry of record.entries)
      verify(record.key, entry.signature, 'box-signature', record.key, entry.data)
  }
  return record
}

/** Reads back a record that was verified before it was stored. */
export function storedRecord(row: Encoded): DhtRecord {
  return { ...RECORD.decode(row.bytes), address: row.address, tag: row.tag, bytes: row.bytes }
}

/** Two versions of one record become one, the same in whichever order they meet. */
export function merge(a: DhtRecord | undefined, b: DhtRecord): DhtRecord {
  if (!a || a.tag === b.tag) return b
  if (a.kind === 'box' && b.kind === 'box') return boxWith(a.key, [...a.entries, ...b.entries])
  if (a.kind === 'slot' && b.kind === 'slot' && a.sequence !== b.sequence)
    return a.sequence > b.sequence ? a : b
  return a.tag > b.tag ? a : b
}

const MEDIA_RECORD_BYTES = RECORD.encode({
  kind: 'block',
  data: new Uint8Array(Math.max(...LIMITS.blockSizes)),
}).length

/** Only media fills the largest blocks. A smaller block of a file is known as one only if its writer says so. */
export function isMediaSize(size: number): boolean {
  return size === MEDIA_RECORD_BYTES
}
