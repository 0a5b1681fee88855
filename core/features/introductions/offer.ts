/** An offer of friendship, for someone of whom we know only the id. Two people who have each made one are friends. */
import { ed25519 } from '@noble/curves/ed25519.js'
import { z } from 'zod'
import { bytes32, format, instant } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { agreerFrom, sealTo, unsealAs, type Agreer } from '../../base/keys.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import type { Mailbox } from '../../mail/mailbox.ts'
import { introduction } from '../friends/acceptance.ts'

/**
 * `proof` shows that the agreement key is the writer's own. `place` is where the two have met, with a `token` that only
 * someone who was there can make. `isAnswer` says that it needs no answer in turn.
 */
const offer = introduction.extend({
  at: instant,
  proof: bytes32,
  place: z.object({ id: z.string().max(80), token: bytes32 }).optional(),
  isAnswer: z.boolean(),
  /** It takes the writer's earlier offer back. */
  isWithdrawn: z.literal(true).optional(),
})
export type Offer = z.infer<typeof offer>
export const OFFER = format('offer of friendship', 1, offer)

/** An id is an Ed25519 key, which also serves as an X25519 key. So nobody can give out another in a person's name. */
export function offerKey(person: PersonId): Uint8Array {
  if (!ed25519.utils.isValidPublicKey(keyOf(person)))
    throw new KithError('bad-id', "That id is nobody's. Copy it again.")
  return ed25519.utils.toMontgomery(keyOf(person))
}

export const offerAgreer = ({ signingSeed }: Identity): Agreer =>
  agreerFrom(ed25519.utils.toMontgomerySecret(signingSeed))

export const proofOf = (shared: Uint8Array, from: PersonId, to: PersonId): Uint8Array =>
  derive(shared, 'offer-proof', keyOf(from), keyOf(to))

export const tokenOf = (secret: Uint8Array, from: PersonId, to: PersonId): Uint8Array =>
  derive(secret, 'offer-place', keyOf(from), keyOf(to))

/** Anyone who has the id can write here and count the entries. Only its owner can read them. */
export function offersTo(person: PersonId): Mailbox<Offer> {
  const address = derive(keyOf(person), 'offer-channel')
  return {
    address,
    hidden: true,
    seal(writer, body) {
      const { id, bytes } = signNote(writer, address, OFFER, body)
      return { id, bytes: sealTo(offerKey(person), bytes) }
    },
    open: (reader, bytes) => verifyNote(address, OFFER, unsealAs(offerAgreer(reader), bytes)),
  }
}
