import { iso } from '../../base/clock.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import type { ReadersView, SpaceId } from '../../spaces/space.ts'
import type { Waiting } from '../../spaces/views.ts'
import { earlierContent } from '../../spaces/wall/earlier.ts'
import { toMatch } from '../../store/words.ts'
import { isTalk } from '../chat/log.ts'
import { POST } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { PostView } from '../posts/views.ts'
import { avatarAmong, fieldsOf, shownTo } from '../profiles/fields.ts'
import { resolveViewer } from '../profiles/viewer.ts'
import type { Services } from './module.ts'
import type { FoundView, ThingView } from './views.ts'

interface Paging {
  limit: number
  after?: string | undefined
}

const NOT_FETCHED = 'They see an earlier version, which this device has yet to fetch.'

/** A unary `+` stops SQLite from using that column's index. It then uses the one by time, and can stop after a page. */
const IN_FEED = `+space IN (SELECT value FROM json_each(?)) AND +author NOT IN (SELECT value FROM json_each(?))`

/** The stored posts, as lists and views. Nothing here touches the network. */
export class Feed extends Part<Services> {
  list({ from, ...paging }: Paging & { from?: string | undefined }): PostView[] {
    if (from === undefined) return this.#page(`NOT history AND ${IN_FEED}`, this.#sources(), paging)
    return this.inSpace(this.services.people.resolve(from), paging)
  }

  /** History included. */
  inSpace(space: SpaceId, paging: Paging): PostView[] {
    const blocked = JSON.stringify(this.services.people.blocked())
    return this.#page(
      'space = ? AND +author NOT IN (SELECT value FROM json_each(?))',
      [space, blocked],
      paging,
    )
  }

  /** Each post in the version that `who` has, and with the picture that they have of us. */
  viewAs(who: string | null, paging: Paging): PostView[] {
    const { identity, store, audiences } = this.services
    const person = resolveViewer(this.services, who)
    const shown = [...audiences.subjects.all().keys()].filter((id) => audiences.versionFor(id, person))
    const avatar = avatarAmong(shownTo(audiences, fieldsOf(store, identity.id), person))
    const where = 'author = ? AND id IN (SELECT value FROM json_each(?))'
    return this.#rows(where, [identity.id, JSON.stringify(shown)], paging).map((row) => {
      const view = this.#view(this.#asSeenBy(person, row))
      return { ...view, author: { ...view.author, avatar } }
    })
  }

  /** A post is found by its own words, or by those of its comments. */
  search(query: string, paging: Paging): FoundView[] {
    const match = toMatch(query)
    if (!match) return []
    const comments = this.services.threads.search(query)
    const where = `(+serial IN (SELECT rowid FROM post_words WHERE post_words MATCH ?)
                    OR +id IN (SELECT value FROM json_each(?))) AND author NOT IN (SELECT value FROM json_each(?))`
    const lists = [[...comments.keys()], this.services.people.blocked()].map((list) => JSON.stringify(list))
    return this.#page(where, [match, ...lists], paging).map((post) => ({
      ...post,
      matches: comments.get(post.id) ?? [],
    }))
  }

  get(post: string): PostView {
    return this.#view(this.services.posts.find(post))
  }

  identify(id: string): ThingView {
    const { posts, threads, messagePages } = this.services
    const post = unlessRefused(() => posts.find(id))
    if (post) return { kind: 'post', id: post.id, post: post.id }
    const [comment, message] = [
      unlessRefused(() => threads.find(id)),
      unlessRefused(() => messagePages.find(id)),
    ]
    if (comment) return { kind: 'comment', ...comment }
    if (message) return { kind: 'message', id: message.id }
    throw new KithError(
      'not-found',
      `There is no single post, comment or message ${quoted(id)} here. Read the feed, and use an id from it.`,
    )
  }

  readers(post: string): ReadersView {
    const { posts, spaces } = this.services
    const row = posts.find(post)
    return spaces.of(row).readers(row.id)
  }

  unreadCount(): number {
    const sql = `SELECT count(*) FROM posts WHERE unread AND ${IN_FEED}`
    return this.services.store.number(sql, ...this.#sources())
  }

  /** Why a post of ours does not count as stored, if it does not. */
  waiting(row: PostRow): Waiting | null {
    const { spaces, media } = this.services
    return spaces.of(row).isWaiting(row.id) ? 'unsent' : media.waiting(POST.decode(row.content).attachments)
  }

  #asSeenBy(person: string | null, row: PostRow): PostRow {
    const { store, audiences } = this.services
    const version = audiences.versionFor(row.id, person)
    if (!version || version.envelope === audiences.subjects.get(row.id)?.versions.at(-1)?.envelope) return row
    const content =
      earlierContent(store, version) ??
      POST.encode({ ...POST.decode(row.content), text: NOT_FETCHED, warning: undefined, mentions: [] })
    return { ...row, revision: version.revision, content }
  }

  /** The values of `IN_FEED`. */
  #sources(): string[] {
    const { identity, people, memberships } = this.services
    const spaces = [identity.id, ...people.followed(), ...memberships.ids()]
    return [spaces, people.silenced()].map((list) => JSON.stringify(list))
  }

  #page(where: string, values: string[], paging: Paging): PostView[] {
    return this.#rows(where, values, paging).map((row) => this.#view(row))
  }

  #rows(where: string, values: string[], { limit, after }: Paging): PostRow[] {
    const { store } = this.services
    const last = store.get<PostRow>('SELECT time, serial FROM posts WHERE id = ?', after ?? '')
    const sql = `SELECT * FROM posts WHERE content IS NOT NULL AND ${where} AND (time, serial) < (?, ?)
                 ORDER BY time DESC, serial DESC LIMIT ?`
    return store.all<PostRow>(sql, ...values, last?.time ?? Number.MAX_SAFE_INTEGER, last?.serial ?? 0, limit)
  }

  #view(row: PostRow): PostView {
    const { identity, spaces, people, threads, chats, calendar, openPolls } = this.services
    const {
      text,
      warning,
      attachments,
      mentions,
      everyone,
      poll,
      event,
      openPoll,
      album,
      imported,
      sourceVersion,
    } = POST.decode(row.content)
    const space = spaces.of(row)
    const { audience, group } = space.place()
    const readers = row.author === identity.id ? space.readerCount(row.id) : undefined
    return {
      id: row.id,
      author: people.view(row.author, row.author_name ?? undefined),
      time: iso(row.time),
      text,
      warning: warning ?? null,
      attachments: attachments.map(viewAttachment),
      mentions,
      ...(poll && { poll: { options: poll.options } }),
      ...(event && { event: calendar.view(row) }),
      ...(openPoll && { openPoll: openPolls.view(row) }),
      ...(album && { album: { id: album.of ?? row.id } }),
      ...(imported && { imported }),
      ...(everyone && group && { everyone }),
      ...(isTalk(row.space) && { chat: chats.named(row.space) }),
      edited: row.revision > 0 && !sourceVersion,
      public: row.public === 1,
      unread: row.unread === 1,
      ...threads.activity(row),
      group,
      own: readers === undefined ? null : { audience, readers, ...this.#state(row) },
    }
  }

  #state(row: PostRow): { state: 'waiting' | 'stored'; waiting?: Waiting; percent?: number } {
    const waiting = this.waiting(row)
    const percent =
      waiting === 'files' && this.services.media.percentStored(POST.decode(row.content).attachments)
    return waiting ? { state: 'waiting', waiting, ...(percent && { percent }) } : { state: 'stored' }
  }
}
