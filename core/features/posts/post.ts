import { z } from 'zod'
import { equal } from '../../base/bytes.ts'
import { bytes32, bytesOf, count, format, instant, shortId } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import { personId } from '../../identity/id.ts'
import { attachment, attachments } from '../../spaces/attachment.ts'
import { poll } from './poll.ts'

/** `text` is the exact piece of the writing that names the person. */
export const mentions = z
  .array(
    z.object({
      id: personId,
      text: z
        .string()
        .min(2)
        .max(LIMITS.name + 3),
    }),
  )
  .max(LIMITS.mentions)

/** What makes a post an event. The post's text is the title. `changed` is when its time, place or fate last was. */
const event = z.object({
  at: instant,
  place: z.string().max(LIMITS.eventPlace),
  details: z.string().max(LIMITS.commentText),
  cancelled: z.literal(true).optional(),
  changed: instant.optional(),
})

/** What makes a post an open poll. Once it is closed, `counted` names the answers that count, as times can be faked. */
const openPoll = z.object({
  options: poll.shape.options,
  several: z.boolean(),
  counted: z.array(shortId).max(LIMITS.moderatedComments).optional(),
})

const sent = z.object({
  time: instant,
  text: z.string().max(LIMITS.postText),
  warning: z.string().max(LIMITS.warningText).optional(),
  attachments,
  /** The attachments beyond those that 0.1.0 takes. */
  more: z
    .array(attachment)
    .max(LIMITS.postAttachments - LIMITS.attachments)
    .optional(),
  /** It is an album, whose name is its text, or with `of` it adds to one. */
  album: z.object({ of: shortId.optional() }).optional(),
  /** It was written elsewhere long ago, so readers see it on the profile and not in their feed. */
  imported: z.literal(true).optional(),
  /** Of an imported post: a mark for each file that has been brought in, so that a later import adds only the others. */
  brought: z
    .array(bytesOf(8))
    .max(2 * LIMITS.postAttachments)
    .optional(),
  /** Its text is an import's and not an edit's. An import whose source has a lower version leaves it alone. */
  sourceVersion: count.positive().optional(),
  poll: poll.optional(),
  event: event.optional(),
  openPoll: openPoll.optional(),
  /** What it was under its author's earlier identities. Its comments may have been signed for any of those. */
  formerly: z
    .array(z.object({ author: personId, seed: bytes32 }))
    .max(LIMITS.earlierIdentities)
    .optional(),
  mentions,
  /** It mentions everyone in its group. */
  everyone: z.literal(true).optional(),
})
const post = sent.transform(({ more = [], ...rest }) => ({
  ...rest,
  attachments: [...rest.attachments, ...more],
}))
export type Post = z.infer<typeof post>
export const POST = format('post', 1, post, ({ attachments: all, ...rest }) => ({
  ...rest,
  attachments: all.slice(0, LIMITS.attachments),
  more: all.length > LIMITS.attachments ? all.slice(LIMITS.attachments) : undefined,
}))
export const POST_KIND = 'post'

/** An author's other device that runs 0.1.0 drops from an edit all that it does not know of a post's files. */
export function withEarlierFiles(content: Uint8Array, earlier: Uint8Array): Uint8Array {
  const [now, { attachments: all, album, brought }] = [POST.decode(content), POST.decode(earlier)]
  const known = all.slice(0, LIMITS.attachments)
  const isSame =
    known.length === now.attachments.length &&
    known.every(({ blob }, at) => equal(blob.root, now.attachments[at]?.blob.root ?? blob.key))
  return isSame && !now.album && !now.brought && (all.length > 0 || album)
    ? POST.revise(content, { ...now, attachments: all, album, brought })
    : content
}
