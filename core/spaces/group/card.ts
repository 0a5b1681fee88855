/** A group's card is what a person needs to follow its header. It opens no post. */
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { fromHex, toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, count, format } from '../../base/codec.ts'
import { getOrCreate } from '../../base/collections.ts'
import { derive, hash } from '../../base/crypto.ts'
import { signerFrom, type Signer } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { blindedKey, blindedSigner } from '../../identity/blinded.ts'
import { keyOf, personId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { verifyNote } from '../../identity/note.ts'
import { slotAddress, type Address } from '../../network/record.ts'
import { CHANGE, Seating } from '../seating.ts'

/** 32 bytes in hex. */
export type GroupId = string

export const HEADER_LABEL = 'group'

/** `admin` and `agreement` are the founder's. `writer` signs their header's slot, and no holder can link it to them. */
export const card = z.object({ admin: personId, agreement: bytes32, writer: bytes32, secret: bytes32 })
export type Card = z.infer<typeof card>

/** The signed changes to a group's administrators. Two boards that are joined may pass the limit of one. */
export const board = z.array(bytesUpTo(LIMITS.bodyBytes)).max(2 * LIMITS.groupAdminChanges)

/** Tells a person that the header of number `sequence` added them, and whose slots to read. */
export const WELCOME = format(
  'welcome to a group',
  1,
  z.object({ card, sequence: count, board: board.optional() }),
)

export function groupId({ admin, agreement, writer, secret }: Card): GroupId {
  return toHex(hash('group-id', keyOf(admin), agreement, writer, secret))
}

export function headerWriter({ vaultKey }: Identity, secret: Uint8Array): Signer {
  return signerFrom(derive(vaultKey, 'group-writer', secret))
}

/** Each administrator has a slot of their own, so that none can overwrite or block another's. */
export function slotWriter(identity: Identity, { admin, secret }: Card): Signer {
  return identity.id === admin
    ? headerWriter(identity, secret)
    : blindedSigner(identity, derive(secret, 'group-admin-slot'))
}

const SLOT_KEYS = new LRUCache<string, Uint8Array>({ max: 1000 })

export function headerAddress({ admin: founder, writer, secret }: Card, admin = founder): Address {
  const blinded = (): Uint8Array => blindedKey(admin, derive(secret, 'group-admin-slot'))
  return slotAddress(
    admin === founder ? writer : getOrCreate(SLOT_KEYS, toHex(secret) + admin, blinded),
    HEADER_LABEL,
  )
}

export const boardContext = (group: GroupId): Uint8Array => hash('group-board', fromHex(group))

/** Throws if any change is damaged or forged. `bytes` has each as it was signed, by its id. */
export function readBoard(
  card: Card,
  notes: Uint8Array[],
): { seating: Seating; bytes: Map<string, Uint8Array> } {
  const changes = notes.map((bytes) => ({ ...verifyNote(boardContext(groupId(card)), CHANGE, bytes), bytes }))
  return {
    seating: new Seating(card.admin, changes, { keepsOne: true }),
    bytes: new Map(changes.map(({ id, bytes }) => [id, bytes])),
  }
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
