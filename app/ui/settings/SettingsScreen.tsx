import { useMutation } from '@tanstack/react-query'
import {
  ArrowRightLeft,
  CircleHelp,
  ShieldCheck,
  Drama,
  HardDrive,
  Keyboard,
  Monitor,
  Moon,
  Radio,
  Sun,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { PublicTick } from '../connect/public.tsx'
import { Button } from '../kit/Button.tsx'
import { Segments, Tick } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { LanguagePicker } from '../kit/LanguagePicker.tsx'
import { Await } from '../kit/states.tsx'
import { act, complain } from '../kit/toasts.tsx'
import { shortcutsWanted } from '../lib/commands.ts'
import { t } from '../lib/i18n.ts'
import { call, switchDemo } from '../lib/node.ts'
import { useKith, useShellState } from '../lib/queries.ts'
import { useStore } from '../lib/store.ts'
import { applyTheme, theme, type Theme } from '../lib/theme.ts'
import { StartAtLogin } from '../login/StartAtLogin.tsx'
import { Identity } from './Identity.tsx'
import { setShortcuts, shortcutsOn } from './preferences.ts'
import { SubPage } from './SubPage.tsx'

const THEMES: { value: Theme; label: string; icon: ReactNode }[] = [
  { value: 'system', label: t('Automatic'), icon: <Monitor /> },
  { value: 'light', label: t('Light'), icon: <Sun /> },
  { value: 'dark', label: t('Dark'), icon: <Moon /> },
]

function Appearance(): ReactNode {
  return (
    <Section title={t('Appearance')}>
      <Segments label={t('Theme')} options={THEMES} value={useStore(theme)} onChange={applyTheme} />
      <LanguagePicker />
    </Section>
  )
}

function OtherHomes(): ReactNode {
  if (!useKith('network.public', {}).data?.available) return null
  return (
    <Section title={t('Friends in other homes')}>
      <PublicTick />
    </Section>
  )
}

function FriendRequests(): ReactNode {
  const allowsRequests = useKith('requests.allowed', {}).data ?? true
  return (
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
  )
}

function GettingAround(): ReactNode {
  const demo = useShellState().data?.demo
  const visit = useMutation({ mutationFn: () => switchDemo(true), onError: complain })
  return (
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
  )
}

export default function SettingsScreen(): ReactNode {
  return (
    <Page title={t('Settings')}>
      <Appearance />
      <Await query={useKith('status', {})}>{(status) => <Identity status={status} />}</Await>
      <nav className="card sub-pages" aria-label={t('More settings')}>
        <SubPage
          path="account"
          icon={ShieldCheck}
          title={t('Devices and safety')}
          detail={t('Locking, a stolen device, and deleting your account.')}
        />
        <SubPage
          path="network"
          icon={Radio}
          title={t('Network')}
          detail={t('How friends reach you, and what helps when they cannot.')}
        />
        <SubPage
          path="storage"
          icon={HardDrive}
          title={t('Storage')}
          detail={t('Where your posts are kept, and the room that you give to others.')}
        />
        <SubPage
          path="moving"
          icon={ArrowRightLeft}
          title={t('Move in or out')}
          detail={t('Import from another network, or export everything.')}
        />
        <SubPage
          path="help"
          icon={CircleHelp}
          title={t('Help')}
          detail={t('The manual, and a diagnostic report for when something is wrong.')}
        />
      </nav>
      <StartAtLogin />
      <OtherHomes />
      <FriendRequests />
      <GettingAround />
    </Page>
  )
}
