/** What people say in a post's thread: signed notes in a channel that only the post's readers can derive. */
import { z } from 'zod'
import { fromHex } from '../../base/bytes.ts'
import { count, format, instant, shortId } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { personName } from '../../identity/self.ts'
import { attachments } from '../../spaces/attachment.ts'
import { emoji } from '../../spaces/reactions.ts'
import { mentions } from '../posts/post.ts'

const ids = z.array(shortId).max(LIMITS.moderatedComments)
const words = {
  text: z.string().max(LIMITS.commentText),
  mentions: mentions.optional(),
  everyone: z.literal(true).optional(),
}

/** `turn` orders remarks. It is later than every one that its writer had seen, whatever their clock says. */
const remark = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('comment'),
    turn: count,
    time: instant,
    name: personName,
    ...words,
    parent: shortId.optional(),
    attachments: attachments.optional(),
  }),
  z.object({
    type: z.literal('reaction'),
    turn: count,
    name: personName,
    comment: shortId.optional(),
    emoji,
  }),
  /** Counts only from the comment's writer. With no text it deletes the comment, for good. */
  z.object({
    type: z.literal('amendment'),
    turn: count,
    comment: shortId,
    ...words,
    text: words.text.optional(),
  }),
  /** To an event or an open poll. Each choice is the number of an option, and each person's latest answer counts. */
  z.object({
    type: z.literal('answer'),
    turn: count,
    name: personName,
    choices: z.array(count.max(LIMITS.pollOptions - 1)).max(LIMITS.pollOptions),
  }),
  /**
   * Counts only from the post's author. A closed thread lists the comments that it keeps, as times can be
   * faked. `hidden` names comments and reactions, of which 0.1.0 hides only the comments. `farewell` marks the last note
   * of a channel that a ruling has replaced. It reads as a close to whoever does not get that ruling.
   */
  z.object({
    type: z.literal('moderation'),
    turn: count,
    hidden: ids,
    kept: ids.optional(),
    farewell: z.literal(true).optional(),
  }),
])
export type Remark = z.infer<typeof remark>
export type RemarkOf<T extends Remark['type']> = Extract<Remark, { type: T }>
export const REMARK = format('remark', 1, remark)

/** The id names the author, so a reader who posts under the same seed gets another thread. */
export function threadChannel({ id, seed }: { id: string; seed: Uint8Array }): Uint8Array {
  return derive(seed, 'thread-channel', fromHex(id))
}
