/**
 * A request is sealed to the holder's peer key, taken as an X25519 key, under a key pair that is used once. The peer
 * id is the key, so a holder cannot give different readers different keys and tell them apart by those.
 */
import { peerIdFromString } from '@libp2p/peer-id'
import { ed25519 } from '@noble/curves/ed25519.js'
import { LRUCache } from 'lru-cache'
import { concat } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { derive, KEY_BYTES, randomBytes, seal, SEAL_OVERHEAD, unseal } from '../../base/crypto.ts'
import { agreerFrom, type Agreer } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Peer } from '../holders.ts'

const PADDING = { least: 512, step: 16 * 1024 }
/** The most that sealing adds to a message. */
export const MOST_ADDED = KEY_BYTES + SEAL_OVERHEAD + PADDING.step

const KEYS = new LRUCache<Peer, Uint8Array>({ max: LIMITS.restingPeers })

export function agreerOf(peerSeed: Uint8Array): Agreer {
  return agreerFrom(ed25519.utils.toMontgomerySecret(peerSeed))
}

/** Pads to a power of two, and from 16 KiB on to a multiple of that. */
export function sealPadded(key: Uint8Array, plain: Uint8Array): Uint8Array {
  const length = Math.max(plain.length + SEAL_OVERHEAD, PADDING.least)
  const step = Math.min(2 ** Math.ceil(Math.log2(length)), PADDING.step)
  return seal(key, plain, step * Math.ceil(length / step))
}

function keysOf(shared: Uint8Array, once: Uint8Array, holder: Uint8Array): [Uint8Array, Uint8Array] {
  return [derive(shared, 'forward-request', once, holder), derive(shared, 'forward-reply', once, holder)]
}

export const signingKeyOf = (peer: Peer): Uint8Array =>
  peerIdFromString(peer).publicKey?.raw ?? new Uint8Array()

export function sealRequest(holder: Peer, plain: Uint8Array): { sealed: Uint8Array; replyKey: Uint8Array } {
  const theirs = getOrCreate(KEYS, holder, () => ed25519.utils.toMontgomery(signingKeyOf(holder)))
  const once = agreerFrom(randomBytes(KEY_BYTES))
  const [key, replyKey] = keysOf(once.agree(theirs), once.publicKey, theirs)
  return { sealed: concat(once.publicKey, sealPadded(key, plain)), replyKey }
}

export function openRequest(own: Agreer, sealed: Uint8Array): { plain: Uint8Array; replyKey: Uint8Array } {
  const once = sealed.subarray(0, KEY_BYTES)
  const [key, replyKey] = keysOf(own.agree(once), once, own.publicKey)
  return { plain: unseal(key, sealed.subarray(KEY_BYTES)), replyKey }
}
