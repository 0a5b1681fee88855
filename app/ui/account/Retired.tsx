import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { confirm } from '../kit/dialogs.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { Stage } from '../welcome/Stage.tsx'
import { useGuard } from './guard.ts'
import { offerRescue } from './Rescue.tsx'

/** In place of Kith, on a device whose identity has been given up elsewhere, by its owner or by a thief. */
export default function Retired({ isDeleted }: { isDeleted: boolean }): ReactNode {
  const guarded = useGuard()
  const leave = (): Promise<void> => call('identity.leave', {}).then(() => location.reload())
  const offerLeaving = (): void =>
    isDeleted
      ? confirm(
          t('Erase this device’s copy?'),
          t('Everything of the account that is here is erased for good.'),
          t('Erase'),
          leave,
        )
      : confirm(
          t('Use your new identity here?'),
          t('What is here is set aside in Kith’s folder. You then restore with your new phrase.'),
          t('Continue'),
          leave,
        )
  return (
    <Stage
      title={isDeleted ? t('This account has been deleted') : t('This identity has been retired')}
      lead={t(
        'Someone who has your phrase did that on another device. If it was not you, rescue your account now.',
      )}
    >
      <div className="row stage-links">
        <Button onPress={offerLeaving}>{t('It was me')}</Button>
        <Button kind="primary" onPress={guarded(offerRescue)}>
          {t('Rescue my account')}
        </Button>
      </div>
    </Stage>
  )
}
