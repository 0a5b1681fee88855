/** Where two people who are not friends have met: a chat, a group, or a post's thread. */
import { unlessRefused } from '../../base/errors.ts'
import type { PersonId } from '../../identity/id.ts'
import { unlessUnreachable } from '../../spaces/group/tree.ts'
import { typeOf } from '../../spaces/space.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'

export interface Place {
  kind: 'chat' | 'group' | 'thread'
  /** A thread goes by the name of its post's author. */
  name: string
  /** Known to all who have been there. */
  secret: Uint8Array
}

const POST_ID = /^[0-9a-f]{32}$/

/** `undefined` if this device knows no such place. */
export function placeAt(
  { posts, people, chatMembers, memberships, groupHeaders }: Services,
  id: string,
): Place | undefined {
  if (POST_ID.test(id)) {
    const post = unlessRefused(() => posts.find(id))
    return (
      post && {
        kind: 'thread',
        name: people.view(post.author, post.author_name ?? undefined).name,
        secret: post.seed,
      }
    )
  }
  if (typeOf(id) === 'chat' && chatMembers.chats().includes(id))
    return { kind: 'chat', name: chatMembers.name(id), secret: chatMembers.card(id).salt }
  const header = memberships.follows(id) ? groupHeaders.find(id)?.header : undefined
  return header && { kind: 'group', name: header.name, secret: memberships.card(id).secret }
}

/** The id of a place where we have met `person`, and the name that they went by there. */
export async function whereMet(
  services: Services,
  person: PersonId,
): Promise<{ id: string; name: string | undefined } | undefined> {
  const { store, chatMembers, memberships, groupHeaders, groupRoll } = services
  for (const id of chatMembers.chats()) {
    const seat = chatMembers.seatOf(id, person)
    if (seat) return { id, name: seat.name }
  }
  for (const id of memberships.ids()) {
    const header = groupHeaders.find(id)?.header
    const seat = header && (await groupRoll.seat(id, header, person).catch(unlessUnreachable))
    if (seat) return { id, name: seat.name }
  }
  const sql = `SELECT post AS id, name FROM comments WHERE author = ? UNION ALL SELECT post, name FROM answers WHERE author = ?
               UNION ALL SELECT post, name FROM reactions WHERE author = ?
               UNION ALL SELECT id, author_name FROM posts WHERE author = ? AND content NOT NULL LIMIT 1`
  const row = store.get<Pick<PostRow, 'id'> & { name: string | null }>(sql, person, person, person, person)
  return row && { id: row.id, name: row.name ?? undefined }
}
