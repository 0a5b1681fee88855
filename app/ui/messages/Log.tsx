import { useInfiniteQuery } from '@tanstack/react-query'
import { Lock } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Boundary, Loading, Note, Problem } from '../kit/states.tsx'
import { intl, isolate, t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import { call } from '../lib/node.ts'
import type { ChangeView, ChatView, DeletedView, MessageView } from '../lib/types.ts'
import { Message } from './Message.tsx'

const PAGE = 50

type Position = { before?: string; after?: string; around?: string }
type Line = MessageView | DeletedView | ChangeView

const dayOf = (line?: Line): string | undefined => line && intl.formatDate(line.time, { dateStyle: 'full' })

function describe({ by, isFirst, added, removed, name }: ChangeView): string {
  const values = { who: isolate(by.name), name: isolate(name ?? ''), names: names([...added, ...removed]) }
  if (isFirst) return t('{who} started this chat with {names}', values)
  if (added.length > 0) return t('{who} added {names}', values)
  if (removed.length === 1 && removed[0]?.id === by.id) return t('{who} left', values)
  return removed.length > 0 ? t('{who} removed {names}', values) : t('{who} named this chat {name}', values)
}

/** Puts each change before the first message that is later, and leaves out those beyond the pages that are loaded. */
function interleave(
  messages: Line[],
  changes: ChangeView[],
  { hasEarlier, hasLater }: { hasEarlier: boolean; hasLater: boolean },
): Line[] {
  const waiting = changes.filter(({ time }) => !hasEarlier || time >= (messages[0]?.time ?? ''))
  const lines = messages.flatMap((message) => {
    const later = waiting.findIndex(({ time }) => time > message.time)
    return [...waiting.splice(0, later < 0 ? Infinity : later), message]
  })
  return hasLater ? lines : [...lines, ...waiting]
}

interface Props {
  chat: ChatView & { changes: ChangeView[] }
  /** The message to open at. Left out, it is the newest. */
  sought: string | undefined
  onReply: (message: MessageView) => void
}

export function Log({ chat, sought, onReply }: Props): ReactNode {
  // The first page is the latest, so that asking again after a change starts from the newest message.
  const start: Position = { around: sought }
  const pages = useInfiniteQuery({
    queryKey: ['chats.read', chat.id, sought],
    queryFn: ({ pageParam }) => call('chats.read', { chat: chat.id, limit: PAGE, ...pageParam }),
    initialPageParam: start,
    getNextPageParam: ({ hasEarlier, messages }): Position | null =>
      hasEarlier ? { before: messages[0]?.id } : null,
    getPreviousPageParam: ({ hasLater, messages }): Position | null =>
      hasLater ? { after: messages.at(-1)?.id } : null,
    gcTime: 0,
  })
  if (pages.isError) return <Problem error={pages.error} retry={pages.refetch} />
  if (pages.isPending) return <Loading />
  const messages = pages.data.pages.toReversed().flatMap((page) => page.messages)
  const lines = interleave(messages, chat.changes, {
    hasEarlier: pages.hasNextPage,
    hasLater: pages.hasPreviousPage,
  })
  return (
    <div className="log-lines">
      {pages.hasNextPage ? (
        <Button onPress={() => void pages.fetchNextPage()}>{t('Show earlier messages')}</Button>
      ) : (
        <Note icon={Lock}>
          {chat.person
            ? t('Only the two of you can read these.')
            : t('Only members can read these, each from the time that they were added.')}
        </Note>
      )}
      {lines.map((line, at) => {
        const above = lines[at - 1]
        const isNewDay = dayOf(line) !== dayOf(above)
        return (
          <Fragment key={line.id}>
            {isNewDay && <p className="log-day hint">{dayOf(line)}</p>}
            <Boundary>
              {'by' in line ? (
                <p className="log-change hint">{describe(line)}</p>
              ) : (
                <Message
                  message={line}
                  chat={chat}
                  onReply={onReply}
                  isSought={line.id === sought}
                  follows={!isNewDay && !!above && 'author' in above && above.author.id === line.author.id}
                />
              )}
            </Boundary>
          </Fragment>
        )
      })}
      {pages.hasPreviousPage && (
        <Button onPress={() => void pages.fetchPreviousPage()}>{t('Show later messages')}</Button>
      )}
    </div>
  )
}
