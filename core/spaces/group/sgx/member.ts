/** A member's side of a group's keys. It needs no helper; sgx-helper/enclave/publish.c is the other end. */
import { createCipheriv, createDecipheriv } from 'node:crypto'
import type { Engine } from '../../../../wasm/engine.ts'
import { concat, equal, uint32 } from '../../../base/bytes.ts'
import { derive, hash, KEY_BYTES, randomBytes } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import type { Agreer } from '../../../base/keys.ts'
import {
  CIPHERTEXT_BYTES,
  EARLIER_KEY_BYTES,
  MEMBER_BYTES,
  PARTITION_HEADER_BYTES,
  SEALED_USER_KEY_BYTES,
  type Epoch,
} from './types.ts'

const NONCE_BYTES = 12
const TAG_BYTES = 16
/** For keys that encrypt only one text. */
const ZERO_NONCE = new Uint8Array(NONCE_BYTES)

export interface CheckedEpoch extends Epoch {
  keyCheck: Uint8Array
}

/** All that a member fetches to learn an epoch's group key. */
export interface OwnPartition extends CheckedEpoch {
  number: number
  header: Uint8Array
  list: Uint8Array
  /** At least one fewer than the list has members. */
  powers: Uint8Array
}

export function splitList(list: Uint8Array): Uint8Array[] {
  if (list.length % MEMBER_BYTES !== 0) throw new KithError('malformed', 'The member list is cut short.')
  return Array.from({ length: list.length / MEMBER_BYTES }, (_, index) =>
    list.subarray(index * MEMBER_BYTES, (index + 1) * MEMBER_BYTES),
  )
}

/** Anyone can encrypt to a member, so the sealed key must come signed by the administrator. */
export function openUserKey(me: Agreer, group: Uint8Array, sealed: Uint8Array): Uint8Array {
  requireLength(sealed, SEALED_USER_KEY_BYTES, 'user key')
  const once = sealed.subarray(0, KEY_BYTES)
  const key = derive(me.agree(once), 'ibbe-user-key', group, once, me.publicKey)
  return open(key, ZERO_NONCE, sealed.subarray(KEY_BYTES), 'user key')
}

/** A member can forge a header that opens, so the key check must come signed by the administrator. */
export async function openGroupKey(
  decrypt: Engine['ibbeDecrypt'],
  partition: OwnPartition,
  member: Uint8Array,
  userKey: Uint8Array,
): Promise<Uint8Array> {
  const { group, epoch, number, header, list, powers } = partition
  requireLength(header, PARTITION_HEADER_BYTES, 'partition header')
  if (!splitList(list).some((listed) => equal(listed, member))) {
    throw new KithError('not-member', 'You are not in this partition of the group.')
  }
  const broadcastKey = await decrypt(powers, list, header.subarray(0, CIPHERTEXT_BYTES), member, userKey)
  if (!broadcastKey)
    throw new KithError('malformed', "The group's keys or its member list are not well formed.")
  const key = derive(broadcastKey, 'ibbe-partition', group, uint32(epoch), uint32(number))
  const groupKey = open(key, ZERO_NONCE, header.subarray(CIPHERTEXT_BYTES), 'group key')
  checkGroupKey(partition, groupKey)
  return groupKey
}

export function checkGroupKey({ group, epoch, keyCheck }: CheckedEpoch, groupKey: Uint8Array): void {
  if (!equal(derive(groupKey, 'ibbe-key-check', group, uint32(epoch)), keyCheck)) {
    throw new KithError('bad-seal', `This is not the group key of epoch ${epoch}.`)
  }
}

/** From the group key of `at`, the key of the epoch before. If a member wrapped it, `checkGroupKey` the result. */
export function openEarlierKey(at: Epoch, groupKey: Uint8Array, wrapped: Uint8Array): Uint8Array {
  requireLength(wrapped, EARLIER_KEY_BYTES, 'earlier key')
  const nonce = wrapped.subarray(0, NONCE_BYTES)
  return open(linkKey(at, groupKey), nonce, wrapped.subarray(NONCE_BYTES), 'earlier key')
}

/** Joins the history of a re-created group, whose enclave never knew the earlier key. Any member who did can. */
export function wrapEarlierKey(at: Epoch, groupKey: Uint8Array, earlierKey: Uint8Array): Uint8Array {
  const nonce = randomBytes(NONCE_BYTES)
  const cipher = createCipheriv('aes-256-gcm', linkKey(at, groupKey), nonce)
  return concat(nonce, cipher.update(earlierKey), cipher.final(), cipher.getAuthTag())
}

/** What an enclave's report must carry to vouch for these parameters and this epoch's key. */
export function reportData({ group, keyCheck }: CheckedEpoch, powers: Uint8Array): Uint8Array {
  return concat(hash('ibbe-parameters', group, powers), keyCheck)
}

function linkKey({ group, epoch }: Epoch, groupKey: Uint8Array): Uint8Array {
  return derive(groupKey, 'ibbe-earlier-key', group, uint32(epoch))
}

function requireLength(bytes: Uint8Array, length: number, what: string): void {
  if (bytes.length !== length) throw new KithError('malformed', `The ${what} does not have ${length} bytes.`)
}

function open(key: Uint8Array, nonce: Uint8Array, sealed: Uint8Array, what: string): Uint8Array {
  const decipher = createDecipheriv('aes-256-gcm', key, nonce).setAuthTag(sealed.subarray(-TAG_BYTES))
  try {
    return concat(decipher.update(sealed.subarray(0, -TAG_BYTES)), decipher.final())
  } catch {
    throw new KithError('bad-seal', `The ${what} is damaged, or was made for someone else.`)
  }
}
