import { useMutation } from '@tanstack/react-query'
import { Download, Drama, Keyboard, KeyRound, Lock, Monitor, Moon, Sun } from 'lucide-react'
import type { ReactNode } from 'react'
import { PublicTick } from '../connect/public.tsx'
import { Button } from '../kit/Button.tsx'
import { Copyable } from '../kit/Copyable.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Segments, Tick } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { LanguagePicker } from '../kit/LanguagePicker.tsx'
import { Await, Note } from '../kit/states.tsx'
import { act, complain } from '../kit/toasts.tsx'
import { shortcutsWanted } from '../lib/commands.ts'
import { t } from '../lib/i18n.ts'
import { call, switchDemo } from '../lib/node.ts'
import { useKith, useShellState } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import { useStore } from '../lib/store.ts'
import { applyTheme, theme, type Theme } from '../lib/theme.ts'
import type { StatusView } from '../lib/types.ts'
import { Phrase } from '../welcome/Phrase.tsx'
import { askPassphrase } from './ask-passphrase.tsx'
import { ChangePassphrase } from './ChangePassphrase.tsx'
import { setShortcuts, shortcutsOn } from './preferences.ts'
import { saveKit } from './save-kit.ts'

const THEMES: { value: Theme; label: string; icon: ReactNode }[] = [
  { value: 'system', label: t('Automatic'), icon: <Monitor /> },
  { value: 'light', label: t('Light'), icon: <Sun /> },
  { value: 'dark', label: t('Dark'), icon: <Moon /> },
]

function Identity({ status: { id, protection } }: { status: StatusView }): ReactNode {
  const isDemo = useShellState().data?.demo === true
  const hasOne = protection === 'passphrase'
  const locking = hasOne ? t('Change passphrase') : t('Set a passphrase')
  const guarded = (reveal: () => void) => (): void => (hasOne ? askPassphrase(reveal) : reveal())
  return (
    <Section
      title={t('Your identity')}
      lead={t('Anyone with your id can follow your public posts. It opens nothing else.')}
    >
      <Copyable text={id ?? ''} label={t('Copy your id')} />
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
        {protection !== 'keychain' && (
          <Button icon={Lock} onPress={() => showDialog(locking, <ChangePassphrase hasOne={hasOne} />)}>
            {locking}
          </Button>
        )}
      </div>
    </Section>
  )
}

export default function SettingsScreen(): ReactNode {
  const demo = useShellState().data?.demo
  const hasChoice = useKith('network.public', {}).data?.available
  const allowsRequests = useKith('requests.allowed', {}).data ?? true
  const visit = useMutation({ mutationFn: () => switchDemo(true), onError: complain })
  return (
    <Page title={t('Settings')}>
      <Section title={t('Appearance')}>
        <Segments label={t('Theme')} options={THEMES} value={useStore(theme)} onChange={applyTheme} />
        <LanguagePicker />
      </Section>
      <Await query={useKith('status', {})}>{(status) => <Identity status={status} />}</Await>
      {hasChoice && (
        <Section title={t('Friends in other homes')}>
          <PublicTick />
        </Section>
      )}
      <Section title={t('Friend requests')}>
        <Tick
          label={t('Let people ask to be my friend')}
          hint={t(
            'Those who have met you in a thread, a chat or a group, and those whom a friend introduces. Invites work either way.',
          )}
          isSelected={allowsRequests}
          onChange={(allowed) => act(call('requests.allow', { allowed }))}
        />
      </Section>
      <Section title={t('Your posts')}>
        <p>
          <a href={href('moving')}>{t('Import from another network, or export everything')}</a>
        </p>
      </Section>
      <Section title={t('Getting around')}>
        <Tick
          label={t('Use one-key shortcuts')}
          isSelected={useStore(shortcutsOn)}
          onChange={(on) => act(setShortcuts(on))}
        />
        <div className="row">
          <Button icon={Keyboard} onPress={() => shortcutsWanted.set(true)}>
            {t('Keyboard shortcuts')}
          </Button>
          {!demo && (
            <Button icon={Drama} isPending={visit.isPending} onPress={() => visit.mutate()}>
              {t('Visit the demo town')}
            </Button>
          )}
        </div>
      </Section>
    </Page>
  )
}
