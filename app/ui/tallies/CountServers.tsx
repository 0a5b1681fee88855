import type { ReactNode } from 'react'
import type { CountView } from '../../../core/features/polls/views.ts'
import { helperName } from '../archives/HelperChoice.tsx'
import { t } from '../lib/i18n.ts'

export function CountServers({ count }: { count: CountView }): ReactNode {
  const names = { proxy: helperName(count.proxy), counter: helperName(count.counter) }
  return <p className="hint">{t('Proxy: {proxy}. Counter: {counter}. They must not collude.', names)}</p>
}
