import { complain } from '../kit/toasts.tsx'
import { intl, isolate, t } from './i18n.ts'

const MOST_NAMES = 5

/** "Ada, Bo and 3 more". */
export function names(people: { name: string }[], most = MOST_NAMES): string {
  const more = people.length - most
  const first = people.slice(0, most).map(({ name }) => isolate(name))
  return intl.formatList(more > 0 ? [...first, t('{count} more', { count: more })] : first)
}

/** Says so when something that has just been sent is too new for the Kith of some of its readers. */
export function warnOfOutdated({ outdated }: { outdated: { name: string }[] }): void {
  if (outdated.length > 0)
    complain(
      t('The Kith of {names} is too old to show this. Ask them to update it.', { names: names(outdated) }),
    )
}
