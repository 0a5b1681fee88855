/** What travels in a chat, and what its members derive from a key. docs/chats.md has the protocol. */
import { z } from 'zod'
import { fromHex, toHex } from '../../base/bytes.ts'
import { bytes32, bytesOf, bytesUpTo, format, shortId } from '../../base/codec.ts'
import { derive, hash, KEY_BYTES, SEAL_OVERHEAD } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { keyOf, personId } from '../../identity/id.ts'
import type { SpaceId } from '../space.ts'

const PREFIX = 'chat/'
const body = bytesUpTo(LIMITS.bodyBytes)
const notes = z.array(body).max(LIMITS.memberChanges)

export const card = z.object({ founder: personId, salt: bytes32 })
export type Card = z.infer<typeof card>

/** The id commits to the founder, so nobody else can write a chat's first change. */
export const chatOf = ({ founder, salt }: Card): SpaceId =>
  PREFIX + toHex(hash('chat-id', keyOf(founder), salt)).slice(0, 32)
export const idOfChat = (chat: SpaceId): string => chat.slice(PREFIX.length)
/** What the chat's notes are signed for. */
export const contextOf = (chat: SpaceId): Uint8Array => hash('chat-notes', fromHex(idOfChat(chat)))

export const idOfKey = (chat: SpaceId, key: Uint8Array): string =>
  toHex(derive(key, 'chat-key-id', contextOf(chat))).slice(0, 32)
export const channelOf = (chat: SpaceId, key: Uint8Array): Uint8Array =>
  derive(key, 'chat-channel', contextOf(chat))
export const sealingKey = (chat: SpaceId, key: Uint8Array): Uint8Array =>
  derive(key, 'chat-entry', contextOf(chat))

/** Every signed change of the chat that a key's maker had seen. It says whom the key is for. */
export const LOG = format("chat's changes", 1, notes)

/** A new key, sealed to each member. `after` names the keys that it replaces, and `log` is sealed under it. */
const announcement = z.object({
  id: shortId,
  after: z.array(shortId).max(LIMITS.chatKeys),
  // People who add others while apart can pass the limit of members together.
  wraps: z.array(bytesOf(2 * KEY_BYTES + SEAL_OVERHEAD)).max(4 * LIMITS.chatMembers),
  log: body,
})
export const ANNOUNCEMENT = format("chat's key", 1, announcement)

/** For a newcomer, who is in none of the channels where the key is announced. */
export const WELCOME = format('welcome to a chat', 1, z.object({ card, announcement: body }))
export const WELCOME_KIND = 'chat'

export const SAID = format('said in a chat', 1, z.object({ kind: z.string().max(32), content: body }))

/**
 * What is said is sealed under the key of when it was written, which keeps out whoever has been added since. It travels
 * in the channel of the key of when it leaves, which keeps out whoever has been removed since.
 */
const entry = z.discriminatedUnion('type', [
  z.object({ type: z.literal('said'), key: shortId, sealed: body }),
  z.object({ type: z.literal('key'), note: body }),
  z.object({ type: z.literal('changes'), notes }),
])
export type Entry = z.infer<typeof entry>
export const ENTRY = format("chat's entry", 1, entry)
