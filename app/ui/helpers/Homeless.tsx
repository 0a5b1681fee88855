import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'

/** For the owner of an archive or a directory that has lost a helper, and has not been able to move yet. */
export function Homeless({ onMove }: { onMove: () => void }): ReactNode {
  return (
    <>
      <Note caution>
        {t(
          'A computer that kept it has stopped, or has been off for days. Kith moves it as soon as others are free, but to people who can use it too only if you have agreed.',
        )}
      </Note>
      <div className="row">
        <Button className="small" onPress={onMove}>
          {t('Move it now')}
        </Button>
      </div>
    </>
  )
}
