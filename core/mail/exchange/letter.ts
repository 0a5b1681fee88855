/** A request or its answer between two people. It reads the same in an inbox as on a direct connection. */
import { z } from 'zod'
import { peerAddresses } from '../../audience/key-file.ts'
import { toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, format, instant, shortId } from '../../base/codec.ts'
import { derive, randomBytes, seal, SEAL_OVERHEAD, unseal } from '../../base/crypto.ts'
import { sealTo, unsealAs } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { idOf, keyOf, type PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { blobRef } from '../../network/blobs.ts'
import { procedure } from '../../roles/procedure.ts'
import type { Mailbox } from '../mailbox.ts'

/** Others can fetch an inbox, so its letters are padded to a multiple of this, which still fits one large entry. */
const PADDED_BYTES = 1800

/** What can be asked. A Kith drops a letter of a kind that it does not know. */
const KINDS = ['offer', 'friends', 'contacts', 'interests', 'tokens', 'authority'] as const
export type Kind = (typeof KINDS)[number]
/** The failures that an answer may report. Any other becomes `refused`. */
export const REFUSALS = ['refused', 'busy', 'too-large', 'malformed', 'not-found', 'pending'] as const

const letter = z.object({
  /** An answer has the id of its request. */
  id: shortId,
  at: instant,
  /** Left out in an answer. */
  kind: z.enum(KINDS).optional(),
  body: z.union([
    bytesUpTo(LIMITS.matchMessageBytes),
    blobRef,
    z.object({ code: z.enum(REFUSALS), message: z.string().max(400) }),
  ]),
  addresses: peerAddresses,
})
export type Letter = z.infer<typeof letter>
export const LETTER = format('matching letter', 1, letter)

const sealed = bytesUpTo(LIMITS.roleMessageBytes)
const COVER = format('cover of a letter', 1, z.object({ from: bytes32, agreement: bytes32, sealed }))
export const DELIVER = procedure('person', 'match', sealed, sealed)

/** A person, with their X25519 key. */
export interface Party {
  id: PersonId
  agreement: Uint8Array
}

/** The one mailbox for all letters to a person. Its address follows from any of their invites, but not from their id. */
export const inboxOf = (owner: Party): Mailbox<Letter, { from: Party; letter: Letter }> => ({
  address: derive(owner.agreement, 'match-inbox', keyOf(owner.id)),
  seal: (writer, letter) => ({
    id: toHex(randomBytes(16)),
    bytes: sealLetter(writer, owner, letter, PADDED_BYTES),
  }),
  open: openLetter,
})

const pairKey = (own: Identity, other: Uint8Array, from: PersonId, to: PersonId): Uint8Array =>
  derive(own.agreer.agree(other), 'match-pair', keyOf(from), keyOf(to))

/** The inner seal shows the recipient who wrote it. The outer one hides that from others who know the inbox. */
export function sealLetter(own: Identity, to: Party, content: Letter, padTo = 1): Uint8Array {
  const plain = LETTER.encode(content)
  const size = padTo * Math.ceil((plain.length + SEAL_OVERHEAD) / padTo)
  const inner = seal(pairKey(own, to.agreement, own.id, to.id), plain, size)
  return sealTo(
    to.agreement,
    COVER.encode({ from: keyOf(own.id), agreement: own.agreer.publicKey, sealed: inner }),
  )
}

/** Proves only that the writer holds `from.agreement`. The caller checks that this key is that person's. */
export function openLetter(own: Identity, bytes: Uint8Array): { from: Party; letter: Letter } {
  const cover = COVER.decode(unsealAs(own.agreer, bytes))
  const from = { id: idOf(cover.from), agreement: cover.agreement }
  return { from, letter: LETTER.decode(unseal(pairKey(own, from.agreement, from.id, own.id), cover.sealed)) }
}
