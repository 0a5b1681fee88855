import type { HelperView } from '../../../core/features/helpers/views.ts'
import { isolate, t } from '../lib/i18n.ts'

/** For everyday sentences. Only a helper's own friends are told whose it is. */
export function computerOf({ operator }: HelperView): string {
  if (!operator) return t('another computer')
  return operator.relation === 'me'
    ? t('your computer')
    : t('{name}’s computer', { name: isolate(operator.name) })
}

/** For technical details, where two devices of one person must be told apart. */
export function helperName({ address, operator }: HelperView): string {
  const short = address.slice(-6)
  return operator
    ? t('{name}’s device …{short}', { name: isolate(operator.name), short })
    : t('Someone’s device …{short}', { short })
}
