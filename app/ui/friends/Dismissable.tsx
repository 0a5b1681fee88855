import './friends.css'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'

/** News of a request that you made, which stays until you have seen enough of it. */
export function Dismissable({ text, dismiss }: { text: string; dismiss: () => Promise<unknown> }): ReactNode {
  return (
    <div className="dismissable">
      <Note>{text}</Note>
      <Button kind="quiet" className="small" onPress={() => act(dismiss())}>
        {t('Dismiss')}
      </Button>
    </div>
  )
}
