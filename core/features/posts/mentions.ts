import { LIMITS } from '../../base/limits.ts'
import type { Post } from './post.ts'

export const mentionsEveryone = (text: string): boolean =>
  /(?<![\p{L}\p{N}])@everyone(?![\p{L}\p{N}])/iu.test(text)

/** Finds `@Full Name`, `@First` and `@id` in a text. The longest name wins, and one that fits two people names neither. */
export function findMentions(text: string, people: () => { id: string; name: string }[]): Post['mentions'] {
  const starts = [...text.matchAll(/(?<![\p{L}\p{N}])@(?=\S)/gu)].slice(0, 4 * LIMITS.mentions)
  if (starts.length === 0) return []
  const names = [...new Map(people().map((each) => [each.id, each])).values()].flatMap(({ id, name }) =>
    [...new Set([id, name, `"${name}"`, name.split(' ')[0] ?? name])].map((form) => ({
      id,
      form: form.toLowerCase(),
    })),
  )
  const found = new Map<string, string>()
  for (const { index } of starts) {
    const rest = text.slice(index + 1, index + LIMITS.name + 4)
    const lower = rest.toLowerCase()
    const [best, next] = names
      .filter(({ form }) => lower.startsWith(form) && !/^[\p{L}\p{N}]/u.test(lower.slice(form.length)))
      .sort((a, b) => b.form.length - a.form.length)
    if (best && best.form.length !== next?.form.length)
      found.set(`@${rest.slice(0, best.form.length)}`, best.id)
  }
  return [...found]
    .filter(([mention]) => mention.length >= 2 && mention.length <= LIMITS.name + 3)
    .slice(0, LIMITS.mentions)
    .map(([mention, id]) => ({ id, text: mention }))
}
