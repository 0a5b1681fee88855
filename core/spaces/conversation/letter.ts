/** What two friends put in their shared channel. */
import { z } from 'zod'
import { bytesUpTo, count, format, instant, shortId } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import { attachments } from '../attachment.ts'

export const MESSAGE_KIND = 'message'
export const RECEIPTS_AT_ONCE = 40

/** `turn` is later than every message that its writer had seen, so an answer follows its question. */
const message = z.object({
  type: z.literal('message'),
  turn: count,
  time: instant,
  text: z.string().max(LIMITS.messageText),
  attachments,
  replyTo: shortId.optional(),
  forwarded: z.literal(true).optional(),
})
export type Message = z.infer<typeof message>
const letter = z.discriminatedUnion('type', [
  message,
  z.object({ type: z.literal('receipt'), messages: z.array(shortId).max(RECEIPTS_AT_ONCE) }),
  /** Carries another feature's item, so that the feature needs no channel of its own for friends to poll. */
  z.object({ type: z.literal('enclosure'), kind: z.string().max(32), content: bytesUpTo(LIMITS.bodyBytes) }),
])
export type Letter = z.infer<typeof letter>
export const LETTER = format('letter', 1, letter)
export const MESSAGE = format('message', 1, message)
