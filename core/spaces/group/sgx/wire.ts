/** Requests to the enclave and its answers, as sgx-helper/enclave/protocol.h numbers them. */
import { concat, uint32 } from '../../../base/bytes.ts'
import { KithError, type ErrorCode } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { GROUP_ID_BYTES, MEMBER_BYTES, type Change, type Epoch, type Published } from './types.ts'

export const OPERATION = { create: 1, update: 2, extract: 3, describe: 4, report: 5 } as const
export const ITEM = {
  summary: 1,
  powers: 2,
  header: 3,
  members: 4,
  earlierKey: 5,
  record: 6,
  replace: 7,
  userKey: 8,
  report: 9,
  culprit: 10,
  target: 11,
  quote: 12,
  collateral: 13,
  dcapError: 14,
} as const

const HEAD_BYTES = 5
const RECREATE = "Re-create the group's keys to go on."

/** By status, from 1. */
const REFUSALS: [ErrorCode, string][] = [
  ['malformed', 'sgx-helper could not read the request. Check that it is from this version of Kith.'],
  ['unknown-version', 'sgx-helper and its data are from different versions of Kith. Use the newer one.'],
  ['sealed-damaged', `The group's sealed state is damaged, or another enclave sealed it. ${RECREATE}`],
  ['sealed-damaged', `The group's state was sealed in another mode of sgx-helper. ${RECREATE}`],
  ['sealed-mismatch', 'The sealed state belongs to another group. Nothing was changed.'],
  ['sealed-mismatch', `The sealed state is from another epoch of the group. ${RECREATE}`],
  ['already-member', 'That person is already in the group. Nothing was changed.'],
  ['not-member', 'That person is not in the group. Nothing was changed.'],
  ['bad-id', "That person's agreement key is not usable. Nothing was changed."],
  [
    'too-large',
    `The group is full: it holds ${LIMITS.groupMembers} members, in ${LIMITS.groupPartitions} partitions at most.`,
  ],
  ['sgx-helper-failed', 'sgx-helper ran out of memory. Nothing was changed; try a smaller batch.'],
  ['sgx-helper-failed', 'sgx-helper could not use its enclave or get random bytes. Nothing was changed.'],
  ['no-quote', "sgx-helper could not make a quote. That needs SGX hardware, and Intel's DCAP set up on it."],
]

/** A refusal because of one member of a batch. */
export class MemberError extends KithError {
  readonly member: Uint8Array

  constructor(code: ErrorCode, message: string, member: Uint8Array) {
    super(code, message)
    this.member = member
  }
}

/** Frames and items have one shape: a type, a length, a body. */
export interface Piece {
  type: number
  body: Buffer
}

export function writePiece(type: number, body: Uint8Array): Uint8Array {
  return concat(Uint8Array.of(type), uint32(body.length), body)
}

/** The whole pieces at the start of `bytes`, and what follows them. */
export function readPieces(bytes: Buffer): { pieces: Piece[]; rest: Buffer } {
  const pieces: Piece[] = []
  let at = 0
  while (bytes.length - at >= HEAD_BYTES) {
    const length = bytes.readUInt32BE(at + 1)
    if (length > LIMITS.sgxHelperFrameBytes) throw garbled()
    const end = at + HEAD_BYTES + length
    if (end > bytes.length) break
    pieces.push({ type: bytes.readUInt8(at), body: bytes.subarray(at + HEAD_BYTES, end) })
    at = end
  }
  return { pieces, rest: bytes.subarray(at) }
}

export function garbled(): KithError {
  return new KithError('sgx-helper-failed', 'sgx-helper sent a malformed answer. Nothing was changed.')
}

export function refusal(status: number, items: Piece[]): KithError {
  const known = REFUSALS[status - 1]
  const [member] = bodies(items, ITEM.culprit)
  const [dcapError] = bodies(items, ITEM.dcapError)
  if (!known) return garbled()
  if (dcapError?.length === 4)
    return new KithError(known[0], `${known[1]} DCAP gave error 0x${dcapError.readUInt32BE().toString(16)}.`)
  return member ? new MemberError(...known, member) : new KithError(...known)
}

export function request(operation: number, { group, epoch }: Epoch, ...fields: Uint8Array[]): Uint8Array {
  if (group.length !== GROUP_ID_BYTES)
    throw new KithError('bad-id', `A group id has ${GROUP_ID_BYTES} bytes.`)
  return concat(uint32(operation), group, uint32(epoch), ...fields)
}

export function memberList(members: Uint8Array[]): Uint8Array {
  if (members.length > LIMITS.groupMembers) {
    throw new KithError('too-large', `A group holds at most ${LIMITS.groupMembers} members.`)
  }
  if (members.some((member) => member.length !== MEMBER_BYTES)) {
    throw new KithError('bad-id', `A member's agreement key has ${MEMBER_BYTES} bytes.`)
  }
  return Buffer.concat([uint32(members.length), ...members])
}

export function historyField(shares: boolean | undefined): Uint8Array {
  return uint32(shares === undefined ? 0 : shares ? 2 : 1)
}

export function bodies(items: Piece[], type: number): Buffer[] {
  return items.filter((item) => item.type === type).map((item) => item.body)
}

export function only(items: Piece[], type: number): Buffer {
  const [body, extra] = bodies(items, type)
  if (!body || extra) throw garbled()
  return body
}

function numbered(items: Piece[], type: number): Map<number, Uint8Array> {
  return new Map(bodies(items, type).map((body) => [body.readUInt32BE(), body.subarray(4)]))
}

export function readPublished(items: Piece[]): Published {
  const summary = only(items, ITEM.summary)
  return {
    epoch: summary.readUInt32BE(0),
    members: summary.readUInt32BE(4),
    partitions: summary.readUInt32BE(8),
    partitionSize: summary.readUInt32BE(12),
    sharesHistory: summary.readUInt32BE(16) === 1,
    keyCheck: summary.subarray(20),
    headers: numbered(items, ITEM.header),
    lists: numbered(items, ITEM.members),
  }
}

export function readChange(items: Piece[]): Change {
  return {
    ...readPublished(items),
    earlierKey: bodies(items, ITEM.earlierKey)[0],
    replace: bodies(items, ITEM.replace).length > 0,
    records: numbered(items, ITEM.record),
  }
}
