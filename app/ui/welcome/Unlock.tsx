import { useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Field, Form } from '../kit/fields.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'
import { Restore } from './Restore.tsx'
import { Stage } from './Stage.tsx'

const LEADS = {
  passphrase: t('Everything on this device stays encrypted until you unlock it.'),
  keychain: t('Unlock your system’s keychain, then try again.'),
  none: t('They seem to be damaged. Your recovery phrase brings back your friends, circles and posts.'),
}

export default function Unlock(): ReactNode {
  const [passphrase, setPassphrase] = useState('')
  const [isRestoring, setRestoring] = useState(false)
  const protection = useKith('status', {}).data?.protection
  const hasPassphrase = protection === 'passphrase'
  const unlock = async (): Promise<void> => {
    await call('identity.unlock', hasPassphrase ? { passphrase } : {})
    await refresh('status')
  }
  if (isRestoring) return <Restore replacing onBack={() => setRestoring(false)} />
  return (
    <Stage
      title={protection === 'none' ? t('Kith cannot open its files') : t('Kith is locked')}
      lead={LEADS[protection ?? 'passphrase']}
    >
      <Form
        action={protection === 'none' ? t('Try again') : t('Unlock')}
        submit={unlock}
        ready={!hasPassphrase || passphrase !== ''}
      >
        {hasPassphrase && (
          <Field
            type="password"
            label={t('Passphrase')}
            value={passphrase}
            onChange={setPassphrase}
            autoFocus
          />
        )}
      </Form>
      <div className="row stage-links">
        <Button kind="quiet" onPress={() => setRestoring(true)}>
          {hasPassphrase ? t('I forgot my passphrase') : t('Use my recovery phrase')}
        </Button>
      </div>
    </Stage>
  )
}
