import { boxSecret } from '../../spaces/group/card.ts'
import type { PostRow } from '../posts/posts.ts'
import { threadChannel } from '../threads/remark.ts'
import type { Services } from './module.ts'

/**
 * 0.1.0 marked as read what it did not understand, such as a welcome to a chat or the edit of a comment. So after the
 * update, conversations, threads and groups are read once more from their start.
 */
export function rereadAfterUpdate({ store, channels, friendships }: Services): void {
  if (store.setting('reread') === null) return
  store.transaction(() => {
    for (const person of friendships.table.all().keys())
      channels.rewind(friendships.secret(person, 'message-channel'))
    for (const post of store.all<PostRow>(
      'SELECT id, seed FROM posts WHERE own_channel AND content NOT NULL',
    ))
      channels.rewind(threadChannel(post))
    const epochs = 'UPDATE group_epochs SET settled = 0 WHERE key NOT NULL RETURNING group_id AS id, key'
    for (const { id, key } of store.all<{ id: string; key: Uint8Array }>(epochs))
      channels.rewind(boxSecret(id, key))
    for (const table of ['group_entries', 'group_notes']) store.run(`DELETE FROM ${table}`)
    store.setSetting('reread', null)
  })
}
