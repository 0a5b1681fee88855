import { useState, type ReactNode } from 'react'
import type { DirectoryView } from '../../../core/features/matching/views.ts'
import { helperName } from '../archives/HelperChoice.tsx'
import { Button } from '../kit/Button.tsx'
import { confirm, DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Field, Form, Tick } from '../kit/fields.tsx'
import { Section } from '../kit/Page.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { DirectoryEditor } from './DirectoryEditor.tsx'
import { Lines, Paged } from './Lines.tsx'

const SPACING_MS = 2000

function Authorise({ directory }: { directory: string }): ReactNode {
  const [who, setWho] = useState('')
  const [query, setQuery] = useState('')
  return (
    <DialogForm action={t('Sign')} submit={() => call('directories.authorise', { directory, who, query })}>
      <Field label={t('Friend')} value={who} onChange={setWho} autoFocus />
      <Field
        label={t('What they may ask')}
        hint={t('A signature cannot be taken back.')}
        value={query}
        onChange={setQuery}
      />
    </DialogForm>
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

export function DirectoryCard({ view }: { view: DirectoryView }): ReactNode {
  const { id: directory, name, owner, records, columns, combinations, box, authority, authorised } = view
  const [query, setQuery] = useState(authorised[0] ?? '')
  const [limit, setLimit] = useState('')
  const [spaced, setSpaced] = useState(false)
  const [rows, setRows] = useState<Record<string, string>[]>()

  async function lookUp(): Promise<void> {
    setRows(undefined)
    const options = {
      limit: Number(limit) || undefined,
      spacing: spaced ? SPACING_MS : undefined,
    }
    setRows(await call('directories.query', { directory, query, ...options }))
  }
  const remove = (): void =>
    confirm(
      t('Delete this directory?'),
      t('Members keep the rows that they have already seen.'),
      t('Delete'),
      () => call('directories.delete', { directory }),
    )
  const tools = (
    <>
      {owner.relation === 'me' && (
        <>
          <Button kind="quiet" onPress={remove}>
            {t('Delete')}
          </Button>
          <Button
            onPress={() => showDialog(t('Update the directory'), <DirectoryEditor old={view} />, 'wide')}
          >
            {t('Update')}
          </Button>
        </>
      )}
      {authority?.relation === 'me' && (
        <Button onPress={() => showDialog(t('Sign a question'), <Authorise directory={directory} />)}>
          {t('Sign a question')}
        </Button>
      )}
    </>
  )
  const facts: [string, string][] = [
    [t('Columns'), columns.join(', ')],
    ...combinations.map((each): [string, string] => [t('AND can join'), each.join(', ')]),
    ...authorised.map((each): [string, string] => [t('Signed for you'), each]),
  ]
  facts.push(
    authority
      ? [t('Questions are signed by'), authority.name]
      : [t('Who sees your question'), t('Nobody, not even the owner')],
  )
  return (
    <Section
      title={name}
      lead={t(
        'A directory of {records, plural, one {# row} other {# rows}} by {owner}. {box} keeps it, and cannot read it.',
        {
          records,
          owner: isolate(owner.name),
          box: helperName(box),
        },
      )}
    >
      <Lines lines={facts} />
      <Form action={t('Look up')} ready={query.trim() !== ''} submit={lookUp} others={tools}>
        <div className="match-query">
          <Field
            label={t('Question')}
            hint={t('A column, "=" and the whole value. Join several with OR or AND.')}
            placeholder={`${columns[0]}=…`}
            value={query}
            onChange={setQuery}
          />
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
        </div>
        <Tick
          label={t('Fetch rows one by one')}
          hint={t('Slower, but it blurs how many rows matched.')}
          isSelected={spaced}
          onChange={setSpaced}
        />
      </Form>
      <div role="status">{rows && <Rows columns={columns} rows={rows} />}</div>
    </Section>
  )
}
