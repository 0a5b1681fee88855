/** Every photo and video in the posts and messages on this device. */
import { iso } from '../../base/clock.ts'
import type { PersonId } from '../../identity/id.ts'
import type { PersonView } from '../../people/views.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import { MESSAGE } from '../../spaces/conversation/letter.ts'
import { POST } from '../posts/post.ts'
import type { Services } from './module.ts'
import type { PicturesView, PictureView } from './views.ts'

const WITH_FILES = `SELECT id, author, author_name AS name, time, content, 1 AS isPost FROM posts WHERE id IN (SELECT owner FROM attachments)
                    UNION ALL SELECT id, author, NULL, time, content, 0 FROM messages
                    WHERE kind = 'message' AND id IN (SELECT owner FROM attachments)`

interface Row {
  id: string
  author: PersonId
  name: string | null
  time: number
  content: Uint8Array
  isPost: number
}

/** The newest first. `limit` counts posts and messages. */
export function listPictures(
  { store, people }: Services,
  { by, after, limit }: { by: PersonId | undefined; after?: string | undefined; limit: number },
): PicturesView {
  const [time = Number.MAX_SAFE_INTEGER, id = ''] = after?.split('/') ?? []
  const rows = store.all<Row>(
    `SELECT * FROM (${WITH_FILES}) WHERE author = coalesce(?, author) AND author NOT IN (SELECT value FROM json_each(?))
     AND (time, id) < (?, ?) ORDER BY time DESC, id DESC LIMIT ?`,
    ...[by ?? null, JSON.stringify(people.blocked()), Number(time), id, limit],
  )
  const pictures = rows.flatMap((row): PictureView[] => {
    const { attachments, warning = null } = row.isPost
      ? POST.decode(row.content)
      : { ...MESSAGE.decode(row.content), warning: null }
    const from = {
      item: row.id,
      author: people.view(row.author, row.name ?? undefined),
      time: iso(row.time),
      warning,
    }
    return attachments
      .map(viewAttachment)
      .flatMap((each) => ((each.width ?? each.clip?.width) ? { ...each, ...from } : []))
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
