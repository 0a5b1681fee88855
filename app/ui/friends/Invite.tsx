import './friends.css'
import { Copy } from 'lucide-react'
import encodeQR from 'qr'
import { useMemo, useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Await } from '../kit/states.tsx'
import { copy } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import { LinkReach } from '../network/LinkReach.tsx'
import { HistoryTick } from './HistoryTick.tsx'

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
  const invite = useKith('invite.create', { history }, { fresh: true, steady: true })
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
          <HistoryTick value={history} onChange={setHistory} />
          <p className="hint">
            {t(
              'It works until {date}. The first person to use it becomes your friend; anyone after them has to ask.',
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
