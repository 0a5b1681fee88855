/** Records such as a holder gets: of the real kinds and sizes, and at addresses near its own. */
import { generateKeyPairSync } from 'node:crypto'
import { fromHex, toHex } from '../base/bytes.ts'
import { hash, randomBytes } from '../base/crypto.ts'
import { signerFrom } from '../base/keys.ts'
import { positionOf } from '../network/positions.ts'
import { blockOf, boxAddress, boxOf, slotAddress, slotOf } from '../network/record.ts'
import type { Address, DhtRecord } from '../network/record.ts'
import type { Random } from '../sim/random.ts'

const KiB = 1024

/** The positions that share their first `bits` with a holder's. */
export interface Neighbourhood {
  position: number
  bits: number
}

/** Draws candidates until the address of one is in the neighbourhood. */
function search<T>(
  { position, bits }: Neighbourhood,
  draw: (n: number) => T,
  addressOf: (of: T) => Address,
): T {
  for (let tries = 0; ; tries++) {
    const candidate = draw(tries)
    if (Math.clz32(positionOf(fromHex(addressOf(candidate))) ^ position) >= bits) return candidate
  }
}

export function slotNear(where: Neighbourhood, size: number): DhtRecord {
  const writer = signerFrom(randomBytes(32))
  const label = search(where, String, (each) => slotAddress(writer.publicKey, each))
  return slotOf(writer, label, 1, randomBytes(size))
}

function blockNear(where: Neighbourhood, size: number): DhtRecord {
  const data = Buffer.from(randomBytes(size))
  search(
    where,
    (tries) => data.writeUInt32BE(tries),
    () => toHex(hash('block', data)),
  )
  return blockOf(data)
}

function boxNear(where: Neighbourhood, entries: number): DhtRecord {
  // Several times faster than making a signer for each try. Node's types do not know that it can give a JWK.
  const jwk = { publicKeyEncoding: { format: 'jwk' }, privateKeyEncoding: { format: 'jwk' } } as never
  const { d } = search(
    where,
    () => generateKeyPairSync('ed25519', jwk).privateKey as unknown as { d: string; x: string },
    ({ x }) => boxAddress(Buffer.from(x, 'base64url')),
  )
  const letters = Array.from({ length: entries }, () => randomBytes(512))
  return boxOf(signerFrom(Buffer.from(d, 'base64url')), letters)
}

/** Each with its share in hundredths. */
const MIX: [share: number, make: (where: Neighbourhood) => DhtRecord][] = [
  // Key files, and heads.
  [35, (where) => slotNear(where, 4 * KiB)],
  [3, (where) => slotNear(where, 15 * KiB)],
  // Answers to invites, and conversations.
  [25, (where) => boxNear(where, 1)],
  [5, (where) => boxNear(where, 12)],
  // Pages of envelopes, and parts of photos.
  [30, (where) => blockNear(where, 16 * KiB)],
  [2, (where) => blockNear(where, 256 * KiB)],
]
const MAKERS = MIX.flatMap(([share, make]) => Array<typeof make>(share).fill(make))

export function recordNear(where: Neighbourhood, random: Random): DhtRecord {
  return random.pick(MAKERS)(where)
}
