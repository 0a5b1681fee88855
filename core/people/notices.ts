import { iso } from '../base/clock.ts'
import type { NoticeKind } from '../base/events.ts'
import { Part } from '../base/module.ts'
import type { PersonId } from '../identity/id.ts'
import type { Services } from './module.ts'
import type { NoticeView } from './notice-views.ts'

const EXCERPT = 140
const KEPT = 2000
const NOT_BLOCKED = 'person NOT IN (SELECT value FROM json_each(?))'

/** What a space that is set to mentions only keeps quiet about. */
const ROUTINE: NoticeKind[] = ['post', 'event', 'message']

/** Nobody did these, so nobody's being muted silences them. */
const FROM_KITH: NoticeKind[] = ['reminder', 'last-admin', 'poll-stranded']

const shortened = (text: string): string => text.slice(0, EXCERPT).toWellFormed()

interface Notice {
  id: string
  kind: NoticeKind
  person: PersonId
  /** The name that they gave, for when we know no other. */
  name?: string
  /** When they did it, by their clock. */
  time?: number
  post?: string
  /** The group, chat or conversation that it happened in, whose alerts decide how loud it is. */
  space?: string
  excerpt?: string
}

type Row = Omit<NoticeView, 'person' | 'time' | 'unread'> & {
  person: string
  name: string
  time: number
  unread: number
}

/** What other people did that concerns this one. */
export class Notices extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, readMarks, events } = services
    readMarks.moved.on(({ marked, mark }) => {
      if (marked !== 'notices') return
      if (store.run('UPDATE notices SET unread = 0 WHERE unread AND time <= ?', mark) > 0)
        events.changed('notices')
    })
  }

  add({ id, kind, person, name, time, post, space, excerpt = '' }: Notice): void {
    const { identity, store, people, readMarks, alerts, events, clock } = this.services
    const level = space === undefined ? 'all' : alerts.of(space)
    if (level !== 'all' && ROUTINE.includes(kind)) return
    const { muted, blocked } = people.contact(person)
    const happened = time ?? Infinity
    const isOld = readMarks.isBeforeRestore(happened)
    if (!FROM_KITH.includes(kind) && (person === identity.id || muted || blocked)) return
    if (!readMarks.isNews(happened)) return
    const unread = kind === 'message' || !readMarks.covers('notices', happened)
    const shown = people.view(person, name).name
    if (kind !== 'message') {
      const values = [
        id,
        kind,
        person,
        shown,
        isOld ? happened : clock.now(),
        post ?? null,
        shortened(excerpt),
      ]
      if (
        store.run(
          'INSERT OR IGNORE INTO notices VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
          ...values,
          Number(unread),
          space ?? null,
        ) === 0
      )
        return
      store.run('DELETE FROM notices WHERE rowid <= last_insert_rowid() - ?', KEPT)
      events.changed('notices')
    }
    if (unread && !isOld && level !== 'off')
      events.announce({
        type: 'notice',
        id,
        kind,
        person,
        name: shown,
        post: post ?? null,
        space: space ?? null,
      })
  }

  list(limit: number): NoticeView[] {
    const { store, people } = this.services
    return store
      .all<Row>(
        `SELECT * FROM notices WHERE ${NOT_BLOCKED} ORDER BY rowid DESC LIMIT ?`,
        this.#blocked(),
        limit,
      )
      .map(({ name, ...row }) => ({
        ...row,
        person: people.view(row.person, name),
        time: iso(row.time),
        unread: row.unread === 1,
      }))
  }

  unreadCount(): number {
    return this.services.store.number(
      `SELECT count(*) FROM notices WHERE unread AND ${NOT_BLOCKED}`,
      this.#blocked(),
    )
  }

  markRead(): void {
    const { store, readMarks, events, clock } = this.services
    store.transaction(() => {
      if (store.run('UPDATE notices SET unread = 0 WHERE unread') === 0) return
      readMarks.move('notices', clock.now())
      events.changed('notices')
    })
  }

  /** The ids of the notices of these kinds about a post. */
  about(post: string, kinds: NoticeKind[]): string[] {
    const sql = 'SELECT id FROM notices WHERE post = ? AND kind IN (SELECT value FROM json_each(?))'
    return this.services.store.column(sql, post, JSON.stringify(kinds))
  }

  /** What a notice quotes has changed. */
  requote(id: string, excerpt: string): void {
    const { store, events } = this.services
    const text = shortened(excerpt)
    if (store.run('UPDATE notices SET excerpt = ? WHERE id = ? AND excerpt <> ?', text, id, text) > 0)
      events.changed('notices')
  }

  forget(id: string): void {
    const { store, events } = this.services
    if (store.run('DELETE FROM notices WHERE id = ?', id) > 0) events.changed('notices')
  }

  /** For a notice that only says that a post has come, once that post has been read. */
  markPostsRead(): void {
    const sql = `UPDATE notices SET unread = 0 WHERE unread AND kind IN ('post', 'event')
                 AND EXISTS (SELECT 1 FROM posts WHERE posts.id = notices.post AND NOT posts.unread)`
    this.services.store.run(sql)
  }

  forgetPost(post: string): void {
    if (this.services.store.run('DELETE FROM notices WHERE post = ?', post) > 0)
      this.services.events.changed('notices')
  }

  #blocked(): string {
    return JSON.stringify(this.services.people.blocked())
  }
}
