/** How a new identity asks for the place of a retired one. The old key signs it too, which proves only that it is not a stranger's. */
import { wordlist } from '@scure/bip39/wordlists/english.js'
import { z } from 'zod'
import { asBuffer, utf8 } from '../../base/bytes.ts'
import { bytes32, bytesOf, format } from '../../base/codec.ts'
import { derive, hash } from '../../base/crypto.ts'
import { SIGNATURE_BYTES, verify } from '../../base/keys.ts'
import { keyOf, personId, type PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { personName } from '../../identity/self.ts'
import { signed, type Mailbox } from '../../mail/mailbox.ts'

/** 88 bits, since a thief can try new identities until one has the owner's words. */
const WORDS = 8

const claim = z.object({
  id: personId,
  agreement: bytes32,
  name: personName,
  signature: bytesOf(SIGNATURE_BYTES),
})
export type Claim = z.infer<typeof claim>
export const CLAIM = format('claim to succeed an identity', 1, claim)

/** One for all readers, because a channel for each would show anyone who the friends are. */
export const claimsOn = (former: PersonId): Mailbox<Claim> =>
  signed(derive(keyOf(former), 'move-channel'), CLAIM)

export function claimOf({ id, signer, agreer }: Identity, former: PersonId, name: string): Claim {
  const agreement = agreer.publicKey
  return { id, agreement, name, signature: signer.sign('move-claim', keyOf(former), agreement, utf8(name)) }
}

export function verifyClaim(former: PersonId, { id, agreement, name, signature }: Claim): void {
  verify(keyOf(id), signature, 'move-claim', keyOf(former), agreement, utf8(name))
}

/** What the person reads out to each friend. */
export function wordsOf(former: PersonId, id: PersonId): string {
  const digest = asBuffer(hash('move-words', keyOf(former), keyOf(id)))
  return Array.from(
    { length: WORDS },
    (_, at) => wordlist[digest.readUInt16BE(2 * at) % wordlist.length],
  ).join(' ')
}
