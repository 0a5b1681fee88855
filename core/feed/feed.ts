import type { Audiences } from '../audience/audiences.ts'
import type { Subject } from '../audience/subjects.ts'
import { iso } from '../base/clock.ts'
import { KithError } from '../base/errors.ts'
import type { Circles } from '../friends/circles.ts'
import type { People } from '../friends/people.ts'
import type { Entries } from '../groups/entries.ts'
import type { Headers } from '../groups/headers.ts'
import type { Memberships } from '../groups/memberships.ts'
import type { Identity } from '../identity/identity.ts'
import type { Waiting } from '../keeping/views.ts'
import { viewAttachment } from '../media/attachment.ts'
import type { Media } from '../media/media.ts'
import type { Ledger } from '../network/ledger.ts'
import type { Store } from '../store/store.ts'
import type { OwnHead } from '../wall/own-head.ts'
import { POST } from './post.ts'
import type { PostRow, Posts } from './posts.ts'
import type { PostView, ReadersView } from './views.ts'
import { toMatch } from './words.ts'

interface Services {
  identity: Identity
  store: Store
  audiences: Audiences
  ownHead: OwnHead
  ledger: Ledger
  media: Media
  people: People
  circles: Circles
  posts: Posts
  memberships: Memberships
  groupHeaders: Headers
  groupEntries: Entries
  /** What a post's thread adds to its view. */
  activity: (post: PostRow) => Pick<PostView, 'comments' | 'reactions'>
}

interface Paging {
  limit: number
  after?: string | undefined
}

/** The pluses keep SQLite on the index by time, where it can stop after one page. */
const IN_FEED = `iif(group_id IS NULL, +author IN (SELECT value FROM json_each(?)),
  +group_id IN (SELECT value FROM json_each(?)) AND +author NOT IN (SELECT value FROM json_each(?)))`

/** The stored posts, as lists and views. Nothing here touches the network. */
export class Feed {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
  }

  list({ from, ...paging }: Paging & { from?: string | undefined }): PostView[] {
    if (from === undefined) return this.#page(`NOT history AND ${IN_FEED}`, this.#sources(), paging)
    const author = this.#services.people.resolve(from)
    return this.#services.people.contact(author).blocked
      ? []
      : this.#page('author = ? AND group_id IS NULL', [author], paging)
  }

  inGroup(group: string, paging: Paging): PostView[] {
    const blocked = JSON.stringify(this.#services.people.blocked())
    return this.#page(
      'group_id = ? AND +author NOT IN (SELECT value FROM json_each(?))',
      [group, blocked],
      paging,
    )
  }

  viewAs(who: string | null, paging: Paging): PostView[] {
    const { identity, audiences, people } = this.#services
    const person = who === null ? null : people.resolve(who)
    const shown = [...audiences.subjects.all()]
      .filter(([, subject]) => audiences.shows(subject, person))
      .map(([id]) => id)
    return this.#page(
      'author = ? AND id IN (SELECT value FROM json_each(?))',
      [identity.id, JSON.stringify(shown)],
      paging,
    )
  }

  search(query: string, paging: Paging): PostView[] {
    const match = toMatch(query)
    if (!match) return []
    const where = `+serial IN (SELECT rowid FROM post_words WHERE post_words MATCH ?)
                   AND author NOT IN (SELECT value FROM json_each(?))`
    return this.#page(where, [match, JSON.stringify(this.#services.people.blocked())], paging)
  }

  get(post: string): PostView {
    return this.#view(this.#services.posts.find(post))
  }

  readers(post: string): ReadersView {
    const { audiences, people, posts } = this.#services
    const row = posts.find(post)
    if (row.group_id) throw new KithError('usage', "That post is for a group's members. List them instead.")
    const subject = audiences.subjects.get(row.id)
    if (!subject) throw new KithError('not-yours', 'Only its author knows who can read a post.')
    const rule = audiences.ruleOf(subject)
    return {
      public: audiences.isPublic(subject),
      people: people
        .views(audiences.readers(subject))
        .map((view) => ({ ...view, current: audiences.roster.satisfies(rule, view.id) })),
    }
  }

  unreadCount(): number {
    const sql = `SELECT count(*) FROM posts WHERE unread AND ${IN_FEED}`
    return this.#services.store.number(sql, ...this.#sources())
  }

  /** Why a post of ours does not count as stored, if it does not. */
  waiting(row: PostRow): Waiting | null {
    const { ownHead, ledger, groupEntries, media } = this.#services
    const isUnsent = row.group_id
      ? groupEntries.isWaiting(row.id)
      : ownHead.isUnsent(row.envelope) || ledger.isWallLost
    return isUnsent ? 'unsent' : media.waiting(POST.decode(row.content).attachments)
  }

  /** The values of `IN_FEED`. */
  #sources(): string[] {
    const { identity, people, memberships } = this.#services
    const authors = [identity.id, ...people.followed().filter((person) => !people.contact(person).muted)]
    return [authors, memberships.ids(), people.silenced()].map((list) => JSON.stringify(list))
  }

  #page(where: string, values: string[], { limit, after }: Paging): PostView[] {
    const { store } = this.#services
    const last = store.get<PostRow>('SELECT time, serial FROM posts WHERE id = ?', after ?? '')
    const sql = `SELECT * FROM posts WHERE content IS NOT NULL AND ${where} AND (time, serial) < (?, ?)
                 ORDER BY time DESC, serial DESC LIMIT ?`
    const rows = store.all<PostRow>(
      sql,
      ...values,
      last?.time ?? Number.MAX_SAFE_INTEGER,
      last?.serial ?? 0,
      limit,
    )
    return rows.map((row) => this.#view(row))
  }

  #view(row: PostRow): PostView {
    const { identity, audiences, people, activity } = this.#services
    const { text, warning, attachments, mentions, poll } = POST.decode(row.content)
    const subject = row.author === identity.id ? audiences.subjects.get(row.id) : undefined
    return {
      id: row.id,
      author: people.view(row.author, row.author_name ?? undefined),
      time: iso(row.time),
      text,
      warning: warning ?? null,
      attachments: attachments.map(viewAttachment),
      mentions,
      ...(poll && { poll: { options: poll.options } }),
      edited: row.revision > 0,
      public: row.public === 1,
      unread: row.unread === 1,
      ...activity(row),
      ...(row.group_id
        ? this.#place(row, row.group_id)
        : { group: null, own: subject ? this.#own(subject, row) : null }),
    }
  }

  #place(row: PostRow, id: string): Pick<PostView, 'group' | 'own'> {
    const { identity, memberships, groupHeaders } = this.#services
    const { name = 'A group that you left', members = 0 } = groupHeaders.find(id)?.header ?? {}
    return {
      group: { id, name, administered: memberships.administers(id) },
      own: row.author === identity.id ? { audience: name, readers: members, ...this.#state(row) } : null,
    }
  }

  #own(subject: Subject, row: PostRow): PostView['own'] {
    const { audiences, circles } = this.#services
    return {
      audience: circles.describe(audiences.ruleOf(subject)),
      readers: audiences.readers(subject).size,
      ...this.#state(row),
    }
  }

  #state(row: PostRow): { state: 'waiting' | 'stored'; waiting?: Waiting } {
    const waiting = this.waiting(row)
    return waiting ? { state: 'waiting', waiting } : { state: 'stored' }
  }
}
