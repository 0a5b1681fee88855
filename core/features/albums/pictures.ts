/** Every photo and video in the posts, comments and messages on this device. */
import { iso } from '../../base/clock.ts'
import type { PersonId } from '../../identity/id.ts'
import type { PersonView } from '../../people/views.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import { MESSAGE } from '../../spaces/conversation/letter.ts'
import type { AttachmentView } from '../../spaces/views.ts'
import { POST } from '../posts/post.ts'
import type { Services } from './module.ts'
import type { PicturesView, PictureView } from './views.ts'

const WITH_FILES = `SELECT id, author, author_name AS name, time, content, 'post' AS kind, id AS post FROM posts WHERE id IN (SELECT owner FROM attachments)
                    UNION ALL SELECT id, author, NULL, time, content, 'message', id FROM messages
                    WHERE kind = 'message' AND id IN (SELECT owner FROM attachments)
                    UNION ALL SELECT id, author, name, time, content, 'comment', post FROM comments WHERE id IN (SELECT owner FROM attachments)`

interface Row {
  id: string
  author: PersonId
  name: string | null
  time: number
  content: Uint8Array
  kind: 'post' | 'message' | 'comment'
  post: string
}

/** A comment's photos are behind its post's warning, and are hidden with the comment. */
function filesOf(
  { posts, threads }: Services,
  row: Row,
): { files: AttachmentView[]; warning: string | null } {
  if (row.kind === 'message')
    return { files: MESSAGE.decode(row.content).attachments.map(viewAttachment), warning: null }
  const { attachments, warning = null } = POST.decode(
    row.kind === 'post' ? row.content : posts.find(row.post).content,
  )
  if (row.kind === 'post') return { files: attachments.map(viewAttachment), warning }
  return {
    files:
      threads.get(row.post).comments.find(({ id, hidden }) => id === row.id && !hidden)?.attachments ?? [],
    warning,
  }
}

/** The newest first. `limit` counts posts and messages. */
export function listPictures(
  services: Services,
  { by, after, limit }: { by: PersonId | undefined; after?: string | undefined; limit: number },
): PicturesView {
  const { store, people } = services
  const [time = Number.MAX_SAFE_INTEGER, id = ''] = after?.split('/') ?? []
  const rows = store.all<Row>(
    `SELECT * FROM (${WITH_FILES}) WHERE author = coalesce(?, author) AND author NOT IN (SELECT value FROM json_each(?))
     AND (time, id) < (?, ?) ORDER BY time DESC, id DESC LIMIT ?`,
    ...[by ?? null, JSON.stringify(people.blocked()), Number(time), id, limit],
  )
  const pictures = rows.flatMap((row): PictureView[] => {
    const { files, warning } = filesOf(services, row)
    const from = {
      item: row.id,
      author: people.view(row.author, row.name ?? undefined),
      time: iso(row.time),
      warning,
    }
    return files.flatMap((each) => ((each.width ?? each.clip?.width) ? { ...each, ...from } : []))
  })
  const last = rows[limit - 1]
  return { pictures, next: last ? `${last.time}/${last.id}` : null }
}

/** Everyone from whom there is a file here. */
export function listSenders({ store, people }: Services): PersonView[] {
  return store
    .all<Pick<Row, 'author' | 'name'>>(
      `SELECT author, max(name) AS name FROM (${WITH_FILES}) GROUP BY author`,
    )
    .filter(({ author }) => !people.contact(author).blocked)
    .map(({ author, name }) => people.view(author, name ?? undefined))
    .sort((a, b) => a.name.localeCompare(b.name))
}
