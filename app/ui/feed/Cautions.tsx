import type { ReactNode } from 'react'
import { Note, Problem } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call, messageOf } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import { FINDINGS } from '../network/findings.ts'

/** What makes the feed wrong or incomplete, said above it. */
export function Cautions(): ReactNode {
  const status = useKith('status', {}).data
  if (!status) return null
  return (
    <>
      {status.clockErrorMs !== 0 && <Note caution>{FINDINGS.clock}</Note>}
      {status.outOfRoom && status.peers > 0 && (
        <Note caution>
          {t('The devices in reach have no room for some of what you sent.')}{' '}
          <a href={href('storage')}>{t('See what is waiting')}</a>
        </Note>
      )}
      {status.failing.map(({ title, error }, index) => (
        <Problem
          key={index}
          error={
            new Error(
              t('{title} keeps failing. {error}', { title: messageOf(title), error: messageOf(error) }),
            )
          }
          retry={() => act(call('jobs.retry', {}))}
        />
      ))}
      {status.needsNewer > 0 && (
        <Note>
          {t(
            '{count, plural, one {Something that you were sent needs} other {# things that you were sent need}} a newer Kith. Nothing is lost: update Kith to see it all.',
            { count: status.needsNewer },
          )}
        </Note>
      )}
    </>
  )
}
