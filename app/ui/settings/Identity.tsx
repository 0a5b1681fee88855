import { Download, KeyRound, Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Copyable } from '../kit/Copyable.tsx'
import { Details } from '../kit/Details.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Section } from '../kit/Page.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { useShellState } from '../lib/queries.ts'
import type { StatusView } from '../lib/types.ts'
import { Phrase } from '../welcome/Phrase.tsx'
import { askPassphrase } from './ask-passphrase.tsx'
import { ChangePassphrase } from './ChangePassphrase.tsx'
import { saveKit } from './save-kit.ts'

export function Identity({ status: { id, protection } }: { status: StatusView }): ReactNode {
  const isDemo = useShellState().data?.demo === true
  const hasOne = protection === 'passphrase'
  const locking = hasOne ? t('Change passphrase') : t('Set a passphrase')
  const guarded = (reveal: () => void) => (): void => (hasOne ? askPassphrase(reveal) : reveal())
  return (
    <Section title={t('Your identity')}>
      {protection === 'keychain' && (
        <Note icon={KeyRound}>{t('Your system’s keychain protects what Kith keeps on this device.')}</Note>
      )}
      {hasOne && <Note icon={KeyRound}>{t('Your passphrase protects what Kith keeps on this device.')}</Note>}
      {protection === 'none' && (
        <Note caution>
          {t('No passphrase protects this device’s copy. Anyone who can open your files can read it.')}
        </Note>
      )}
      <div className="row">
        <Button icon={KeyRound} onPress={guarded(() => showDialog(t('Your recovery phrase'), <Phrase />))}>
          {t('Show my recovery phrase')}
        </Button>
        <Button icon={Download} onPress={guarded(() => act(saveKit(isDemo)))}>
          {t('Save a recovery kit')}
        </Button>
        <Button icon={Lock} onPress={() => showDialog(locking, <ChangePassphrase hasOne={hasOne} />)}>
          {locking}
        </Button>
      </div>
      <Details summary={t('Your Kith id')}>
        <p className="hint">
          {t('Anyone with your id can follow your public posts. It opens nothing else.')}
        </p>
        <Copyable text={id ?? ''} label={t('Copy your id')} />
      </Details>
    </Section>
  )
}
