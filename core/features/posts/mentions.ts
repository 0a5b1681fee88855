import { fold, IN_WORD } from '../../base/folding.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Post } from './post.ts'

const START = new RegExp(`(?<!${IN_WORD})[@＠](?=\\S)`, 'gv')
/** Where a name can end: not inside a word, and not before a mark of its last letter. */
const END = new RegExp(`(?<=.)(?!\\p{M})(?:(?<!${IN_WORD})|(?!${IN_WORD}))`, 'gv')
const EVERYONE = new RegExp(`(?<!${IN_WORD})[@＠]everyone(?!${IN_WORD})`, 'iv')

export const mentionsEveryone = (text: string): boolean => EVERYONE.test(text)

const exactly = (text: string): string => text.normalize().toLowerCase()

/**
 * Finds `@Full Name`, `@First` and `@id` in a text. The longest name wins, then the one with the same accents. One that
 * still fits two people names neither.
 */
export function findMentions(text: string, people: () => { id: string; name: string }[]): Post['mentions'] {
  const starts = [...text.matchAll(START)].slice(0, 4 * LIMITS.mentions)
  if (starts.length === 0) return []
  const forms = [...new Map(people().map((each) => [each.id, each])).values()].flatMap(({ id, name }) =>
    [...new Set([id, name, `"${name}"`, name.split(' ')[0] ?? name])].map((form) => ({ id, form })),
  )
  const byForm = Map.groupBy(forms, ({ form }) => fold(form))
  const found = new Map<string, string>()
  for (const { index } of starts) {
    // One character more than the longest mention shows whether its word goes on.
    const rest = text.slice(index + 1, index + LIMITS.name + 4)
    const typed = [...rest.matchAll(END)]
      .map((end) => rest.slice(0, end.index))
      .findLast((start) => start.length <= LIMITS.name + 2 && fold(start) !== '' && byForm.has(fold(start)))
    if (typed === undefined) continue
    const alike = byForm.get(fold(typed)) ?? []
    const [one, other] =
      alike.length === 1 ? alike : alike.filter(({ form }) => exactly(form) === exactly(typed))
    if (one && !other) found.set(text.charAt(index) + typed, one.id)
  }
  return [...found].slice(0, LIMITS.mentions).map(([mention, id]) => ({ id, text: mention }))
}
