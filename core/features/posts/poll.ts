/** What makes a post a secret poll. The post's text is the question. */
import { z } from 'zod'
import { bytes32, instant, shortId } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { checkLength, nameKey, quoted } from '../../base/text.ts'
import { personId } from '../../identity/id.ts'

const server = z.object({
  address: z.string().max(LIMITS.addressText),
  operator: personId.optional(),
  inbox: bytes32.optional(),
})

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
  /** The author's earlier poll that this one asks again. */
  replaces: shortId.optional(),
})
export type Poll = z.infer<typeof poll>

export function checkOptions(options: string[]): string[] {
  if (options.length < 2 || options.length > LIMITS.pollOptions)
    throw new KithError(
      'usage',
      `A poll has from 2 to ${LIMITS.pollOptions} options, and this has ${options.length}.`,
    )
  return options.map((option, index) => {
    if (option.trim() === '')
      throw new KithError('usage', `Option ${index + 1} is empty. Write something in it.`)
    if (options.findIndex((other) => nameKey(other) === nameKey(option)) < index)
      throw new KithError('usage', `The option ${quoted(option)} is there twice. Remove one.`)
    return checkLength(option.toWellFormed(), LIMITS.pollOptionText, 'An option')
  })
}

export function findOption(options: string[], given: string): number {
  const found = options.findIndex((each) => nameKey(each) === nameKey(given))
  if (found >= 0) return found
  const all = options.map(quoted).join(', ')
  throw new KithError('not-found', `That poll has no option ${quoted(given)}. Choose one of ${all}.`)
}
