import './storage.css'
import { CircleCheck, FileText, MessageCircle, Paperclip } from 'lucide-react'
import type { ReactNode } from 'react'
import type { StorageView } from '../../../core/features/keeping/views.ts'
import { Page, Section } from '../kit/Page.tsx'
import { Await, Note } from '../kit/states.tsx'
import { Time } from '../kit/Time.tsx'
import { formatBytes, isolate, t } from '../lib/i18n.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import { Giving } from './Giving.tsx'

const SHOWN = 20

function OutOfRoom(): ReactNode {
  return (
    <>
      <Note caution>{t('The devices in reach are out of room. Any one of these makes more:')}</Note>
      <ul className="storage-steps">
        <li>{t('Delete posts with large files. That frees room on other people’s disks too.')}</li>
        <li>{t('Ask friends to open their Storage page, and give more room to others.')}</li>
        <li>{t('Leave Kith running on a computer with a large disk.')}</li>
      </ul>
    </>
  )
}

function OnlyHere({ onlyHere, outOfRoom }: StorageView): ReactNode {
  return (
    <Section
      title={t('Only on this device')}
      lead={
        onlyHere.length > 0
          ? t('These go out by themselves. Until then, losing this device loses them.')
          : undefined
      }
    >
      {onlyHere.length === 0 && (
        <Note icon={CircleCheck}>
          {t('Every post and message that you wrote here is also on another device.')}
        </Note>
      )}
      {onlyHere.length > 0 && (
        <ul className="storage-list">
          {onlyHere.slice(0, SHOWN).map(({ id, person, excerpt, time, waiting }) => (
            <li key={id}>
              <a
                className="list-link storage-item"
                href={person ? href('messages', person.id) : href('post', id)}
              >
                {person ? <MessageCircle /> : <FileText />}
                <span className="grow">
                  <bdi>{excerpt || t('A photo')}</bdi>
                  <span className="hint">
                    {person ? t('Message to {name}', { name: isolate(person.name) }) : t('A post')}
                    {' · '}
                    {waiting === 'files'
                      ? t('The text is out, but not all files')
                      : t('Not kept anywhere else')}
                  </span>
                </span>
                <span className="hint">
                  <Time time={time} />
                </span>
              </a>
            </li>
          ))}
        </ul>
      )}
      {onlyHere.length > SHOWN && (
        <p className="hint">{t('And {count, number} more.', { count: onlyHere.length - SHOWN })}</p>
      )}
      {outOfRoom && <OutOfRoom />}
    </Section>
  )
}

function OwnFiles({ files: { count, bytes, largest } }: StorageView): ReactNode {
  const lead =
    count === 0
      ? t('You have sent no photos or files.')
      : t(
          '{count, plural, one {# photo or file takes} other {# photos and files take}} {size} here, and as much on each device that keeps a copy.',
          {
            count,
            size: formatBytes(bytes),
          },
        )
  return (
    <Section title={t('Your files')} lead={lead}>
      {largest.length > 0 && (
        <ul className="storage-list" aria-label={t('The posts with the largest files')}>
          {largest.map(({ post, excerpt, time, bytes, lingering }) => (
            <li key={post}>
              <a className="list-link storage-item" href={href('post', post)}>
                <Paperclip />
                <span className="grow">
                  <bdi>{excerpt || t('A photo')}</bdi>
                  <span className="hint">
                    <Time time={time} />
                    {lingering &&
                      ` · ${t('Posted with an earlier Kith, so others keep it for a year after you delete it')}`}
                  </span>
                </span>
                <span>{formatBytes(bytes)}</span>
              </a>
            </li>
          ))}
        </ul>
      )}
    </Section>
  )
}

export default function StorageScreen(): ReactNode {
  return (
    <Page
      title={t('Storage')}
      lead={t(
        'Kith has no server. What you send is kept, encrypted, on other people’s devices, and theirs on yours.',
      )}
    >
      <Await query={useKith('storage.get', {}, { fresh: true })}>
        {(view) => (
          <>
            <OnlyHere {...view} />
            <OwnFiles {...view} />
            <Giving {...view} />
          </>
        )}
      </Await>
    </Page>
  )
}
