/**
 * A participant's key for one tally: their Ed25519 identity plus tG, where t comes from a secret that they share
 * with the issuer. The issuer can work it out but cannot sign with it. To anyone else it is a random point.
 */
import sodium from 'libsodium-wrappers-sumo'
import { hash } from 'node:crypto'
import { scalars, type Scalar } from '../../../wasm/ristretto.ts'
import { concat, fromHex, uint32 } from '../../base/bytes.ts'
import { labelled, randomBytes } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Signer } from '../../base/keys.ts'

export interface Credential {
  /** The seed of the participant's signing key. */
  seed: Uint8Array
  /** X25519 between them and the issuer. */
  shared: Uint8Array
}

const timesBase = (scalar: Scalar): Uint8Array => sodium.crypto_scalarmult_ed25519_base_noclamp(scalar)

const offset = (tally: string, shared: Uint8Array, identity: Uint8Array): Scalar =>
  scalars.fromHash(labelled('tally-pseudonym', [shared, fromHex(tally), identity]))

/** Its signatures are ordinary Ed25519 ones. */
export function pseudonymOf(tally: string, { seed, shared }: Credential): Signer {
  const own = scalars.fromUniform(
    concat(sodium.crypto_sign_ed25519_sk_to_curve25519(concat(seed, new Uint8Array(32))), new Uint8Array(32)),
  )
  const secret = scalars.add(own, offset(tally, shared, timesBase(own)))
  const publicKey = timesBase(secret)
  return {
    publicKey,
    sign(label, ...parts) {
      const message = labelled(label, parts)
      const nonce = scalars.fromUniform(hash('sha512', concat(secret, randomBytes(32), message), 'buffer'))
      const commitment = timesBase(nonce)
      const c = scalars.fromHash(concat(commitment, publicKey, message))
      return concat(commitment, scalars.add(nonce, scalars.multiply(c, secret)))
    },
  }
}

/**
 * Padded to a power of two, and sorted, which for random points is a shuffle. The padding comes from `secret`, so
 * that two rolls of one tally cannot be compared to find it.
 */
export function rollOf(
  tally: string,
  people: { identity: Uint8Array; shared: Uint8Array }[],
  secret: Uint8Array,
): Uint8Array {
  const roll = people
    .filter(({ identity }) => sodium.crypto_core_ed25519_is_valid_point(identity))
    .map(({ identity, shared }) =>
      sodium.crypto_core_ed25519_add(identity, timesBase(offset(tally, shared, identity))),
    )
  const size = Math.max(LIMITS.tallySmallestRoll, 2 ** Math.ceil(Math.log2(roll.length)))
  while (roll.length < size) {
    roll.push(
      timesBase(scalars.fromHash(labelled('tally-padding', [secret, fromHex(tally), uint32(roll.length)]))),
    )
  }
  return Buffer.concat(roll.sort((a, b) => Buffer.compare(a, b)))
}
