/** A group's card is what a person needs to follow its header. It opens no post. */
import { z } from 'zod'
import { fromHex, toHex } from '../../base/bytes.ts'
import { bytes32, count, format } from '../../base/codec.ts'
import { derive, hash } from '../../base/crypto.ts'
import { signerFrom, type Signer } from '../../base/keys.ts'
import { keyOf, personId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { slotAddress, type Address } from '../../network/record.ts'

/** 32 bytes in hex. */
export type GroupId = string

export const HEADER_LABEL = 'group'

/** `agreement` is the administrator's. `writer` signs the header's slot, and no holder can link it to them. */
export const card = z.object({ admin: personId, agreement: bytes32, writer: bytes32, secret: bytes32 })
export type Card = z.infer<typeof card>

/** Tells a person that the header of number `sequence` added them. */
export const WELCOME = format('welcome to a group', 1, z.object({ card, sequence: count }))

export function groupId({ admin, agreement, writer, secret }: Card): GroupId {
  return toHex(hash('group-id', keyOf(admin), agreement, writer, secret))
}

export function headerWriter({ vaultKey }: Identity, secret: Uint8Array): Signer {
  return signerFrom(derive(vaultKey, 'group-writer', secret))
}

export function headerAddress({ writer }: Card): Address {
  return slotAddress(writer, HEADER_LABEL)
}

/** Whoever has this can list an epoch's entries, but not read them. */
export function boxToken(group: GroupId, groupKey: Uint8Array): Uint8Array {
  return derive(groupKey, 'group-boxes', fromHex(group))
}

/**
 * The channel that a token stands for. It is derived, because tokens come from members and reading a channel consumes
 * its entries: a member must not be able to point the administrator at an unrelated channel.
 */
export function boxesOf(group: GroupId, token: Uint8Array): Uint8Array {
  return derive(token, 'group-box-channel', fromHex(group))
}

export function boxSecret(group: GroupId, groupKey: Uint8Array): Uint8Array {
  return boxesOf(group, boxToken(group, groupKey))
}

export function entryKey(group: GroupId, groupKey: Uint8Array): Uint8Array {
  return derive(groupKey, 'group-entry', fromHex(group))
}
