/**
 * A person's signing key plus tG, where t comes from a secret. Whoever has the secret can work out the public key from
 * the person's id, and cannot sign with it. To anyone else it is a random key.
 */
import { ed25519 } from '@noble/curves/ed25519.js'
import { bytesToNumberLE } from '@noble/curves/utils.js'
import { sha512 } from '@noble/hashes/sha2.js'
import { concat } from '../base/bytes.ts'
import { labelled } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import type { Signer } from '../base/keys.ts'
import { keyOf, type PersonId } from './id.ts'
import type { Identity } from './identity.ts'

const { Point } = ed25519
const scalarOf = (...parts: Uint8Array[]): bigint =>
  Point.Fn.create(bytesToNumberLE(sha512(concat(...parts))))
const offset = (person: PersonId, secret: Uint8Array): bigint =>
  scalarOf(labelled('blinded-key', [secret, keyOf(person)]))

export function blindedKey(person: PersonId, secret: Uint8Array): Uint8Array {
  if (!ed25519.utils.isValidPublicKey(keyOf(person))) throw new KithError('bad-id', 'That id is not a key.')
  return Point.fromBytes(keyOf(person))
    .add(Point.BASE.multiply(offset(person, secret)))
    .toBytes()
}

/** Its signatures are ordinary Ed25519 ones. */
export function blindedSigner({ id, signingSeed }: Identity, secret: Uint8Array): Signer {
  const { scalar, prefix } = ed25519.utils.getExtendedPublicKey(signingSeed)
  const [key, publicKey] = [Point.Fn.add(scalar, offset(id, secret)), blindedKey(id, secret)]
  return {
    publicKey,
    sign(label, ...parts) {
      const message = labelled(label, parts)
      const nonce = scalarOf(labelled('blinded-nonce', [prefix, publicKey, message]))
      const commitment = Point.BASE.multiply(nonce).toBytes()
      const challenge = scalarOf(commitment, publicKey, message)
      return concat(commitment, Point.Fn.toBytes(Point.Fn.add(nonce, Point.Fn.mul(challenge, key))))
    },
  }
}
