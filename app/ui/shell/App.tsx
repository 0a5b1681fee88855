import { Activity, lazy, Suspense, type ReactNode } from 'react'
import { useIdleLock } from '../account/lock.ts'
import { Dialogs } from '../kit/dialogs.tsx'
import { Boundary, Loading, Problem } from '../kit/states.tsx'
import { Toasts } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { useKith, useShellState } from '../lib/queries.ts'
import { useStore } from '../lib/store.ts'
import { PHRASE_OWED, restoring } from '../welcome/progress.ts'
import { Frame } from './Frame.tsx'
import { useDrawn } from './head-start.ts'

const Welcome = lazy(() => import('../welcome/Welcome.tsx'))
const Unlock = lazy(() => import('../welcome/Unlock.tsx'))
const KeepPhrase = lazy(() => import('../welcome/KeepPhrase.tsx'))
const AskPublic = lazy(() => import('../welcome/AskPublic.tsx'))
const Retired = lazy(() => import('../account/Retired.tsx'))

const frame = <Frame />

/** The frame is rendered unseen while the node starts, so that little is left to do when it answers. */
function Opening({ isOver }: { isOver: boolean }): ReactNode {
  return (
    <>
      {!isOver && <Loading label={t('Opening Kith…')} />}
      <Activity mode={isOver ? 'visible' : 'hidden'}>{frame}</Activity>
    </>
  )
}

/** Decides between the first run, unlocking and Kith itself. */
function Gate(): ReactNode {
  const shell = useShellState()
  const status = useKith('status', {})
  const state = status.data?.state
  const owed = useKith('local.get', { key: PHRASE_OWED }, { enabled: state === 'open' })
  const choice = useKith('network.public', {})
  const shown = useStore(restoring) ?? state
  const isOpening = !shell.data || owed.isPending || choice.isPending
  useIdleLock(state === 'open' && status.data?.protection === 'passphrase')
  useDrawn(!isOpening || shown === 'empty' || shown === 'locked')

  const failed = [shell, status, owed, choice].find((query) => query.isLoadingError)
  if (failed) return <Problem error={failed.error} retry={() => location.reload()} />
  if (shown === 'empty') return <Welcome />
  if (shown === 'locked') return <Unlock />
  if (status.data?.retired && owed.data === null)
    return <Retired isDeleted={status.data.retired === 'deleted'} />
  if (isOpening) return <Opening isOver={false} />
  if (owed.data !== null) return <KeepPhrase />
  return choice.data?.undecided ? <AskPublic /> : <Opening isOver />
}

export function App(): ReactNode {
  return (
    <>
      <Boundary>
        <Suspense fallback={<Loading />}>
          <Gate />
        </Suspense>
      </Boundary>
      <Dialogs />
      <Toasts />
    </>
  )
}
