import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { LoginState } from '../../bridge.ts'
import { Button } from '../kit/Button.tsx'
import { Tick } from '../kit/fields.tsx'
import { Section } from '../kit/Page.tsx'
import { Note } from '../kit/states.tsx'
import { act, tell } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call, withShell } from '../lib/node.ts'
import { queries, refresh, useKith, useShellState } from '../lib/queries.ts'

const QUERY = ['shell', 'login']
/** Saved once the person has chosen, so that Home asks only once on each device. */
const ANSWERED = 'login-answered'

/** The system's own settings can change it too, so it is read again on every visit. */
function useLoginState(): LoginState {
  const queryFn = (): Promise<LoginState> => withShell((shell) => shell.startAtLogin())
  const state = useQuery({ queryKey: QUERY, queryFn, staleTime: 0 }).data
  return useShellState().data?.demo === false ? (state ?? 'unavailable') : 'unavailable'
}

const askToApprove = (): string => t('To finish, allow Kith under Login Items in your Mac’s System Settings.')

async function choose(on: boolean): Promise<LoginState> {
  const state = await withShell((shell) => shell.startAtLogin(on))
  queries.setQueryData(QUERY, state)
  if (on && state === 'off') throw new Error(t('Your system did not let Kith start at login.'))
  await call('local.set', { key: ANSWERED, value: 'yes' })
  await refresh('local.get')
  return state
}

export function StartAtLogin(): ReactNode {
  const state = useLoginState()
  if (state === 'unavailable') return null
  return (
    <Section title={t('Staying in touch')}>
      <Tick
        label={t('Start Kith when I log in')}
        hint={t('It waits in the tray. If it needs your passphrase, it opens its window to ask.')}
        isSelected={state !== 'off'}
        onChange={(on) => act(choose(on))}
      />
      {state === 'needs-approval' && <Note caution>{askToApprove()}</Note>}
    </Section>
  )
}

export function StartAtLoginOffer(): ReactNode {
  const state = useLoginState()
  const answered = useKith('local.get', { key: ANSWERED }).data
  if (state !== 'off' || answered !== null) return null
  const accept = async (): Promise<void> =>
    tell((await choose(true)) === 'on' ? t('Kith will start when you log in.') : askToApprove())
  return (
    <Section
      title={t('Start Kith when you log in?')}
      lead={t('Posts and messages come and go only while Kith runs. It can wait in the tray.')}
    >
      <div className="row">
        <Button onPress={() => act(accept())}>{t('Start at login')}</Button>
        <Button kind="quiet" onPress={() => act(choose(false))}>
          {t('I will start it myself')}
        </Button>
      </div>
    </Section>
  )
}
