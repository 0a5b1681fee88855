import './friends.css'
import type { ReactNode } from 'react'
import { Details } from '../kit/Details.tsx'
import { t } from '../lib/i18n.ts'

/** Whoever asks has chosen their own name, so only the id tells two of one name apart. */
export function AskerId({ id }: { id: string }): ReactNode {
  return (
    <div className="asker-id">
      <Details summary={t('Check who this is')}>
        <p>{t('Ask the person you expect for their Kith id, and compare it with this one.')}</p>
        <code className="code">{id}</code>
      </Details>
    </div>
  )
}
