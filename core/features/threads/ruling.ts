/**
 * A ruling replaces a thread's channel, which any reader can fill with junk, by what the author keeps of it. It travels
 * on the author's wall, where only the author can write.
 */
import { z } from 'zod'
import { bytes32, bytesUpTo, count, format, shortId } from '../../base/codec.ts'
import { derive, seal, unseal } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'

export const RULING_KIND = 'ruling'

const notes = z.array(bytesUpTo(LIMITS.bodyBytes)).max(LIMITS.thread.partNotes)
const ids = z.array(shortId).max(LIMITS.moderatedComments)

const ruling = z.object({
  /** The first of the kept notes. Each still has its writer's signature, so the author cannot forge one. */
  notes,
  /** The rest, as packed parts that are fetched when the thread is opened. */
  parts: z.array(bytesUpTo(LIMITS.thread.packedPartBytes)).max(LIMITS.thread.parts),
  /** Kept comments whose signatures the author no longer has. They stay for those who have read them. */
  unsigned: ids,
  hidden: ids,
  /** Where the thread goes on. Without one it is closed, to reactions too. */
  channel: bytes32.optional(),
  /** The thread of a public post is for friends. Strangers get a ruling with nothing in it. */
  friendsOnly: z.object({ isFriend: z.boolean() }).optional(),
})
export type Ruling = z.infer<typeof ruling>

/**
 * A ruling as it travels. The highest `turn` wins. It is sealed under the post's seed, so that someone who can open
 * the envelope but was never shown the post cannot read it.
 */
export const SEALED_RULING = format(
  'ruling on a thread',
  1,
  z.object({ post: shortId, turn: count, sealed: bytesUpTo(LIMITS.bodyBytes) }),
)
const RULING = format('inside of a ruling', 1, ruling)
export const PART = format('part of a thread', 1, notes)

export function sealRuling(seed: Uint8Array, value: Ruling): Uint8Array {
  return seal(derive(seed, 'thread-ruling'), RULING.encode(value))
}

export function openRuling(seed: Uint8Array, sealed: Uint8Array): Ruling {
  return RULING.decode(unseal(derive(seed, 'thread-ruling'), sealed))
}
