/** What a guest leaves for the maker of an invite, and the refusal that may come back. */
import { z } from 'zod'
import { peerAddresses } from '../../audience/key-file.ts'
import { equal } from '../../base/bytes.ts'
import { bytes32, format } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { sealTo, unsealAs } from '../../base/keys.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { signNote, verifyNote, type Note } from '../../identity/note.ts'
import { personName } from '../../identity/self.ts'
import type { Invite } from '../../mail/invite.ts'

export const introduction = z.object({ agreement: bytes32, name: personName, keyFile: bytes32 })
/** `proof` shows that the agreement key is the guest's own. 0.1.0 sends none. */
const acceptance = introduction.extend({ addresses: peerAddresses, proof: bytes32.optional() })
export type Acceptance = z.infer<typeof acceptance>
export const ACCEPTANCE = format('acceptance', 1, acceptance)

/** Turns down an acceptance, or a request to join a group. Its channel says which. */
export const REFUSAL = format('refusal', 1, z.object({ declined: z.literal(true) }))

export const inviteChannel = (secret: Uint8Array, maker: PersonId): Uint8Array =>
  derive(secret, 'invite-channel', keyOf(maker))

/** `shared` is what the agreement keys of the maker and the guest agree on. */
export const refusalChannel = (shared: Uint8Array, secret: Uint8Array, guest: PersonId): Uint8Array =>
  derive(shared, 'invite-refusal', secret, keyOf(guest))

const proofOf = (shared: Uint8Array, channel: Uint8Array, guest: PersonId): Uint8Array =>
  derive(shared, 'invite-proof', channel, keyOf(guest))

export function sealAcceptance(
  guest: Identity,
  invite: Invite,
  body: Omit<Acceptance, 'proof'>,
): { channel: Uint8Array; id: string; sealed: Uint8Array } {
  const channel = inviteChannel(invite.secret, invite.id)
  const proof = proofOf(guest.agreer.agree(invite.agreement), channel, guest.id)
  const { id, bytes } = signNote(guest, channel, ACCEPTANCE, { ...body, proof })
  return { channel, id, sealed: sealTo(invite.agreement, bytes) }
}

/** Throws for a bad signature, a wrong proof, or an agreement key of small order. */
export function openAcceptance(maker: Identity, channel: Uint8Array, sealed: Uint8Array): Note<Acceptance> {
  const note = verifyNote(channel, ACCEPTANCE, unsealAs(maker.agreer, sealed))
  const { agreement, proof } = note.body
  const expected = proofOf(maker.agreer.agree(agreement), channel, note.author)
  if (!proof || equal(proof, expected)) return note
  throw new KithError('bad-signature', "The agreement key is not the guest's own.")
}
