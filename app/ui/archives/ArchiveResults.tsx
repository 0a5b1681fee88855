import './archives.css'
import { Library } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Section } from '../kit/Page.tsx'
import { Await, Boundary, Note } from '../kit/states.tsx'
import { Time } from '../kit/Time.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { codeOf, messageOf } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { ArchiveView, FoundView } from '../lib/types.ts'

const PAGE = 10
const REASONS: Record<string, string> = {
  'no-access': t('You have no access to this collection. Ask its owner.'),
  pending: t(
    'Your search waits for a computer that is off. The answer shows here when it comes, or the next time that you search for the same.',
  ),
  unreachable: t(
    'A computer that this collection needs is off. If it stays off, its owner’s Kith moves the collection.',
  ),
  refused: t(
    'The computer that kept this collection has stopped. Its owner’s Kith moves it when it is next on.',
  ),
}

function Found({ found: { title, warning, text, time, excerpt = [] } }: { found: FoundView }): ReactNode {
  const open = (): void =>
    showDialog(
      title,
      <p className="archive-text" dir="auto" tabIndex={0}>
        {text}
      </p>,
      'wide',
    )
  return (
    <li>
      <button type="button" className="archive-found" onClick={open}>
        <span className="row">
          <strong>
            <bdi>{title}</bdi>
          </strong>
          {time && (
            <span className="hint">
              <Time time={time} />
            </span>
          )}
        </span>
        {warning !== null && <span className="hint">{t('Open it to read the post.')}</span>}
        <span dir="auto">
          {excerpt.map(({ text, hit }, at) => (hit ? <mark key={at}>{text}</mark> : text))}
        </span>
      </button>
    </li>
  )
}

function FromArchive({ archive, query }: { archive: ArchiveView; query: string }): ReactNode {
  const [shown, setShown] = useState(PAGE)
  const answer = useKith(
    'archives.search',
    { archive: archive.id, query, limit: shown + 1, excerpts: true },
    { steady: true, fresh: true },
  )
  const code = codeOf(answer.error)
  const { refetch } = answer
  // The node counts an answer that has waited as a change to the archives.
  const changed = useKith('archives.list', {}).dataUpdatedAt
  const isWaiting = code === 'pending'
  const lookAgain = useEffectEvent(() => isWaiting && void refetch())
  useEffect(() => void lookAgain(), [changed])
  const reason = code === 'bad-query' ? messageOf(answer.error) : REASONS[String(code)]
  return (
    <Section title={archive.name} lead={t('A collection of {name}', { name: isolate(archive.owner.name) })}>
      {reason && <Note>{reason}</Note>}
      {code === 'unreachable' && (
        <div className="row">
          <Button className="small" onPress={() => void refetch()}>
            {t('Try again')}
          </Button>
        </div>
      )}
      {!reason && (
        <Await query={answer}>
          {(all) => (
            <>
              {all.length === 0 && <p className="muted">{t('Nothing found')}</p>}
              <ul className="archive-list">
                {all.slice(0, shown).map((found) => (
                  <Found key={found.id} found={found} />
                ))}
              </ul>
              {(all.length > shown || answer.isFetching) && (
                <div className="row">
                  <Button isPending={answer.isFetching} onPress={() => setShown(3 * shown)}>
                    {t('Show more')}
                  </Button>
                </div>
              )}
            </>
          )}
        </Await>
      )}
    </Section>
  )
}

interface Props {
  query: string
  /** Helpers see that a search happened, so none is sent for a word that is still being typed. */
  sent: boolean
  send: () => void
}

export function ArchiveResults({ query, sent, send }: Props): ReactNode {
  const archives = useKith('archives.list', {}).data ?? []
  if (archives.length === 0) return null
  if (sent) {
    return archives.map((archive) => (
      <Boundary key={archive.id + query}>
        <FromArchive archive={archive} query={query} />
      </Boundary>
    ))
  }
  return (
    <div className="row">
      <Button icon={Library} onPress={send}>
        {t('{count, plural, one {Search # collection too} other {Search # collections too}}', {
          count: archives.length,
        })}
      </Button>
      <span className="hint">{t('Or press Enter. Your words leave this device encrypted.')}</span>
    </div>
  )
}
