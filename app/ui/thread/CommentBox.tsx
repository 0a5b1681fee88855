import { Eye, SendHorizontal, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { AttachButtons, PickedFiles, useFileTarget } from '../composer/attachments.tsx'
import { isBlank, toUploads, useDraft } from '../composer/draft.ts'
import { Preview } from '../composer/Preview.tsx'
import { Writer } from '../composer/Writer.tsx'
import { IconButton } from '../kit/Button.tsx'
import { isolate, t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { CommentView, PostView } from '../lib/types.ts'

interface Props {
  post: PostView
  friendsOnly: boolean
  parent?: CommentView
  onDone?: () => void
}

function whoSees(post: PostView, friendsOnly: boolean): string {
  if (friendsOnly && post.own)
    return t('Your friends will see your comment, and anyone if you let strangers in again.')
  if (friendsOnly)
    return t('The author’s friends will see your comment, and anyone if the author lets strangers in again.')
  if (post.public) return t('This post is public, so anyone can read your comment.')
  if (post.own) return t('Everyone who can read your post will see your comment.')
  return t('Everyone who can read this post will see your comment, including people you may not know.')
}

export function CommentBox({ post, friendsOnly, parent, onDone }: Props): ReactNode {
  const [draft, store] = useDraft(`comment/${parent?.id ?? post.id}`)
  const speakers = useKith('threads.get', { post: post.id }).data?.comments.map(({ author }) => author) ?? []
  const send = (): void => {
    if (isBlank(draft)) return
    store.send(async ({ text, files }, draft) => {
      const attachments = toUploads(files)
      warnOfOutdated(
        await call('threads.comment', { post: post.id, text, draft, attachments, parent: parent?.id }),
      )
    })
    onDone?.()
  }
  return (
    <div className="comment-box" {...useFileTarget(store)}>
      <Preview text={draft.text} />
      <PickedFiles draft={draft} store={store} />
      <div className="writer-box">
        <Writer
          chat
          mentions
          others={[post.author, ...speakers]}
          group={post.group?.id}
          autoFocus={parent !== undefined}
          label={parent ? t('Reply to {name}', { name: isolate(parent.author.name) }) : t('Write a comment')}
          value={draft.text}
          onChange={(text) => store.change({ text })}
          onSend={send}
        />
        <AttachButtons store={store} />
        {onDone && <IconButton label={t('Cancel')} icon={X} onPress={onDone} />}
        <IconButton
          kind="primary"
          label={t('Send')}
          icon={SendHorizontal}
          isDisabled={isBlank(draft)}
          onPress={send}
        />
      </div>
      <p className="hint">
        <Eye />
        {whoSees(post, friendsOnly)}
      </p>
    </div>
  )
}
