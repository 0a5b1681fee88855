import { MESSAGE } from '../../spaces/conversation/letter.ts'
import { POST } from '../posts/post.ts'
import type { Services } from './module.ts'

/** After an update, works out again what is derived from stored posts, messages and comments: words, albums and files. */
export function reindexAfterUpdate({ store, posts, messageLog, comments }: Services): void {
  if (store.setting('reindex') === null) return
  type Row = { serial: number; id: string; content: Uint8Array }
  store.transaction(() => {
    for (const { serial, id, content } of store.all<Row>(
      'SELECT serial, id, content FROM posts WHERE content NOT NULL',
    ))
      posts.index(serial, id, POST.decode(content))
    for (const { serial, id, content } of store.all<Row>(
      'SELECT serial, id, content FROM messages WHERE length(content) > 0',
    ))
      messageLog.index(serial, id, MESSAGE.decode(content))
    comments.reindex()
    store.setSetting('reindex', null)
  })
}
