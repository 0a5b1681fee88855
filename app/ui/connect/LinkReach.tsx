import type { ReactNode } from 'react'
import type { InviteReach } from '../../../core/network/views.ts'
import { Note } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import { useKith, useShellState } from '../lib/queries.ts'
import { NextStep } from './NextStep.tsx'

const REACH: Record<InviteReach['reach'], string> = {
  'any-time': t('It also works while you are away, as long as a device that you are connected to stays on.'),
  'while-open': t('Keep Kith open until it has been used.'),
  unproven: t(
    'This may not work from another home: nobody outside has reached this device, and its router may keep them out.',
  ),
  nearby: t('For now this works only on your own network, or for someone whose Kith already reaches yours.'),
}

/** Who can use an invite or a group's link. `renew` makes another, once more people could. */
export function LinkReach({ link, renew }: { link: InviteReach; renew: () => unknown }): ReactNode {
  const demo = useShellState().data?.demo
  const { data: view } = useKith('network.examine', {}, { enabled: !link.reachable, fresh: true })
  if (demo) return <Note caution>{t('This leads to the demo town, which real people cannot reach.')}</Note>
  return (
    <>
      <Note caution={!link.reachable}>
        {REACH[link.reach]} {link.needsPublic && t('They will be asked to use the public network too.')}
      </Note>
      {!link.reachable && view && view.next !== 'invite' && <NextStep view={view} onDone={renew} />}
    </>
  )
}
