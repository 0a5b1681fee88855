import './connect.css'
import { useMutation, useQuery } from '@tanstack/react-query'
import { Copy } from 'lucide-react'
import encodeQR from 'qr'
import { useMemo, useRef, useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Await, Note, Problem } from '../kit/states.tsx'
import { copy } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { HistoryTick } from './HistoryTick.tsx'
import { LinkReach } from './LinkReach.tsx'

function QrCode({ text }: { text: string }): ReactNode {
  const rows = useMemo(() => encodeQR(text, 'raw', { ecc: 'low', border: 3 }), [text])
  const path = rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ''))).join('')
  return (
    <svg
      className="qr"
      viewBox={`0 0 ${rows.length} ${rows.length}`}
      role="img"
      aria-label={t('The invite as a QR code')}
    >
      <path d={path} shapeRendering="crispEdges" />
    </svg>
  )
}

export default function Invite(): ReactNode {
  const [history, setHistory] = useState<boolean>()
  // Any invite that this dialog has shown may have been copied or scanned, so the tick applies to them all.
  const shown = useRef<string[]>([])
  const invite = useQuery({
    queryKey: ['invite.create'],
    gcTime: 0,
    queryFn: async () => {
      const made = await call('invite.create', { history })
      shown.current.push(made.id)
      return made
    },
  })
  const change = useMutation({
    mutationFn: async (next: boolean | undefined) => {
      const results = await Promise.all(
        shown.current.map((id) => call('invite.update', { invite: id, history: next })),
      )
      return results.some(({ used }) => used)
    },
    onMutate: (next) => {
      setHistory(next)
      return history
    },
    onError: (_error, _next, before) => setHistory(before),
  })
  return (
    <Await query={invite}>
      {({ invite: link, expires, ...reach }) => (
        <>
          <p className="muted">
            {t('Send this link to one person, in any way you trust, or let them scan it.')}
          </p>
          <LinkReach link={reach} renew={invite.refetch} />
          <QrCode text={link} />
          <div className="invite-line">
            <input
              className="input"
              readOnly
              dir="ltr"
              aria-label={t('Invite link')}
              value={invite.isFetching ? '' : link}
              onFocus={({ target }) => target.select()}
            />
            <Button kind="primary" icon={Copy} isDisabled={invite.isFetching} onPress={() => copy(link)}>
              {t('Copy')}
            </Button>
          </div>
          <HistoryTick value={history} onChange={change.mutate} isDisabled={invite.isFetching} />
          {change.error && <Problem error={change.error} />}
          {change.data && (
            <Note caution>
              {t('Someone has already used this invite. The change does not apply to them.')}
            </Note>
          )}
          <p className="hint">
            {t(
              'It works until {date}. Whoever uses it becomes your friend. If several have by the time your Kith looks, you choose, and anyone later has to ask.',
              {
                date: intl.formatDate(expires, { dateStyle: 'long' }),
              },
            )}
          </p>
        </>
      )}
    </Await>
  )
}
