import { ArrowRightLeft, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { AudienceLabel } from '../audience/AudienceLabel.tsx'
import { Button } from '../kit/Button.tsx'
import { closeDialog, confirm, showDialog } from '../kit/dialogs.tsx'
import { ActionMenu } from '../kit/menus.tsx'
import { NameLink, PersonRow } from '../kit/people.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, isolate, rich, t } from '../lib/i18n.ts'
import { call, messageOf } from '../lib/node.ts'
import type { ArchiveView, OwnArchiveView } from '../lib/types.ts'
import { AgreeingForm } from '../helpers/AgreeingForm.tsx'
import { HelperChoice } from '../helpers/HelperChoice.tsx'
import { Homeless } from '../helpers/Homeless.tsx'
import { computerOf, helperName } from '../helpers/names.ts'
import { PRESET_WORDS } from './presets.ts'
import { Indexing } from './Indexing.tsx'

const ACCESS = { yes: t('Can search'), revoked: t('Revoked'), 'no-history': t('Joined without history') }

function Move({ archive }: { archive: ArchiveView }): ReactNode {
  const [index, setIndex] = useState('')
  const [router, setRouter] = useState('')
  const move = (agreed: boolean): Promise<unknown> =>
    call('archives.move', {
      archive: archive.id,
      index: index.trim() || undefined,
      router: router.trim() || undefined,
      agreed,
    }).then(closeDialog)
  return (
    <AgreeingForm action={t('Move')} submit={move}>
      <p className="muted">
        {t('Kith encrypts the collection again with new keys. Searchers follow by themselves.')}
      </p>
      <HelperChoice role="index" placeholder={t('The same as now')} value={index} onChange={setIndex} />
      {archive.router && (
        <HelperChoice role="router" placeholder={t('The same as now')} value={router} onChange={setRouter} />
      )}
      <Indexing />
    </AgreeingForm>
  )
}

function Owned({ id, own }: { id: string; own: OwnArchiveView }): ReactNode {
  const [open, setOpen] = useState(false)
  const count = own.people.filter(({ access }) => access === 'yes').length
  return (
    <>
      {own.problem && !own.stranded && (
        <Note caution>
          {own.waiting.access
            ? t('A change of access is not in force yet.')
            : t('The newest documents are not there yet.')}{' '}
          {t('Kith keeps trying, and needs the computers that keep it to be on.')}
        </Note>
      )}
      {own.insiders.length > 0 && (
        <p className="hint">
          {t(
            'It is kept on {computers}. Someone who both keeps it and can search it could, with an altered Kith, work out what others search for.',
            {
              computers: intl.formatList(own.insiders.map(computerOf)),
            },
          )}
        </p>
      )}
      <details className="archive-more" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          {t('{count, number} of {all, plural, one {# person} other {# people}} can search it', {
            count,
            all: own.people.length,
          })}
        </summary>
        <ul className="people">
          {open &&
            own.people.map((person) => (
              <PersonRow key={person.id} person={person} detail={ACCESS[person.access]}>
                <Button
                  className="small"
                  onPress={() =>
                    act(
                      call(person.access === 'yes' ? 'archives.revoke' : 'archives.grant', {
                        archive: id,
                        who: person.id,
                      }),
                    )
                  }
                >
                  {person.access === 'yes' ? t('Revoke') : t('Let in')}
                </Button>
              </PersonRow>
            ))}
        </ul>
      </details>
    </>
  )
}

export function ArchiveCard({ archive }: { archive: ArchiveView }): ReactNode {
  const { id, name, owner, preset, index, router, own } = archive
  const remove = (): void =>
    confirm(
      t('Delete {name}?', { name: isolate(name) }),
      t('Nobody can search it any more. Your posts and files stay.'),
      t('Delete'),
      () => call('archives.delete', { archive: id }),
    )
  const move = (): void => showDialog(t('Move the collection'), <Move archive={archive} />)
  return (
    <section className="card section archive" aria-label={name}>
      <header className="row">
        <h2 className="grow">
          <bdi>{name}</bdi>
        </h2>
        <span className="tag">{preset ? PRESET_WORDS[preset].name : t('Custom')}</span>
        {own && (
          <ActionMenu
            label={t('More for {name}', { name: isolate(name) })}
            actions={[
              {
                label: t('Move to other computers'),
                icon: ArrowRightLeft,
                run: move,
              },
              { label: t('Delete'), icon: Trash2, danger: true, run: remove },
            ]}
          />
        )}
      </header>
      <div className="row muted">
        {own ? (
          <>
            {t('{count, plural, one {# document} other {# documents}}, for', { count: own.documents })}
            {own.group ? <bdi>{own.audience}</bdi> : <AudienceLabel to={own.audience} />}
          </>
        ) : (
          rich('Shared by {owner}', { owner: <NameLink person={owner} /> })
        )}
      </div>
      {own?.stranded && <Homeless onMove={move} />}
      {own && <Owned id={id} own={own} />}
      <details className="archive-more">
        <summary>{t('Technical details')}</summary>
        <dl className="archive-helpers hint">
          <dt>{t('Index server')}</dt>
          <dd title={index.address}>{helperName(index)}</dd>
          <dt>{t('Query router')}</dt>
          <dd title={router?.address}>
            {router ? helperName(router) : t('None, so the index server sees who searches')}
          </dd>
          {own?.problem && (
            <>
              <dt>{t('Last failure')}</dt>
              <dd>{messageOf(own.problem)}</dd>
            </>
          )}
        </dl>
      </details>
    </section>
  )
}
