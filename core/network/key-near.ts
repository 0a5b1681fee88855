/** Keys for looking up a part of the address space. Peers hash a key to place it, so one can be found only by trying. */
import { setImmediate } from 'node:timers/promises'
import { getOrCreate } from '../base/collections.ts'
import { randomBytes } from '../base/crypto.ts'
import { positionOf } from './positions.ts'

const MOST_BITS = 20
const SALT = randomBytes(32)
/** For each length of prefix, the number of a key for each prefix, or 0. The misses of one search serve later ones. */
const FOUND = new Map<number, Uint32Array>()
let tries = 0

function keyOf(number: number): Uint8Array {
  const key = Buffer.from(SALT)
  key.writeUInt32BE(number)
  return key
}

/** A key whose position shares so many leading bits with `target`, at least one, and says nothing else about it. */
export async function keyNear(target: number, shared: number): Promise<Uint8Array> {
  const bits = Math.min(shared, MOST_BITS)
  const found = getOrCreate(FOUND, bits, () => new Uint32Array(2 ** bits))
  const wanted = target >>> (32 - bits)
  while (!found[wanted]) {
    found[positionOf(keyOf(++tries)) >>> (32 - bits)] ||= tries
    if (tries % 4096 === 0) await setImmediate()
  }
  return keyOf(found[wanted])
}
