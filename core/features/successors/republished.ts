import { Emitter } from '../../base/events.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import { POST, type Post } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'

/** A post that is published again after a rescue takes the place of its earlier copy, so that a friend sees it once. */
export class Republished extends Part<Services> {
  /** Emitted inside a transaction. */
  readonly replaced = new Emitter<{ old: string; id: string }>()

  constructor(services: Services) {
    super(services)
    services.posts.changed.on(({ item, post }) => post && this.#replace(item.id, item.author, post))
    // Public posts can arrive before the new identity is confirmed.
    services.retirements.table.changed.on(({ value: { to } }) => {
      const sql = 'SELECT * FROM posts WHERE author = ? AND space = author AND content NOT NULL'
      for (const { id, author, content } of to ? services.store.all<PostRow>(sql, to) : [])
        this.#replace(id, author, POST.decode(content))
    })
  }

  #replace(id: string, author: PersonId, { formerly = [] }: Post): void {
    const { identity, store, retirements, posts, places, notices } = this.services
    for (const former of formerly) {
      if (!retirements.succeeds(author, former.author)) continue
      const old = subjectId(former.author, former.seed)
      this.replaced.emit({ old, id })
      // The owner's copy goes only when its thread has moved.
      if (author === identity.id || !posts.exists(old)) continue
      const sql =
        'UPDATE posts SET (unread, history) = (SELECT unread, history FROM posts WHERE id = ?) WHERE id = ?'
      store.run(sql, old, id)
      notices.forget(id)
      places.eraseWall(former.author, old)
    }
  }
}
