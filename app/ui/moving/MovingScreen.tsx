import { CircleCheck } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Skipped } from '../../../core/features/moving/source.ts'
import type { ExportResult, ImportPreview, ImportResult } from '../../../core/features/moving/views.ts'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { EncodingChoice } from '../kit/EncodingChoice.tsx'
import { Form } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { Progress } from '../kit/Progress.tsx'
import { Note } from '../kit/states.tsx'
import { fromNode, intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { PathField } from './PathField.tsx'

function SkippedList({ skipped }: { skipped: Skipped[] }): ReactNode {
  if (skipped.length === 0) return null
  return (
    <details>
      <summary>
        {t('{count, plural, one {# thing} other {# things}} left out', { count: skipped.length })}
      </summary>
      {skipped.map(({ item, reason }, index) => (
        <p key={index} className="hint">
          <bdi>{fromNode(item)}</bdi>: {fromNode(reason)}
        </p>
      ))}
    </details>
  )
}

function Preview({
  found: {
    source,
    posts,
    files,
    limited,
    already,
    corrected,
    removed,
    newest,
    skipped,
    warnings,
    audienceNotes,
  },
}: {
  found: ImportPreview
}): ReactNode {
  return (
    <>
      <p>
        <strong>
          {t(
            'From {source}: {posts, plural, one {# new post} other {# new posts}} and {files, plural, one {# file} other {# files}}.',
            { source, posts, files },
          )}
        </strong>{' '}
        {already > 0 && t('{already, plural, one {# is} other {# are}} already here.', { already })}
      </p>
      {newest.map(({ time, text }, index) => (
        <p key={index} dir="auto">
          <span className="hint">{intl.formatDate(time, { dateStyle: 'medium' })}</span> {text}
        </p>
      ))}
      {corrected > 0 && (
        <Note>
          {t(
            '{corrected, plural, one {# post} other {# posts}} from an earlier import will be completed or corrected.',
            { corrected },
          )}
        </Note>
      )}
      {removed > 0 && (
        <Note>
          {t(
            '{removed, plural, one {# post} other {# posts}} that an earlier import should not have brought will be deleted.',
            { removed },
          )}
        </Note>
      )}
      {[...warnings, ...audienceNotes].map((warning) => (
        <Note key={warning} caution>
          {fromNode(warning)}
        </Note>
      ))}
      {limited > 0 && (
        <Note>
          {t('{limited, plural, one {# was} other {# were}} not public, and will be for you alone.', {
            limited,
          })}
        </Note>
      )}
      <SkippedList skipped={skipped} />
    </>
  )
}

function MoveIn(): ReactNode {
  const [path, setPath] = useState('')
  const [encoding, setEncoding] = useState<string>()
  const [to, setTo] = useState('me')
  const [state, setState] = useState<{ found?: ImportPreview; done?: ImportResult }>({})
  const { found, done } = state
  const changePath = (next: string): void => {
    setPath(next)
    setEncoding(undefined)
    setState({})
  }
  const changeEncoding = (next: string): void => {
    setEncoding(next)
    setState({})
  }
  const submit = async (): Promise<void> => {
    setState({ found })
    setState(
      found
        ? { done: await call('import.run', { path: path.trim(), to, encoding }) }
        : { found: await call('import.preview', { path: path.trim(), encoding }) },
    )
  }
  return (
    <Section
      title={t('Move in')}
      lead={t(
        'Bring your posts from Mastodon, Twitter/X, Facebook, Instagram or Kith. Locations are dropped, and nobody’s feed is flooded.',
      )}
    >
      <Form
        action={found ? t('Import') : t('Look inside')}
        ready={path.trim() !== '' && (!found || found.posts + found.corrected + found.removed > 0)}
        submit={submit}
      >
        <PathField files label={t('The download, or its folder')} value={path} onChange={changePath} />
        {found && (
          <>
            <Preview found={found} />
            {(found.warnings.some((warning) => warning.includes('UTF-8')) || encoding) && (
              <EncodingChoice value={encoding} onChange={changeEncoding} />
            )}
            <AudiencePicker to={to} onChange={setTo} />
            <Progress
              of="importing"
              label={({ done, total }) => t('{done, number} of {total, number} posts', { done, total })}
            />
          </>
        )}
        {done && (
          <>
            <Note icon={CircleCheck}>
              {t('Imported {count, plural, one {# post} other {# posts}}.', { count: done.imported })}{' '}
              {done.corrected + done.removed > 0 &&
                t('Corrected {count} from before.', { count: done.corrected + done.removed })}
            </Note>
            <SkippedList skipped={done.skipped} />
          </>
        )}
      </Form>
    </Section>
  )
}

function MoveOut(): ReactNode {
  const [path, setPath] = useState('')
  const [done, setDone] = useState<ExportResult>()
  const changePath = (next: string): void => {
    setPath(next)
    setDone(undefined)
  }
  const submit = async (): Promise<void> => {
    setDone(undefined)
    setDone(await call('export.run', { path: path.trim() }))
  }
  return (
    <Section
      title={t('Move out')}
      lead={t('Everything of yours, as data, files and a page for any browser. The copy is not encrypted.')}
    >
      <Form action={t('Export')} ready={path.trim() !== ''} submit={submit}>
        <PathField label={t('An empty folder')} value={path} onChange={changePath} />
        {done && (
          <>
            <Note icon={CircleCheck}>
              {t('Exported {count, plural, one {# post} other {# posts}}. Open index.html in that folder.', {
                count: done.posts,
              })}
            </Note>
            <SkippedList skipped={done.skipped} />
          </>
        )}
      </Form>
    </Section>
  )
}

export default function MovingScreen(): ReactNode {
  return (
    <Page title={t('Move in or out')}>
      <MoveIn />
      <MoveOut />
    </Page>
  )
}
