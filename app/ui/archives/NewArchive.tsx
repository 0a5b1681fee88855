import { Blend, Feather, Files, FolderOpen, UsersRound } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { FileTrigger } from 'react-aria-components'
import type { Preset } from '../../../core/roles/archive/presets.ts'
import type { Settings } from '../../../core/roles/archive/settings.ts'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { Button } from '../kit/Button.tsx'
import { closeDialog, showDialog } from '../kit/dialogs.tsx'
import { EncodingChoice } from '../kit/EncodingChoice.tsx'
import { Field, Segments, Tick } from '../kit/fields.tsx'
import { Chooser } from '../kit/menus.tsx'
import { Note } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { formatBytes, fromNode, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { GroupView, Remark } from '../lib/types.ts'
import { AgreeingForm } from '../helpers/AgreeingForm.tsx'
import { HelperChoice } from '../helpers/HelperChoice.tsx'
import { Indexing } from './Indexing.tsx'
import { PRESET_WORDS, switchesOf } from './presets.ts'

const MOST_REMARKS = 200
const HOLDS = [
  { value: 'posts' as const, label: t('Posts'), icon: <Feather /> },
  { value: 'files' as const, label: t('Files'), icon: <Files /> },
]
const PRESET_OPTIONS = Object.entries(PRESET_WORDS).map(([value, { name }]) => ({
  value: value as Preset,
  label: name,
}))

const pathOf = (file: File): string => file.webkitRelativePath || file.name

async function readAll(
  chosen: File[],
): Promise<{ files: { name: string; data: Uint8Array }[]; skipped: Remark[] }> {
  const most = (await call('limits', {})).archiveInputBytes
  if (chosen.reduce((sum, { size }) => sum + size, 0) > most) {
    throw new Error(
      t('The files are over {size} in all. Make several collections.', { size: formatBytes(most) }),
    )
  }
  const [files, skipped] = [[] as { name: string; data: Uint8Array }[], [] as Remark[]]
  for (const file of chosen) {
    const name = pathOf(file)
    const isHidden = name.includes('/.')
    const bytes = isHidden ? undefined : await file.arrayBuffer().catch(() => undefined)
    if (bytes) files.push({ name, data: new Uint8Array(bytes) })
    else skipped.push({ item: name, reason: isHidden ? t('It is hidden.') : t('It cannot be read.') })
  }
  return { files, skipped }
}

function showRemarks(remarks: Remark[]): void {
  showDialog(
    t('The collection is ready, with some notes'),
    <div className="stack">
      <ul className="archive-list archive-remarks">
        {remarks.slice(0, MOST_REMARKS).map(({ item, reason }, at) => (
          <li key={at}>
            <bdi className="name">{fromNode(item)}</bdi> <span className="muted">{fromNode(reason)}</span>
          </li>
        ))}
      </ul>
      {remarks.length > MOST_REMARKS && (
        <p className="hint">{t('And {count, number} more.', { count: remarks.length - MOST_REMARKS })}</p>
      )}
      <div className="form-actions">
        <Button kind="primary" onPress={closeDialog}>
          {t('Done')}
        </Button>
      </div>
    </div>,
  )
}

function Switches({ value, onChange }: { value: Settings; onChange: (value: Settings) => void }): ReactNode {
  const set = (change: Partial<Settings>): void => onChange({ ...value, ...change })
  return (
    <>
      <Tick
        label={t('Use a query router')}
        hint={t('Hides from the index server who searches.')}
        isSelected={value.router}
        onChange={(router) => set({ router })}
      />
      <Tick
        label={t('Separate hashes for each document')}
        hint={t('Hides which documents are alike. Searches are slower.')}
        isSelected={value.hashes === 'each'}
        onChange={(each) => set({ hashes: each ? 'each' : 'shared' })}
      />
      <Tick
        label={t('Private retrieval')}
        hint={t('Each document has its own key, which you give out while online.')}
        isSelected={value.privateRetrieval}
        onChange={(privateRetrieval) => set({ privateRetrieval })}
      />
      {value.privateRetrieval && (
        <Tick
          label={t('Dummy keys')}
          hint={t('Hides from you exactly how many documents matched.')}
          isSelected={value.dummyKeys}
          onChange={(dummyKeys) => set({ dummyKeys })}
        />
      )}
    </>
  )
}

export function NewArchive(): ReactNode {
  const [name, setName] = useState('')
  const [holds, setHolds] = useState<'posts' | 'files'>('posts')
  const [chosen, setChosen] = useState<File[]>([])
  const [encoding, setEncoding] = useState<string>()
  const [to, setTo] = useState('friends')
  const [group, setGroup] = useState<GroupView | null>(null)
  const [switches, setSwitches] = useState(switchesOf('standard'))
  const [index, setIndex] = useState('')
  const [router, setRouter] = useState('')
  const groups = (useKith('groups.list', {}).data ?? []).filter(({ own, member }) => own && member)
  const preset =
    PRESET_OPTIONS.find(({ value }) => JSON.stringify(switchesOf(value)) === JSON.stringify(switches))
      ?.value ?? null
  const choose = (list: FileList | null): void => setChosen([...(list ?? [])])

  async function submit(agreed: boolean): Promise<void> {
    const read = holds === 'files' ? await readAll(chosen) : undefined
    const made = await call('archives.create', {
      name,
      ...(group ? { group: group.id } : { to }),
      switches,
      index: index.trim() || undefined,
      router: (switches.router && router.trim()) || undefined,
      files: read?.files,
      encoding,
      agreed,
    })
    const remarks = [...(read?.skipped ?? []), ...made.skipped].map(({ item, reason }) => ({
      item,
      reason: t('Skipped. {reason}', { reason: fromNode(reason) }),
    }))
    closeDialog()
    if (remarks.length + made.warnings.length > 0) showRemarks([...remarks, ...made.warnings])
    else tell(t('The collection is ready'))
  }

  return (
    <AgreeingForm
      audience={group?.id ?? to}
      action={t('Create')}
      submit={submit}
      ready={name.trim() !== '' && (holds === 'posts' || chosen.length > 0)}
    >
      <Field label={t('Name')} value={name} onChange={setName} autoFocus />
      <Segments label={t('What it holds')} options={HOLDS} value={holds} onChange={setHolds} />
      {holds === 'posts' ? (
        <p className="hint">
          {group
            ? t('Every post in the group, kept up to date.')
            : t('Your posts to exactly this audience, kept up to date as you post, edit and delete.')}
        </p>
      ) : (
        <div className="row">
          <FileTrigger allowsMultiple onSelect={choose}>
            <Button icon={Files}>{t('Choose files')}</Button>
          </FileTrigger>
          <FileTrigger acceptDirectory onSelect={choose}>
            <Button icon={FolderOpen}>{t('Choose a folder')}</Button>
          </FileTrigger>
          <span className="hint" role="status">
            {t('{count, plural, =0 {Text, Markdown, mbox or CSV} one {# file} other {# files}}', {
              count: chosen.length,
            })}
          </span>
        </div>
      )}
      {holds === 'files' && chosen.length > 0 && <EncodingChoice value={encoding} onChange={setEncoding} />}
      {group ? (
        <Note icon={UsersRound}>{t('For the members of {group}.', { group: group.name })}</Note>
      ) : (
        <AudiencePicker to={to} onChange={setTo} neverPublic />
      )}
      {groups.length > 0 && (
        <div className="row">
          <Chooser
            options={groups.map((each) => ({ key: each.id, name: each.name, run: () => setGroup(each) }))}
          >
            <Button className="small" icon={UsersRound}>
              {t('For a group')}
            </Button>
          </Chooser>
          {group && (
            <Button className="small" icon={Blend} onPress={() => setGroup(null)}>
              {t('For friends')}
            </Button>
          )}
        </div>
      )}
      <Segments
        label={t('Privacy')}
        options={PRESET_OPTIONS}
        value={preset}
        onChange={(next) => setSwitches(switchesOf(next))}
      />
      <p className="hint">
        {preset && PRESET_WORDS[preset].learns} {t('No computer on its own learns a word or a text.')}
      </p>
      <details className="archive-more">
        <summary>{t('Advanced')}</summary>
        <div className="stack">
          <Switches value={switches} onChange={setSwitches} />
          <HelperChoice role="index" value={index} onChange={setIndex} />
          {switches.router && <HelperChoice role="router" value={router} onChange={setRouter} />}
        </div>
      </details>
      <Indexing />
    </AgreeingForm>
  )
}
