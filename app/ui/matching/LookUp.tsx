import { useState, type ReactNode } from 'react'
import type { Asked, DirectoryView } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { Field, Form, Tick } from '../kit/fields.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { call, codeOf, messageOf } from '../lib/node.ts'
import { refresh, useKith } from '../lib/queries.ts'
import { Paged } from './Lines.tsx'
import { unlessQueued } from './queued.ts'
import { askedOf, draftOf, Question, type Draft } from './Question.tsx'

const SPACING_MS = 2000

type Permitted = DirectoryView['permitted'][number]

const labelOf = ({ fields }: Permitted): string =>
  intl.formatList(
    fields.map(({ column, value }) =>
      t('{column}: {value}', { column: isolate(column), value: isolate(value || t('empty')) }),
    ),
  )

function inPlainWords(error: unknown): never {
  if (codeOf(error) !== 'unreachable') throw error
  throw new Error(
    t('The computer that keeps this directory is off. If it stays off, its owner’s Kith moves it.'),
  )
}

function Rows({ columns, rows }: { columns: string[]; rows: Record<string, string>[] }): ReactNode {
  if (rows.length === 0) return <p className="muted">{t('No row matches.')}</p>
  return (
    <Paged all={rows}>
      {(shown) => (
        <div className="match-rows" role="group" aria-label={t('Rows that match')} tabIndex={0}>
          <table>
            <caption className="hint">
              {t('{count, plural, one {# row matches} other {# rows match}}', { count: rows.length })}
            </caption>
            <thead>
              <tr>
                {columns.map((column) => (
                  <th key={column} dir="auto">
                    {column}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {shown.map((row, at) => (
                <tr key={at}>
                  {columns.map((column) => (
                    <td key={column} dir="auto">
                      {row[column]}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Paged>
  )
}

/** Asks a directory. A question that has to wait for the owner is kept by the node, and shows its rows by itself. */
export function LookUp({ view, tools }: { view: DirectoryView; tools: ReactNode }): ReactNode {
  const { id: directory, owner, columns, authority, permitted } = view
  const queued = useKith('directories.outcome', { directory }).data
  const [typed, setTyped] = useState<Draft>()
  const [limit, setLimit] = useState('')
  const [spaced, setSpaced] = useState(false)
  const [rows, setRows] = useState<Record<string, string>[]>()
  const draft = typed ?? draftOf(queued?.asked)
  const asked = askedOf(draft, columns)

  async function lookUp(question: Asked | undefined): Promise<void> {
    setRows(undefined)
    const options = { limit: Number(limit) || undefined, spacing: spaced ? SPACING_MS : undefined }
    const asking = call('directories.query', { directory, ...question, ...options, remember: true, wait: 0 })
    setRows(await unlessQueued(asking).catch(inPlainWords))
    await refresh('directories.outcome')
  }
  function askSigned({ query, fields }: Permitted): void {
    setTyped(draftOf({ fields }))
    // The query and not the fields, because a form cannot ask for an empty cell.
    act(lookUp({ query }))
  }
  return (
    <>
      {authority && authority.relation !== 'me' && owner.relation !== 'me' && (
        <div className="row">
          <span className="muted">
            {permitted.length > 0
              ? t('{name} lets you look up', { name: isolate(authority.name) })
              : t('{name} has not let you look anything up yet.', { name: isolate(authority.name) })}
          </span>
          <Paged all={permitted}>
            {(shown) =>
              shown.map((each) => (
                <Button key={each.query} className="small" onPress={() => askSigned(each)}>
                  <span className="name">{labelOf(each)}</span>
                </Button>
              ))
            }
          </Paged>
        </div>
      )}
      <Form
        action={t('Look up')}
        ready={asked !== undefined}
        submit={() => (setTyped(draft), lookUp(asked))}
        others={tools}
      >
        <Question columns={columns} draft={draft} onChange={setTyped} />
        <details className="match-more">
          <summary>{t('Options')}</summary>
          <div className="match-fields">
            <Field
              label={t('At most')}
              inputMode="numeric"
              placeholder={t('All')}
              value={limit}
              onChange={(text) =>
                setLimit(
                  text
                    .normalize('NFKC')
                    .replace(/^0+|\D/g, '')
                    .slice(0, 7),
                )
              }
            />
            <Tick
              label={t('Fetch rows one by one')}
              hint={t('Slower, but it blurs how many rows matched.')}
              isSelected={spaced}
              onChange={setSpaced}
            />
          </div>
        </details>
      </Form>
      <div role="status" className="stack">
        {rows && <Rows columns={columns} rows={rows} />}
        {rows?.length === 0 && !view.folds && (
          <p className="hint">
            {t('In this directory, accents and phone numbers must be typed just as it has them.')}
          </p>
        )}
        {queued?.state === 'waiting' && (
          <Note>
            {queued.waitsFor === 'box'
              ? t('The computer that keeps it is off. The rows will show here once it has been on.')
              : t('{name} is away. The rows will show here once they have been online.', {
                  name: isolate(owner.name),
                })}
          </Note>
        )}
        {queued?.state === 'failed' && <Note caution>{messageOf(queued.reason)}</Note>}
        {queued?.state === 'answered' && <Rows columns={queued.columns} rows={queued.found} />}
        {queued && (
          <div className="row">
            <Button
              kind="quiet"
              className="small"
              onPress={() => act(call('directories.forget', { directory }))}
            >
              {queued.state === 'waiting' ? t('Stop waiting') : t('Clear')}
            </Button>
          </div>
        )}
      </div>
    </>
  )
}
