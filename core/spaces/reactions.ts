import { z } from 'zod'
import { KithError } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { quoted } from '../base/text.ts'
import type { PersonId } from '../identity/id.ts'
import type { People } from '../people/people.ts'
import type { ReactionView } from './views.ts'

const ONE_EMOJI = /^\p{RGI_Emoji}$|^\p{Extended_Pictographic}$/v
const isEmoji = (text: string): boolean => text.length <= LIMITS.reactionText && ONE_EMOJI.test(text)

/** `null` takes a reaction back. */
export const emoji = z.string().refine(isEmoji).nullable()

export function checkEmoji(given: string | null): void {
  if (given !== null && !isEmoji(given))
    throw new KithError('usage', `${quoted(given)} is not one emoji. Try 👍 or ❤️.`)
}

export interface Reaction {
  author: PersonId
  name: string | null
  emoji: string
}

/** The most given first, and none from someone who is blocked. */
export function viewReactions(people: People, all: Reaction[]): ReactionView[] {
  const shown = all.filter(({ author }) => !people.contact(author).blocked)
  return [...Map.groupBy(shown, (each) => each.emoji)]
    .map(([emoji, alike]) => {
      const who = alike.map(({ author, name }) => people.view(author, name ?? undefined))
      return { emoji, count: who.length, mine: who.some(({ relation }) => relation === 'me'), people: who }
    })
    .sort((a, b) => b.count - a.count || (a.emoji < b.emoji ? -1 : 1))
}
