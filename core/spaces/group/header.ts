/** The header: all that an administrator signs about a group, at one moment. */
import { z } from 'zod'
import { fromHex } from '../../base/bytes.ts'
import { bytes32, bytesOf, count, format, instant, shortId } from '../../base/codec.ts'
import { derive, hash, seal, SEAL_OVERHEAD, unseal } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import { personName } from '../../identity/self.ts'
import { blobRef, type BlobRef } from '../../network/blobs.ts'
import { attachment } from '../attachment.ts'
import { board, groupId, readBoard, type Card } from './card.ts'
import { EARLIER_KEY_BYTES, PROTECTIONS } from './sgx/types.ts'

const PADDING = 1024
export const MERGED_AT_ONCE = 8
const number = count.max(0xffffffff)
const link = z.object({ sequence: number, header: blobRef })
export type Link = z.infer<typeof link>

const header = z.object({
  /** The header's number. The epoch cannot serve as one, because adding a member may leave it unchanged. */
  sequence: number,
  /** The header before, and further ones at doubling distances, so that a long absence takes few reads. */
  links: z.array(link).max(33),
  /** The other branches that it joins to the one that `links` lead along. */
  merges: z.array(link).min(1).max(MERGED_AT_ONCE).optional(),
  board: board.optional(),
  name: personName,
  /** That of whoever signed it. */
  adminName: personName,
  epoch: number,
  keyCheck: bytes32,
  members: count.max(LIMITS.groupMembers),
  partitionSize: count.max(LIMITS.partitionSize),
  sharesHistory: z.boolean(),
  protection: z.enum(PROTECTIONS),
  /** A quote for these powers and this key check. `expires` only tells the administrator when to renew it. */
  attestation: z.object({ evidence: blobRef, expires: instant }).optional(),
  /** Of the founder. Every other administrator is one. */
  adminIsMember: z.boolean(),
  /** Names the sealed state that goes with this header. It changes whenever members or keys do. */
  state: shortId,
  powers: blobRef,
  /** The Merkle tree of partition headers, member lists and seats. */
  root: blobRef,
  /** The epoch before this one: its last header, its final entries, and how its key is reached from this one's. */
  before: z
    .object({
      header: blobRef,
      entries: blobRef,
      key: z.union([bytesOf(EARLIER_KEY_BYTES), z.enum(['hidden', 'bridged'])]),
    })
    .optional(),
  /** The ids of the posts that the administrator has removed. */
  struck: blobRef.optional(),
  /** The group's counts, and the helpers that serve them. `features/polls/rounds.ts` reads and writes these. */
  helpers: z.record(z.string().max(32), z.string().max(LIMITS.addressText)),
  about: z
    .object({ text: z.string().max(LIMITS.groupDescription), picture: attachment.optional() })
    .optional(),
  pinned: z.array(shortId).max(LIMITS.groupPins).optional(),
  deleted: z.literal(true).optional(),
})
export type Header = z.infer<typeof header>
/** What an administrator can change without touching a key. */
export type Settings = Pick<
  Header,
  'name' | 'struck' | 'helpers' | 'about' | 'pinned' | 'deleted' | 'attestation'
>
const HEADER = format("group's header", 1, header)

/** A header whose signature has been checked. Equal ids mean equal headers. */
export interface Signed {
  id: string
  signer: PersonId
  header: Header
  bytes: Uint8Array
}

export function signHeader(identity: Identity, card: Card, value: Header, last?: Signed): Signed {
  const channel = fromHex(groupId(card))
  const before = last && verifyNote(channel, HEADER, last.bytes).content
  const { id, bytes } = signNote(identity, channel, HEADER, value, before)
  return { id, signer: identity.id, header: value, bytes }
}

/** Its signer has been an administrator. Whether they still are is for `Headers` to judge. */
export function verifyHeader(card: Card, bytes: Uint8Array): Signed {
  const { id, author, body } = verifyNote(fromHex(groupId(card)), HEADER, bytes)
  const appointed = readBoard(card, body.board ?? []).seating.everyone()
  if (author !== card.admin && !appointed.some((each) => each.id === author))
    throw new KithError('bad-signature', 'No administrator signed the header.')
  return { id, signer: author, header: body, bytes }
}

/** Of what a header says about the group, whoever signs it and whatever its board and links. */
export function digestOf(value: Header): Uint8Array {
  return hash(
    'group-resignation',
    HEADER.encode({ ...value, adminName: '', board: undefined, links: [], merges: undefined }),
  )
}

export function sealHeader({ secret }: Card, { bytes }: Signed): Uint8Array {
  const size = PADDING * Math.ceil((bytes.length + SEAL_OVERHEAD) / PADDING)
  return seal(derive(secret, 'group-header'), bytes, size)
}

export function openHeader(card: Card, sealed: Uint8Array): Signed {
  return verifyHeader(card, unseal(derive(card.secret, 'group-header'), sealed))
}

/** The links of the header that follows `last`, which is stored at `saved`. */
export function linksAfter(last: Header, saved: BlobRef): Link[] {
  const kept = new Set(Array.from({ length: 33 }, (_, k) => last.sequence - (last.sequence % 2 ** k)))
  return [{ sequence: last.sequence, header: saved }, ...last.links.filter((each) => kept.has(each.sequence))]
}

/** The longest step back from `from` that does not pass `target`. */
export function stepTowards(from: Header, target: number): Link | undefined {
  return from.links
    .filter(({ sequence }) => sequence >= target && sequence < from.sequence)
    .sort((a, b) => a.sequence - b.sequence)[0]
}

/** Why a member refuses the newest header. */
export type HeaderProblem = 'forged' | 'forked' | 'rolled-back'
