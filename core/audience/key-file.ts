/** A key file: the keys that an owner has given one reader, in a slot of fixed size. */
import { z } from 'zod'
import { ATTRIBUTE_BYTES, keyBytes, MAX_LENGTH } from '../../wasm/predicate.ts'
import { bytes32, bytesOf, bytesUpTo, count, format, instant, shortId } from '../base/codec.ts'
import { derive } from '../base/crypto.ts'
import { LIMITS } from '../base/limits.ts'
import type { Friendships } from '../identity/friendships.ts'
import { keyOf, type PersonId } from '../identity/id.ts'
import { personName } from '../identity/self.ts'
import { blobRef } from '../network/blobs.ts'

/** What opens with this key and is dated before `since` is history. */
const key = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('attribute'),
    id: shortId,
    since: instant,
    public: z.literal(true).optional(),
    attribute: bytesOf(ATTRIBUTE_BYTES),
    key: bytesUpTo(keyBytes({ scheme: 'park', length: MAX_LENGTH })),
  }),
  z.object({ kind: z.literal('envelope'), id: shortId, since: instant, key: bytes32 }),
])
export type Key = z.infer<typeof key>
export type AttributeKey = Extract<Key, { kind: 'attribute' }>

export const peerAddresses = z.array(z.string().max(LIMITS.addressText)).max(LIMITS.addresses)

const keys = z.object({ keys: z.array(key).max(LIMITS.keysPerAuthor), older: blobRef.optional() })
/**
 * `digest` lets the owner's other devices see that a file is already complete. `keep` finds and opens
 * the owner's list of records to keep alive, and names the device whose records to make room for.
 * `token` is the owner's secret for finding mutual friends. `restore` is the reader's restore point, if they are one.
 * `addresses` are the device's, and then those of the always-on nodes that it uses.
 * `inbox` says that the device helps friends, and is where their requests can wait for it.
 * `knocking` says that the owner knocks before writing a message when asked to, and whether they ask the same.
 */
const keyFile = keys.extend({
  name: personName.optional(),
  addresses: peerAddresses,
  digest: bytes32,
  keep: z.object({ key: bytes32, secret: bytes32, peer: z.string().max(100) }).optional(),
  token: bytes32.optional(),
  restore: bytes32.optional(),
  edition: count.optional(),
  inbox: bytes32.optional(),
  knocking: z.object({ isAsked: z.boolean() }).optional(),
})
export type KeyFile = z.infer<typeof keyFile>

export const KEY = format('key', 1, key)
export const OLDER_KEYS = format('block of keys', 1, keys)
export const OLDER = format('link to older keys', 1, blobRef)
export const KEY_FILE = format('key file', 1, keyFile)

export const PUBLIC_LABEL = 'public'

/** Encrypts the file that `owner` writes for the other of the pair. */
export function keyFileSecret(friendships: Friendships, other: PersonId, owner: PersonId): Uint8Array {
  return friendships.secret(other, 'key-file', keyOf(owner))
}

/** Anyone who has the id can derive this. */
export function publicKeyFileSecret(owner: PersonId): Uint8Array {
  return derive(keyOf(owner), 'public-key-file')
}
