/**
 * The nonce of a file's block is the hash of a token that only its owner can derive. The block's address covers its
 * nonce, so any holder can check a token, whoever gave it the block. To everyone else the nonce looks random.
 */
import { equal } from '../base/bytes.ts'
import { derive, hash, NONCE_BYTES } from '../base/crypto.ts'
import type { DhtRecord } from './record.ts'

export function releaseToken(ownerSecret: Uint8Array, blockKey: Uint8Array): Uint8Array {
  return derive(ownerSecret, 'release-token', blockKey)
}

export function nonceFor(token: Uint8Array): Uint8Array {
  return hash('release-lock', token).subarray(0, NONCE_BYTES)
}

export function isReleasedBy(record: DhtRecord, token: Uint8Array): boolean {
  return record.kind === 'block' && equal(record.data.subarray(0, NONCE_BYTES), nonceFor(token))
}
