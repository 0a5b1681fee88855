import './tallies.css'
import type { ReactNode } from 'react'
import type { HelperView } from '../../../core/features/helpers/views.ts'
import { helperName } from '../helpers/names.ts'
import { intl, t } from '../lib/i18n.ts'

interface Props {
  proxies: HelperView[]
  mixers?: HelperView[]
  counters: HelperView[]
}

/** Who counts a poll, trends or reports, one click away. */
export function CountServers({ proxies, mixers = [], counters }: Props): ReactNode {
  const [proxy = '', mixer = '', counter = ''] = [proxies, mixers, counters].map((stage) =>
    intl.formatList(stage.map(helperName)),
  )
  return (
    <details className="tally-more hint">
      <summary>{t('How it stays secret')}</summary>
      <div className="stack">
        <p>
          {t(
            '{proxy} is the proxy. It checks that each person takes part once, and cannot read what they say.',
            {
              proxy,
            },
          )}
        </p>
        {mixers.length > 0 && <p>{t('{mixer} then shuffles it all again.', { mixer })}</p>}
        <p>
          {t('{counter} is the counter. It adds everything up, and cannot tell who said what.', { counter })}
        </p>
        <p>{t('Only by working together could they learn more.')}</p>
      </div>
    </details>
  )
}
