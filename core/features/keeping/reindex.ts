import { MESSAGE } from '../../spaces/conversation/letter.ts'
import { toIndexed } from '../../store/words.ts'
import { POST } from '../posts/post.ts'
import type { Services } from './module.ts'

/** After an update, works out again what is derived from stored posts, messages and comments: words, albums and files. */
export function reindexAfterUpdate({ store, posts, media }: Services): void {
  if (store.setting('reindex') === null) return
  type Row = { serial: number; id: string; content: Uint8Array }
  store.transaction(() => {
    for (const { serial, id, content } of store.all<Row>(
      'SELECT serial, id, content FROM posts WHERE content NOT NULL',
    ))
      posts.index(serial, id, POST.decode(content))
    for (const { serial, id, content } of store.all<Row>(
      'SELECT serial, id, content FROM messages WHERE length(content) > 0',
    )) {
      const { text, attachments } = MESSAGE.decode(content)
      store.run('REPLACE INTO message_words (rowid, words) VALUES (?, ?)', serial, toIndexed(text))
      media.register(id, attachments)
    }
    for (const { words, text } of store.all<{ words: number; text: string }>(
      'SELECT words, text FROM comments',
    ))
      store.run('REPLACE INTO comment_words (rowid, words) VALUES (?, ?)', words, toIndexed(text))
    store.setSetting('reindex', null)
  })
}
