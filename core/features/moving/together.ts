/** The parts of an export that were made together with others: conversations, chats, groups, events and open polls. */
import type { PersonView } from '../../people/views.ts'
import { POST } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import type { Exported, ExportedFile, ExportedMessage, Named } from './views.ts'

export const named = ({ id, name }: PersonView): Named => ({ id, name })

export async function exportTalk(
  { chats, messagePages, chatMembers }: Services,
  save: (attachments: { id: string }[]) => Promise<ExportedFile[]>,
): Promise<Pick<Exported, 'conversations' | 'chats'>> {
  const exported: Pick<Exported, 'conversations' | 'chats'> = { conversations: [], chats: [] }
  const listed = chats.list().flatMap(({ person }) => (person ? chats.resolve(person.id) : []))
  for (const space of [...listed, ...chatMembers.chats()]) {
    const messages: ExportedMessage[] = []
    for (const { id, author, time, text, attachments, replyTo, reactions } of messagePages.all(space)) {
      messages.push({
        ...{
          id,
          author: named(author),
          time,
          text,
          attachments: await save(attachments),
          replyTo: replyTo?.id ?? null,
        },
        reactions: reactions.map(({ emoji, people }) => ({ emoji, people: people.map(named) })),
      })
    }
    const { id, name, person, members } = chats.view(space)
    if (person) exported.conversations.push({ with: named(person), messages })
    else exported.chats.push({ id, name, members: members.map(named), messages })
  }
  return exported
}

export function exportPlans({
  identity,
  store,
  groups,
  calendar,
  openPolls,
}: Services): Pick<Exported, 'groups' | 'events' | 'polls'> {
  const sql = `SELECT * FROM posts WHERE content NOT NULL AND (author = ? OR id IN (SELECT post FROM answers WHERE author = ?))
               ORDER BY time DESC`
  const rows = store
    .all<PostRow>(sql, identity.id, identity.id)
    .map((row) => ({ row, ...POST.decode(row.content) }))
  return {
    groups: groups
      .list()
      .map(({ id, name, description, admins }) => ({ id, name, description, admins: admins.map(named) })),
    events: rows.flatMap(({ row, event }) => {
      if (!event) return []
      const { id, title, at, place, details, cancelled, host, yes, no, maybe } = calendar.view(row)
      return {
        id,
        title,
        at,
        place,
        details,
        cancelled,
        host: named(host),
        yes: yes.map(named),
        no: no.map(named),
        maybe: maybe.map(named),
      }
    }),
    polls: rows.flatMap(({ row, openPoll }) => {
      if (!openPoll) return []
      const { id, question, closed, votes } = openPolls.view(row)
      const byName = Object.entries(votes).map(([option, people]) => [option, people.map(named)] as const)
      return { id, question, closed, votes: Object.fromEntries(byName) }
    }),
  }
}
