import { BookUser, Plus } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ColumnView, DirectoryView } from '../../../core/features/matching/views.ts'
import { Button } from '../kit/Button.tsx'
import { ask, confirm, showDialog } from '../kit/dialogs.tsx'
import { Field, Form, Tick } from '../kit/fields.tsx'
import { Page, Section } from '../kit/Page.tsx'
import { Await, Boundary, Empty } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { contactLine } from './Comparison.tsx'
import { ComparisonRequests } from './ComparisonRequests.tsx'
import { DirectoryCard } from './DirectoryCard.tsx'
import { DirectoryEditor } from './DirectoryEditor.tsx'
import { FileChoice, type Chosen } from './FileChoice.tsx'
import { Lines, reportReading } from './Lines.tsx'

function describeColumns(columns: ColumnView[]): string[] {
  return [...Map.groupBy(columns, ({ as }) => as)].map(([as, alike]) => {
    const values = { columns: intl.formatList(alike.map(({ name }) => isolate(name))) }
    return {
      name: t('Names: {columns}', values),
      email: t('E-mail addresses: {columns}', values),
      phone: t('Phone numbers: {columns}', values),
      'left-out': t('Left out: {columns}', values),
    }[as]
  })
}

function ImportContacts(): ReactNode {
  const [chosen, setChosen] = useState<Chosen>()
  const [region, setRegion] = useState('')
  async function submit(): Promise<void> {
    if (!chosen) return
    const result = await call('contacts.import', {
      file: chosen.file,
      encoding: chosen.encoding,
      region: region.trim() || undefined,
    })
    reportReading(
      t('Imported {count, plural, one {# contact} other {# contacts}}', { count: result.imported }),
      { ...result, warnings: [...describeColumns(result.columns), ...result.warnings] },
    )
  }
  return (
    <Form action={t('Import')} ready={chosen !== undefined} submit={submit}>
      <p className="muted">
        {t('A vCard file, or a CSV from Google, Outlook or Thunderbird. It stays on this device.')}
      </p>
      <FileChoice value={chosen} onChange={setChosen} />
      <Field
        label={t('Country')}
        hint={t(
          'Two letters, such as GB. It is for numbers without a country code. Left empty, it is this computer’s.',
        )}
        value={region}
        onChange={setRegion}
      />
    </Form>
  )
}

function AddressBook(): ReactNode {
  const contacts = useKith('contacts.list', {})
  const clear = (): void =>
    confirm(t('Empty the address book?'), t('You can import it again.'), t('Empty'), () =>
      call('contacts.clear', {}),
    )
  return (
    <Section title={t('Contacts')} lead={t('To see which you share with a friend, open their profile.')}>
      <Await query={contacts}>
        {(all) => <Lines lines={all.map(contactLine)} none={t('No contacts yet.')} />}
      </Await>
      <div className="row">
        <Button onPress={() => showDialog(t('Import contacts'), <ImportContacts />)}>
          {t('Import contacts')}
        </Button>
        {Boolean(contacts.data?.length) && (
          <Button kind="quiet" onPress={clear}>
            {t('Empty')}
          </Button>
        )}
      </div>
    </Section>
  )
}

function Interests(): ReactNode {
  const all = useKith('interests.list', {}).data ?? []
  const edit = (): void =>
    ask(t('Your interests'), {
      label: t('Interests'),
      hint: t('With commas between them.'),
      action: t('Save'),
      mayBeEmpty: true,
      initial: all.join(', '),
      submit: (text) =>
        call('interests.set', { interests: text.split(/[,،，、]/).filter((each) => each.trim()) }),
    })
  return (
    <Section title={t('Interests')}>
      <p className="muted" dir="auto">
        {all.join(', ') || t('No interests yet.')}
      </p>
      <div className="row">
        <Button onPress={edit}>{t('Edit interests')}</Button>
      </div>
    </Section>
  )
}

function Choices(): ReactNode {
  return (
    <Section title={t('Mutual friends')}>
      <Await query={useKith('mutual.settings', {})}>
        {({ answers, listed }) => (
          <>
            <Tick
              label={t('Let friends find which friends we share')}
              isSelected={answers}
              onChange={(on) => act(call('mutual.configure', { answers: on }))}
            />
            <Tick
              label={t('Show me as a mutual friend of two people who both know me')}
              isSelected={listed}
              onChange={(on) => act(call('mutual.configure', { listed: on }))}
            />
          </>
        )}
      </Await>
    </Section>
  )
}

/** The node lists directories by their last update, which would move a card while its owner changes it. */
const byName = (a: DirectoryView, b: DirectoryView): number => a.name.localeCompare(b.name)

export default function MatchingScreen(): ReactNode {
  const create = (
    <Button icon={Plus} onPress={() => showDialog(t('New directory'), <DirectoryEditor />, 'wide')}>
      {t('New directory')}
    </Button>
  )
  return (
    <Page
      title={t('Contacts and directories')}
      lead={t('Look people up, and find what you share, without anyone handing over a list.')}
      actions={create}
    >
      <ComparisonRequests />
      <Await query={useKith('directories.list', {})}>
        {(all) =>
          all.length === 0 ? (
            <Empty
              icon={BookUser}
              title={t('No directories yet')}
              detail={t(
                'A directory is a table, such as a club’s roster, in which members find only the rows that they ask for.',
              )}
            />
          ) : (
            all.toSorted(byName).map((view) => (
              <Boundary key={view.id}>
                <DirectoryCard view={view} />
              </Boundary>
            ))
          )
        }
      </Await>
      <AddressBook />
      <Interests />
      <Choices />
    </Page>
  )
}
