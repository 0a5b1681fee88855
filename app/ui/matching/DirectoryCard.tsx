import { useState, type ReactNode } from 'react'
import type { DirectoryView } from '../../../core/features/matching/views.ts'
import { AgreeingForm } from '../helpers/AgreeingForm.tsx'
import { Homeless } from '../helpers/Homeless.tsx'
import { helperName } from '../helpers/names.ts'
import { AudienceLabel } from '../audience/AudienceLabel.tsx'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { Button } from '../kit/Button.tsx'
import { confirm, showDialog } from '../kit/dialogs.tsx'
import { Section } from '../kit/Page.tsx'
import { Note } from '../kit/states.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { BuildProgress, DirectoryEditor } from './DirectoryEditor.tsx'
import { Lines, reportReading } from './Lines.tsx'
import { LookUp } from './LookUp.tsx'
import { Permit } from './Permit.tsx'

function ChangeAudience({ directory, audience }: { directory: string; audience: string }): ReactNode {
  const [to, setTo] = useState(audience)
  async function save(agreed: boolean): Promise<void> {
    const { warnings } = await call('directories.update', { directory, to, agreed })
    reportReading(t('The audience has changed'), { warnings, skipped: [] })
  }
  return (
    <AgreeingForm audience={to} action={t('Save')} ready={to !== ''} submit={save}>
      <AudiencePicker to={to} onChange={setTo} neverPublic />
      <Note>
        {t('Those whom you leave out can look up nothing more. They keep the rows that they have seen.')}
      </Note>
      <BuildProgress />
    </AgreeingForm>
  )
}

function Audience({ directory, audience }: { directory: string; audience: string }): ReactNode {
  const title = t('Who can look things up')
  return (
    <div className="row" role="group" aria-label={title}>
      <span className="muted">{title}</span>
      <AudienceLabel to={audience} />
      <Button
        className="small"
        onPress={() =>
          showDialog(title, <ChangeAudience directory={directory} audience={audience} />, 'wide')
        }
      >
        {t('Change')}
      </Button>
    </div>
  )
}

function Details({
  view: { id, edition, box, authority, combinations },
}: {
  view: DirectoryView
}): ReactNode {
  const lines: [string, string][] = [
    [t('Kept by'), t('{box}, which cannot read it', { box: helperName(box) })],
    [t('Address of the box'), box.address],
    [
      t('Tokens for a look-up'),
      authority
        ? t('From a signature by {name}', { name: isolate(authority.name) })
        : t('From the owner, who sees that you ask but not what'),
    ],
    ...combinations.map((each): [string, string] => [t('Looked up together'), each.join(', ')]),
    [t('Other fields together'), t('One is looked up, and this device checks the rest')],
    [t('Id'), id],
    [t('Edition'), edition],
  ]
  return (
    <details className="match-more">
      <summary>{t('Technical details')}</summary>
      <Lines lines={lines} />
    </details>
  )
}

export function DirectoryCard({ view }: { view: DirectoryView }): ReactNode {
  const { id: directory, name, owner, records, authority, audience } = view
  const remove = (): void =>
    confirm(
      t('Delete this directory?'),
      t('Members keep the rows that they have already seen.'),
      t('Delete'),
      () => call('directories.delete', { directory }),
    )
  const update = (): void => showDialog(t('Update the directory'), <DirectoryEditor old={view} />, 'wide')
  const tools = (
    <>
      {owner.relation === 'me' && (
        <>
          <Button kind="quiet" onPress={remove}>
            {t('Delete')}
          </Button>
          <Button onPress={update}>{t('Update')}</Button>
        </>
      )}
      {authority?.relation === 'me' && (
        <Button onPress={() => showDialog(t('Allow a look-up'), <Permit view={view} />)}>
          {t('Allow a look-up')}
        </Button>
      )}
    </>
  )
  const values = { records, owner: isolate(owner.name) }
  return (
    <Section
      title={name}
      lead={
        owner.relation === 'me'
          ? t('Your directory of {records, plural, one {# row} other {# rows}}.', values)
          : t(
              'A directory of {records, plural, one {# row} other {# rows}} by {owner}, who is not told what you look up.',
              values,
            )
      }
    >
      {audience !== null && <Audience directory={directory} audience={audience} />}
      {view.stranded && <Homeless onMove={update} />}
      <LookUp view={view} tools={tools} />
      <Details view={view} />
    </Section>
  )
}
