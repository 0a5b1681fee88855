import { intl, isolate, t } from './i18n.ts'

const MOST_NAMES = 5

/** "Ada, Bo and 3 more". */
export function names(people: { name: string }[], most = MOST_NAMES): string {
  const more = people.length - most
  const first = people.slice(0, most).map(({ name }) => isolate(name))
  return intl.formatList(more > 0 ? [...first, t('{count} more', { count: more })] : first)
}
