import { Part } from '../../base/module.ts'
import type { Services } from './module.ts'

/** Which polls have been asked again. Only the author of a poll can replace it. */
export class Reruns extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, posts, events } = services
    posts.changed.on(({ item, post, before }) => {
      const replaces = post?.poll?.replaces
      if (replaces) store.run('REPLACE INTO poll_reruns VALUES (?, ?, ?)', item.id, item.author, replaces)
      else if (before?.poll?.replaces) store.run('DELETE FROM poll_reruns WHERE post = ?', item.id)
      else return
      events.changed('tallies')
    })
  }

  /** The poll that has taken the place of this one. */
  of(poll: string): string | undefined {
    const sql = `SELECT post FROM poll_reruns CROSS JOIN posts ON id = replaces AND posts.author = poll_reruns.author
                 WHERE replaces = ? ORDER BY post`
    return this.services.store.column<string>(sql, poll)[0]
  }
}
