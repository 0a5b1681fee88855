/** What makes a post a poll. The post's text is the question. */
import { z } from 'zod'
import { bytes32, instant } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import { personId } from '../../identity/id.ts'

const server = z.object({ address: z.string().max(LIMITS.addressText), operator: personId.optional() })

export const poll = z.object({
  options: z.array(z.string().min(1).max(LIMITS.pollOptionText)).min(2).max(LIMITS.pollOptions),
  /** The options are the scores from 1 up. */
  rating: z.boolean(),
  /** The author's key, with which each voter derives their pseudonym. */
  agreement: bytes32,
  steward: bytes32,
  stages: z.array(z.array(server).max(LIMITS.tallyReplicas)).max(LIMITS.tallyStages),
  quorum: z.int().min(1).max(LIMITS.tallyRoll),
  ends: instant.optional(),
})
export type Poll = z.infer<typeof poll>
