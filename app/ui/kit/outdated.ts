import { t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import { complain } from './toasts.tsx'

/** Says so when something that has just been sent is too new for the Kith of some of its readers. */
export function warnOfOutdated({ outdated = [] }: { outdated?: { name: string }[] }): void {
  if (outdated.length > 0)
    complain(
      t('The Kith of {names} is too old to show this. Ask them to update it.', { names: names(outdated) }),
    )
}
