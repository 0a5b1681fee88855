import { ChevronDown, Images, ScanEye } from 'lucide-react'
import { lazy, Suspense, useEffect, useRef, useState, type ReactNode } from 'react'
import { Button as AriaButton } from 'react-aria-components'
import { AudienceLabel } from '../audience/AudienceLabel.tsx'
import { GroupChip } from '../audience/GroupChip.tsx'
import { ReachSummary } from '../audience/Reach.tsx'
import { EventButton } from '../events/entrances.tsx'
import { Button, IconButton, LinkButton } from '../kit/Button.tsx'
import { warnOfOutdated } from '../kit/outdated.ts'
import { Avatar } from '../kit/people.tsx'
import { tell } from '../kit/toasts.tsx'
import { composeWanted } from '../lib/commands.ts'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import { useStore } from '../lib/store.ts'
import { PollButton } from '../tallies/entrances.tsx'
import { AttachButtons, PickedFiles, useFileTarget } from './attachments.tsx'
import { isBlank, toUploads, useDraft, type Draft } from './draft.ts'
import { GroupMentionWarning, MentionWarning } from './Mentions.tsx'
import { Preview } from './Preview.tsx'
import { useFreshAudience } from './useFreshAudience.ts'
import { WarningInput, WarningToggle } from './WarningInput.tsx'
import { Writer } from './Writer.tsx'

const AudiencePicker = lazy(async () => ({
  default: (await import('../audience/AudiencePicker.tsx')).AudiencePicker,
}))

async function publish(
  { text, to, warning, files, isAlbum }: Draft,
  draft: string,
  group?: string,
): Promise<void> {
  const post = {
    text,
    draft,
    warning: warning?.trim() || null,
    attachments: toUploads(files),
  }
  if (isAlbum) return warnOfOutdated(await call('albums.create', { ...post, name: text, to, group }))
  if (group) return warnOfOutdated(await call('groups.post', { ...post, group }))
  const { readers, ...sent } = await call('posts.create', { ...post, to })
  warnOfOutdated(sent)
  if (readers === 0) tell(t('Your post is kept, but nobody is in its audience yet.'))
}

/** With a `group`, that is the audience. */
export function Composer({ group }: { group?: { id: string; name: string } }): ReactNode {
  const [draft, store] = useDraft(group ? `group/${group.id}` : 'post')
  const me = useKith('profile.get', {}).data?.person
  const [picking, setPicking] = useState(false)
  const input = useRef<HTMLTextAreaElement>(null)
  const wanted = useStore(composeWanted)
  useFreshAudience(draft, store)

  useEffect(() => {
    if (!wanted || group) return
    // After the page that was on top has gone, or the text area would still be inert.
    const timer = setTimeout(() => {
      input.current?.focus()
      input.current?.scrollIntoView({ block: 'end' })
      composeWanted.set(false)
    }, 30)
    return () => clearTimeout(timer)
  }, [wanted, group])

  const place = group ? { group: group.id } : { to: draft.to }
  const ready = (draft.isAlbum ? draft.text.trim() !== '' : !isBlank(draft)) && draft.to !== ''
  const send = (): void => {
    if (!ready) return
    store.send((sent, key) => publish(sent, key, group?.id))
    setPicking(false)
    input.current?.focus()
  }
  const warning = { warning: draft.warning, onChange: (warning: string | null) => store.change({ warning }) }

  return (
    <section className="card composer" aria-label={t('New post')} {...useFileTarget(store)}>
      <WarningInput {...warning} />
      <div className="composer-text">
        {me && <Avatar person={me} />}
        <Writer
          mentions
          group={group?.id}
          label={draft.isAlbum ? t('The album’s name') : t('What would you like to share?')}
          value={draft.text}
          onChange={(text) => store.change({ text })}
          onSend={send}
          inputRef={input}
        />
      </div>
      <Preview text={draft.text} />
      <PickedFiles draft={draft} store={store} />
      {group ? (
        <GroupMentionWarning text={draft.text} group={group.id} />
      ) : (
        <MentionWarning text={draft.text} to={draft.to} />
      )}
      <div className="composer-bar">
        {group ? (
          <GroupChip group={group} />
        ) : (
          <AriaButton
            className="audience-button"
            aria-expanded={picking}
            onPress={() => setPicking(!picking)}
          >
            <span className="unseen">{t('Audience:')}</span>
            <AudienceLabel to={draft.to} />
            <ReachSummary to={draft.to} />
            <ChevronDown />
          </AriaButton>
        )}
        <div className="composer-tools">
          <AttachButtons store={store} />
          <IconButton
            label={t('Make it an album')}
            icon={Images}
            aria-pressed={draft.isAlbum}
            onPress={() => store.change({ isAlbum: !draft.isAlbum })}
          />
          <PollButton place={place} />
          <EventButton place={place} />
          <WarningToggle {...warning} />
          <Button kind="primary" isDisabled={!ready} onPress={send}>
            {t('Post')}
          </Button>
        </div>
      </div>
      {picking && (
        <Suspense>
          <AudiencePicker to={draft.to} onChange={(to) => store.change({ to })} />
          <div className="row">
            <LinkButton kind="quiet" icon={ScanEye} href={href('view-as')}>
              {t('View as')}
            </LinkButton>
            <span className="hint">{t('See what each friend can read of your posts so far.')}</span>
          </div>
        </Suspense>
      )}
    </section>
  )
}
