/** The choice about the public network, in the same words wherever it is offered. */
import type { ReactNode } from 'react'
import { Tick } from '../kit/fields.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'

export const WHAT_IT_SEES = t(
  'Its computers, which strangers run, see your internet address and those of the friends you connect to. They never see names, posts or messages.',
)

export async function choosePublic(on: boolean): Promise<void> {
  await call('network.public', { on })
  await Promise.all([refresh('network.public'), refresh('network.examine')])
}

/** Shows nothing where there is no such choice, as in the demo town. */
export function PublicTick(): ReactNode {
  const { data } = useKith('network.public', {})
  if (!data?.available) return null
  return (
    <Tick
      label={t('Use the public network to find friends')}
      hint={WHAT_IT_SEES}
      isSelected={data.public}
      onChange={(on) => act(choosePublic(on))}
    />
  )
}

/** For someone who is using a link whose maker is reached through the public network. */
export function NeedsPublic(): ReactNode {
  const isOn = useKith('network.public', {}).data?.public
  return (
    <>
      {!isOn && <Note caution>{t('They may be out of reach unless you use the public network too.')}</Note>}
      <PublicTick />
    </>
  )
}
