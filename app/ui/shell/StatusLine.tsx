import { RefreshCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../kit/Button.tsx'
import { useAgo } from '../kit/Time.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useIsJoining, useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'

function Synced({ time }: { time: string }): ReactNode {
  return t('Last synced {ago}.', { ago: useAgo(time) })
}

function advice(text: string, screen: string, link = t('What helps')): ReactNode {
  return (
    <>
      {text} <a href={href(screen)}>{link}</a>
    </>
  )
}

export function StatusLine(): ReactNode {
  const { data: status, isError } = useKith('status', {})
  const isJoining = useIsJoining()
  if (!status) return null
  const alone = status.peers === 0
  const isTextOnly = !alone && status.textOnly === status.peers
  const isOutOfRoom = !alone && !isTextOnly && status.outOfRoom
  let headline = t('Up to date')
  if (isError) headline = t('Kith has stopped')
  else if (alone) headline = isJoining ? t('Connecting…') : t('Nobody in reach')
  else if (isTextOnly) headline = t('Text only')
  else if (isOutOfRoom) headline = t('Out of room')
  else if (status.syncing || isJoining) headline = t('Looking for news…')
  else if (status.failing.length > 0) headline = t('Something is stuck')
  else if (status.waiting > 0) headline = t('Sending…')
  else if (status.lastSync === null) headline = t('Connected')

  return (
    <section
      className={alone || isTextOnly || isOutOfRoom || isError ? 'status alone' : 'status'}
      aria-label={t('Connection')}
      data-syncing={status.syncing || undefined}
    >
      <span className="dot" />
      <p className="grow">
        <strong>{headline}</strong>
        <span className="status-detail">
          {status.lastSync !== null && <Synced time={status.lastSync} />}{' '}
          {isError && t('Close it and open it again.')}
          {!isError && isTextOnly && advice(t('Photos and files wait for a better connection.'), 'network')}
          {!isError && isOutOfRoom && advice(t('Some of what you sent is only on this device.'), 'storage')}
          {!isError &&
            alone &&
            !isJoining &&
            advice(t('What you write waits here and goes out by itself.'), 'network', t('Connect'))}
        </span>
      </p>
      <IconButton
        className="small"
        label={t('Sync now')}
        icon={RefreshCw}
        onPress={() => act(call('sync', {}))}
      />
    </section>
  )
}
