import { Eye, MessageCircle, Pencil, Trash2, Volume2, VolumeX } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { Readers } from '../audience/Readers.tsx'
import { Preview } from '../composer/Preview.tsx'
import { WarningInput, WarningToggle } from '../composer/WarningInput.tsx'
import { Writer } from '../composer/Writer.tsx'
import { confirm, DialogForm, showDialog } from '../kit/dialogs.tsx'
import { Actions, MenuButton } from '../kit/menus.tsx'
import { act } from '../kit/toasts.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { go } from '../lib/router.ts'
import type { PostView } from '../lib/types.ts'
import { useBookmarkAction } from './bookmark-action.ts'
import { eventActions } from './event-actions.ts'
import { groupActions, usePinAction } from './group-actions.ts'

function EditPost({ post }: { post: PostView }): ReactNode {
  const [text, setText] = useState(post.text)
  const [warning, setWarning] = useState(post.warning)
  return (
    <DialogForm
      action={t('Save')}
      submit={() => call('posts.edit', { post: post.id, text, warning: warning?.trim() || null })}
    >
      <WarningInput warning={warning} onChange={setWarning} />
      <div className="writer-box">
        <Writer
          mentions
          autoFocus
          label={t('Your post')}
          value={text}
          onChange={setText}
          onSend={() => document.activeElement?.closest('form')?.requestSubmit()}
        />
        <WarningToggle warning={warning} onChange={setWarning} />
      </div>
      {!post.imported && <Preview text={text} />}
      <p className="hint">
        {t('Readers who are still in its audience get the new text. Anyone who has left keeps the old.')}
      </p>
    </DialogForm>
  )
}

export function showReaders({ id, own, group }: PostView): void {
  if (group) return go('groups', group.id)
  showDialog(t('Who can read this today'), <Readers post={id} audience={own?.audience ?? ''} />)
}

function OwnMenu({ post }: { post: PostView }): ReactNode {
  const remove = (): void =>
    confirm(
      post.album?.id === post.id
        ? t('Delete this album, and all that you have added to it?')
        : t('Delete this post?'),
      t('It leaves your readers’ devices. Someone who has already read it may have kept a copy.'),
      t('Delete'),
      () => call('posts.delete', { post: post.id }),
    )
  return (
    <Actions
      actions={[
        useBookmarkAction(post.id),
        { label: t('Who can read this'), icon: Eye, run: () => showReaders(post) },
        ...usePinAction(post),
        ...(post.event ? eventActions(post.event) : []),
        !post.poll &&
          !post.openPoll &&
          !post.event && {
            label: t('Edit'),
            icon: Pencil,
            run: () => showDialog(t('Edit your post'), <EditPost post={post} />, 'wide'),
          },
        { label: t('Delete'), icon: Trash2, danger: true, run: remove },
      ]}
    />
  )
}

function TheirMenu({ post }: { post: PostView }): ReactNode {
  const { author } = post
  const muted = useKith('people.list', {}).data?.find(({ id }) => id === author.id)?.muted
  const done = t('{name} is muted. You can undo this in Friends.', { name: isolate(author.name) })
  return (
    <Actions
      actions={[
        useBookmarkAction(post.id),
        author.relation === 'friend' && {
          label: t('Send a message'),
          icon: MessageCircle,
          run: () => go('messages', author.id),
        },
        {
          label: muted ? t('Unmute') : t('Mute'),
          icon: muted ? Volume2 : VolumeX,
          run: () => act(call('people.update', { who: author.id, muted: !muted }), muted ? undefined : done),
        },
        ...usePinAction(post),
        ...groupActions(post),
      ]}
    />
  )
}

export function PostMenu({ post }: { post: PostView }): ReactNode {
  return (
    <MenuButton label={t('Post options')}>
      {post.own ? <OwnMenu post={post} /> : <TheirMenu post={post} />}
    </MenuButton>
  )
}
