import { z } from 'zod'
import { format, instant } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import { personId } from '../../identity/id.ts'
import { attachments } from '../../spaces/attachment.ts'
import { poll } from './poll.ts'

const post = z.object({
  time: instant,
  text: z.string().max(LIMITS.postText),
  warning: z.string().max(LIMITS.warningText).optional(),
  attachments,
  /** It was written elsewhere long ago, so readers see it on the profile and not in their feed. */
  imported: z.literal(true).optional(),
  poll: poll.optional(),
  mentions: z
    .array(
      z.object({
        id: personId,
        text: z
          .string()
          .min(2)
          .max(LIMITS.name + 3),
      }),
    )
    .max(LIMITS.mentions),
})
export type Post = z.infer<typeof post>
export const POST = format('post', 1, post)
export const POST_KIND = 'post'
