/** Hashing, key derivation and authenticated encryption. Everything here also works in Electron's runtime. */
import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import * as native from 'node:crypto'
import { concat, uint32, utf8 } from './bytes.ts'
import { KithError } from './errors.ts'
import type { Label } from './labels.ts'

export const KEY_BYTES = 32
export const NONCE_BYTES = 12
const TAG_BYTES = 16
const LENGTH_BYTES = 4
/** What `seal` adds to its padded size. */
export const SEAL_OVERHEAD = NONCE_BYTES + LENGTH_BYTES + TAG_BYTES

/** Secrets always come from the system, also in the simulator, so no setting can make them predictable. */
export function randomBytes(length: number): Uint8Array {
  return native.randomBytes(length)
}

export function shuffled<T>(items: Iterable<T>): T[] {
  const result: T[] = []
  for (const item of items) {
    const place = native.randomInt(result.length + 1)
    result.push(place === result.length ? item : (result[place] as T))
    result[place] = item
  }
  return result
}

/** A label and its parts as one unambiguous string of bytes. */
export function labelled(label: Label, parts: Uint8Array[]): Uint8Array {
  return concat(utf8(`kith/1/${label}\0`), ...parts.flatMap((part) => [uint32(part.length), part]))
}

export function hash(label: Label, ...parts: Uint8Array[]): Uint8Array {
  return native.hash('sha256', labelled(label, parts), 'buffer')
}

export function derive(secret: Uint8Array, label: Label, ...context: Uint8Array[]): Uint8Array {
  return hkdf(sha256, secret, undefined, labelled(label, context), KEY_BYTES)
}

/**
 * AES-256-GCM. The result is exactly `size` bytes, whatever the length of `plain`. Give a `nonce` only with a key that
 * seals nothing else.
 */
export function seal(
  key: Uint8Array,
  plain: Uint8Array,
  size = plain.length + SEAL_OVERHEAD,
  nonce = randomBytes(NONCE_BYTES),
): Uint8Array {
  const padded = Buffer.alloc(size - NONCE_BYTES - TAG_BYTES)
  padded.writeUInt32BE(plain.length)
  padded.set(plain, LENGTH_BYTES)
  const cipher = native.createCipheriv('aes-256-gcm', key, nonce)
  return concat(nonce, cipher.update(padded), cipher.final(), cipher.getAuthTag())
}

export function unseal(key: Uint8Array, sealed: Uint8Array): Uint8Array {
  if (sealed.length < SEAL_OVERHEAD) throw new KithError('malformed', 'The encrypted data is cut short.')
  const decipher = native.createDecipheriv('aes-256-gcm', key, sealed.subarray(0, NONCE_BYTES))
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES))
  const padded = decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES))
  try {
    decipher.final()
  } catch {
    throw new KithError('bad-seal', 'The encrypted data is damaged, or was made for another key.')
  }
  const end = LENGTH_BYTES + padded.readUInt32BE()
  if (end > padded.length) throw new KithError('malformed', 'The encrypted data claims a wrong length.')
  return padded.subarray(LENGTH_BYTES, end)
}
