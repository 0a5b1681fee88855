import type { ReactNode } from 'react'
import type { NetworkView } from '../../../core/network/views.ts'
import { Button } from '../kit/Button.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { showInvite } from './dialogs.tsx'
import { showForward } from './Forward.tsx'
import { choosePublic, WHAT_IT_SEES } from './public.tsx'

function Step({ why, action, onPress }: { why?: string; action: string; onPress: () => void }): ReactNode {
  return (
    <>
      <div className="row">
        <Button kind="primary" onPress={onPress}>
          {action}
        </Button>
      </div>
      {why && <p className="hint">{why}</p>}
    </>
  )
}

/** The one thing that would help most. Connecting has its own form on the Network page. */
export function NextStep({
  view: { next, forwarding },
  onDone,
}: {
  view: NetworkView
  onDone?: () => unknown
}): ReactNode {
  if (next === 'public') {
    const allow = (): void => act(choosePublic(true).then(onDone))
    return <Step action={t('Use the public network')} why={WHAT_IT_SEES} onPress={allow} />
  }
  if (next === 'forward' && forwarding)
    return <Step action={t('Forward a port')} onPress={() => showForward(forwarding)} />
  return next === 'invite' && <Step action={t('Invite a friend')} onPress={showInvite} />
}
