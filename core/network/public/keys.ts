/** The keys under which devices announce themselves. Without the secret, one day's key does not give the next. */
import { uint32, utf8 } from '../../base/bytes.ts'
import { derive } from '../../base/crypto.ts'
import { DAY, HOUR } from '../../base/limits.ts'
import type { Peer } from '../holders.ts'

/** Around a change of key, both are announced, for a seeker whose clock is this far out. */
const SKEW_MS = 2 * HOUR

/** The key to look under at `time`. */
export function keyAt(secret: Uint8Array, time: number): Uint8Array {
  // Each secret has a midnight of its own, so that a device's keys do not all change at one telling moment.
  const offset = Buffer.from(derive(secret, 'meeting-midnight')).readUInt32BE() % DAY
  return derive(secret, 'meeting-key', uint32(Math.floor((Math.max(0, time) + offset) / DAY)))
}

/** The keys to be found under at `time`. They are mostly the same one, twice. */
export function keysAround(secret: Uint8Array, time: number): Uint8Array[] {
  return [keyAt(secret, time - SKEW_MS), keyAt(secret, time + SKEW_MS)]
}

/** For a node that works for others, who know it by its peer key alone. */
export function deviceSecret(peer: Peer): Uint8Array {
  return derive(utf8(peer), 'meeting-device')
}
