import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Segments } from '../kit/fields.tsx'
import { Section } from '../kit/Page.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'
import { ChangePassphrase } from '../settings/ChangePassphrase.tsx'
import { IDLE_MINUTES, lock } from './lock.ts'

const DELAYS = [
  { value: '0', label: t('Never') },
  ...[5, 15, 60].map((minutes) => ({
    value: String(minutes),
    label: intl.formatNumber(minutes, { style: 'unit', unit: 'minute' }),
  })),
]

export function Locking(): ReactNode {
  const protection = useKith('status', {}).data?.protection
  const delay = useKith('local.get', { key: IDLE_MINUTES }).data ?? '0'
  const choose = (value: string): void =>
    act(call('local.set', { key: IDLE_MINUTES, value }).then(() => refresh('local.get')))
  const label = t('Lock when I have not used Kith for')
  return (
    <Section
      title={t('Locking')}
      lead={t('A locked Kith shows nothing without your passphrase. It also fetches no news.')}
    >
      {protection === 'keychain' && (
        <Note>{t('Your system’s keychain opens Kith on this device. A passphrase takes its place.')}</Note>
      )}
      {(protection === 'none' || protection === 'keychain') && (
        <div className="row">
          <Button
            icon={Lock}
            onPress={() => showDialog(t('Set a passphrase'), <ChangePassphrase hasOne={false} />)}
          >
            {t('Set a passphrase')}
          </Button>
        </div>
      )}
      {protection === 'passphrase' && (
        <>
          <p>{label}</p>
          <Segments label={label} options={DELAYS} value={delay} onChange={choose} />
          <div className="row">
            <Button icon={Lock} onPress={() => act(lock())}>
              {t('Lock now')}
            </Button>
          </div>
        </>
      )}
    </Section>
  )
}
