import type { ReactNode } from 'react'
import { DialogForm } from '../kit/dialogs.tsx'
import { Await, Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { CountServers } from './CountServers.tsx'

export function ReportPost({ post, group }: { post: string; group: string }): ReactNode {
  const send = (): Promise<void> => Promise.resolve(act(call('reports.send', { post }), t('Reported.')))
  return (
    <Await query={useKith('counts.get', { group })}>
      {({ reports }) =>
        reports ? (
          <DialogForm danger action={t('Report')} submit={send}>
            <p className="muted">
              {t(
                'The administrator learns of it only if {threshold} different members report it, and is not told who did.',
                { threshold: reports.threshold },
              )}
            </p>
            <CountServers proxies={[reports.proxy]} counters={[reports.counter]} />
          </DialogForm>
        ) : (
          <Note>{t('This group does not take reports. Its administrator can switch them on.')}</Note>
        )
      }
    </Await>
  )
}
