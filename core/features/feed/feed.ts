import type { Audiences } from '../../audience/audiences.ts'
import { latestVersion, type Subject } from '../../audience/subjects.ts'
import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import type { Circles } from '../../people/circles.ts'
import type { People } from '../../people/people.ts'
import type { Entries } from '../../spaces/group/entries.ts'
import type { Headers } from '../../spaces/group/headers.ts'
import type { Memberships } from '../../spaces/group/memberships.ts'
import type { Identity } from '../../identity/identity.ts'
import type { Waiting } from '../keeping/views.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import type { Media } from '../media/media.ts'
import type { Ledger } from '../../network/ledger.ts'
import { avatarAmong, fieldsOf, shownTo } from '../profiles/fields.ts'
import { resolveViewer } from '../profiles/viewer.ts'
import type { Store } from '../../store/store.ts'
import { earlierContent } from '../../spaces/wall/earlier.ts'
import type { OwnHead } from '../../spaces/wall/own-head.ts'
import { POST } from '../posts/post.ts'
import type { PostRow, Posts } from '../posts/posts.ts'
import type { PostView, ReadersView } from '../posts/views.ts'
import { toMatch } from '../../store/words.ts'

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

const NOT_FETCHED = 'They see an earlier version, which this device has yet to fetch.'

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

  /** Each post in the version that `who` has, and with the picture that they have of us. */
  viewAs(who: string | null, paging: Paging): PostView[] {
    const { identity, store, audiences } = this.#services
    const person = resolveViewer(this.#services, who)
    const shown = [...audiences.subjects.all().keys()].filter((id) => audiences.versionFor(id, person))
    const avatar = avatarAmong(shownTo(audiences, fieldsOf(store, identity.id), person))
    const where = 'author = ? AND id IN (SELECT value FROM json_each(?))'
    return this.#rows(where, [identity.id, JSON.stringify(shown)], paging).map((row) => {
      const view = this.#view(this.#asSeenBy(person, row))
      return { ...view, author: { ...view.author, avatar } }
    })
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
        .views(audiences.readers(row.id))
        .map((view) => ({ ...view, current: audiences.roster.satisfies(rule, view.id) })),
    }
  }

  unreadCount(): number {
    const sql = `SELECT count(*) FROM posts WHERE unread AND ${IN_FEED}`
    return this.#services.store.number(sql, ...this.#sources())
  }

  /** Why a post of ours does not count as stored, if it does not. */
  waiting(row: PostRow): Waiting | null {
    const { ledger, groupEntries, media } = this.#services
    const isUnsent = row.group_id
      ? groupEntries.isWaiting(row.id)
      : this.#isUnsent(row.id) || ledger.isWallLost
    return isUnsent ? 'unsent' : media.waiting(POST.decode(row.content).attachments)
  }

  #isUnsent(id: string): boolean {
    const { audiences, ownHead } = this.#services
    const subject = audiences.subjects.get(id)
    return (
      audiences.subjects.waiting.has(id) || (!!subject && ownHead.isUnsent(latestVersion(subject).envelope))
    )
  }

  #asSeenBy(person: string | null, row: PostRow): PostRow {
    const { store, audiences } = this.#services
    const version = audiences.versionFor(row.id, person)
    if (!version || version.envelope === audiences.subjects.get(row.id)?.versions.at(-1)?.envelope) return row
    const content =
      earlierContent(store, version) ??
      POST.encode({ ...POST.decode(row.content), text: NOT_FETCHED, warning: undefined, mentions: [] })
    return { ...row, revision: version.revision, content }
  }

  /** The values of `IN_FEED`. */
  #sources(): string[] {
    const { identity, people, memberships } = this.#services
    const authors = [identity.id, ...people.followed().filter((person) => !people.contact(person).muted)]
    return [authors, memberships.ids(), people.silenced()].map((list) => JSON.stringify(list))
  }

  #page(where: string, values: string[], paging: Paging): PostView[] {
    return this.#rows(where, values, paging).map((row) => this.#view(row))
  }

  #rows(where: string, values: string[], { limit, after }: Paging): PostRow[] {
    const { store } = this.#services
    const last = store.get<PostRow>('SELECT time, serial FROM posts WHERE id = ?', after ?? '')
    const sql = `SELECT * FROM posts WHERE content IS NOT NULL AND ${where} AND (time, serial) < (?, ?)
                 ORDER BY time DESC, serial DESC LIMIT ?`
    return store.all<PostRow>(sql, ...values, last?.time ?? Number.MAX_SAFE_INTEGER, last?.serial ?? 0, limit)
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
      readers: audiences.readers(row.id).length,
      ...this.#state(row),
    }
  }

  #state(row: PostRow): { state: 'waiting' | 'stored'; waiting?: Waiting } {
    const waiting = this.waiting(row)
    return waiting ? { state: 'waiting', waiting } : { state: 'stored' }
  }
}
