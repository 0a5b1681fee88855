import './connect.css'
import { useState, type ReactNode } from 'react'
import { DialogForm } from '../kit/dialogs.tsx'
import { Avatar, Name } from '../kit/people.tsx'
import { Problem } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { HistoryTick } from './HistoryTick.tsx'
import { NeedsPublic } from './public.tsx'

export function Accept({ invite }: { invite: string }): ReactNode {
  const [history, setHistory] = useState<boolean>()
  const { data: from, error } = useKith(
    'invite.preview',
    { invite },
    { enabled: invite.trim() !== '', fresh: true },
  )
  const accept = async (): Promise<void> => {
    const { name, replicas } = await call('invite.accept', { invite, history })
    tell(
      replicas > 0
        ? t('You accepted the invite from {name}.', { name: isolate(name) })
        : t('{name} is out of reach for now. Kith sends your answer as soon as it can.', {
            name: isolate(name),
          }),
    )
  }
  return (
    <DialogForm action={t('Become friends')} submit={accept} ready={from !== undefined}>
      {error && <Problem error={error} />}
      {from && (
        <>
          <div className="inviter" role="status">
            <Avatar person={{ ...from, avatar: null }} />
            <div className="grow">
              <strong className="byline">
                <Name person={from} />
              </strong>
              <p className="hint">
                {t('They chose this name. Accept only if you trust where the invite came from.')}
              </p>
            </div>
          </div>
          <HistoryTick value={history} onChange={setHistory} />
          {from.wantsPublic && <NeedsPublic />}
        </>
      )}
    </DialogForm>
  )
}
