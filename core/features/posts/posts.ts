import { compareVersions } from '../../audience/subjects.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter, type NoticeKind } from '../../base/events.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { POSTS_MARK, postsMark } from '../../people/read-marks.ts'
import { typeOf, type Item, type SpaceId } from '../../spaces/space.ts'
import { toIndexed } from '../../store/words.ts'
import { isTalk } from '../chat/log.ts'
import type { Services } from './module.ts'
import { POST, withEarlierFiles, type Post } from './post.ts'

export interface PostRow {
  serial: number
  id: string
  author: PersonId
  time: number
  revision: number
  envelope: string
  public: number
  history: number
  unread: number
  seed: Uint8Array
  content: Uint8Array
  space: SpaceId
  /** Whether its thread travels in a channel of its own, and not in its space. */
  own_channel: number
  /** The name that the author gave, in a space where they may be a stranger. */
  author_name: string | null
}

const SHORTEST_ID = 4
const WHOLE_ID = /^[0-9a-f]{32}$/

/** The posts on this device: the latest version of each that we could open. */
export class Posts extends Part<Services> {
  /** Emitted inside the transaction, so that whatever belongs to the post goes with it. */
  readonly deleted = new Emitter<PostRow>()
  /** A post has come, been edited or been deleted. Emitted inside the transaction. */
  readonly changed = new Emitter<{ item: Item; before: Post | undefined; post: Post | undefined }>()
  readonly #scrub: () => void

  constructor(services: Services) {
    super(services)
    this.#scrub = services.tasks.debounced('erasing', 0, () => services.store.scrub())
    services.readMarks.moved.on(({ marked, mark }) => {
      const sql = `UPDATE posts SET unread = 0 WHERE unread AND ${POSTS_MARK} = ? AND time <= ?`
      if (marked.startsWith('posts/') && services.store.run(sql, marked, mark) > 0) this.#noteRead()
    })
  }

  /**
   * Marks these posts as seen, or all of them. Other devices get only a read mark, which stops at an author's oldest
   * unread post.
   */
  markRead(ids: string[] | undefined): void {
    const { store, readMarks } = this.services
    store.transaction(() => {
      const chosen = ids ? 'AND id IN (SELECT value FROM json_each(?))' : ''
      const sql = `UPDATE posts SET unread = 0 WHERE unread ${chosen} RETURNING ${POSTS_MARK}`
      const sources = new Set(store.column<`posts/${string}`>(sql, ...(ids ? [JSON.stringify(ids)] : [])))
      for (const source of sources) {
        const theirs = `FROM posts WHERE author = ? AND content NOT NULL AND ${POSTS_MARK} = ?`
        const values = [source.split('/')[1] ?? '', source]
        const firstUnread =
          store.number(`SELECT min(time) ${theirs} AND unread`, ...values) || Number.MAX_SAFE_INTEGER
        readMarks.move(
          source,
          store.number(`SELECT max(time) ${theirs} AND time < ?`, ...values, firstUnread),
        )
      }
      if (sources.size > 0) this.#noteRead()
    })
  }

  /** By its id, or a start of it that matches only one. */
  find(id: string): PostRow {
    const start = id.trim().toLowerCase()
    const sql = "SELECT * FROM posts WHERE id BETWEEN ? AND ? || 'g' AND content IS NOT NULL LIMIT 2"
    const [row, other] = start.length < SHORTEST_ID ? [] : this.services.store.all<PostRow>(sql, start, start)
    if (row && !other) return row
    const problem = other ? 'Several posts start with' : 'There is no post'
    throw new KithError('not-found', `${problem} ${quoted(id)} here. Read the feed, and use an id from it.`)
  }

  /** Whether `find` would find it. */
  has(id: string): boolean {
    return unlessRefused(() => this.find(id)) !== undefined
  }

  exists(id: string): boolean {
    return this.services.store.has('SELECT 1 FROM posts WHERE id = ? AND content IS NOT NULL', id)
  }

  /** The id of a post in the space called `name`. Someone who cannot read that space must give the whole id. */
  idIn(space: SpaceId, name: string, post: string): string {
    const given = post.trim().toLowerCase()
    if (WHOLE_ID.test(given) && !this.exists(given)) return given
    const row = this.find(given)
    if (row.space === space) return row.id
    throw new KithError('not-found', `That post is not in ${quoted(name)}. Read the group for its ids.`)
  }

  /** Takes in one version of a post. */
  receive(entry: Item): void {
    const { identity, store, media, notices, events } = this.services
    const before = store.get<Omit<PostRow, 'content'> & { content: Uint8Array | null }>(
      'SELECT * FROM posts WHERE id = ?',
      entry.id,
    )
    if (before && compareVersions(before, entry) >= 0) return
    const content =
      entry.content && before?.content ? withEarlierFiles(entry.content, before.content) : entry.content
    const post = content && POST.decode(content)
    const serial = before?.serial ?? this.#insert(entry, post)
    const sql =
      'UPDATE posts SET revision = ?, envelope = ?, seed = ?, content = ?, unread = unread AND ? WHERE serial = ?'
    store.run(
      sql,
      entry.revision,
      entry.envelope,
      post ? entry.seed : null,
      content ?? null,
      Number(!!post),
      serial,
    )
    if (post) {
      this.index(serial, entry.id, post)

      if (before && (post.album ?? post.brought))
        media.release(entry.id, { own: entry.author === identity.id, keeps: post.attachments })
      if (before && post.sourceVersion)
        store.run('UPDATE posts SET time = min(?, ?) WHERE serial = ?', post.time, entry.seen, serial)
      notices.requote(entry.id, post.warning ?? post.text)
      if (!this.#mentionsUs(entry.space, post) && notices.about(entry.id, ['mention']).includes(entry.id))
        notices.forget(entry.id)
    } else if (before?.content) {
      store.run('DELETE FROM post_words WHERE rowid = ?', serial)
      store.run('DELETE FROM albums WHERE post = ?', entry.id)
      media.release(entry.id, { own: entry.author === identity.id })
      notices.forgetPost(entry.id)
      this.deleted.emit({ ...before, content: before.content })
    }
    if (before) this.#scrub()
    this.#showInConversation(entry, post)
    this.changed.emit({
      item: entry,
      post,
      before: before?.content ? POST.decode(before.content) : undefined,
    })
    events.changed('feed', ...(typeOf(entry.space) === 'group' ? (['groups'] as const) : []))
  }

  /** Makes a post's words, files and album findable. */
  index(serial: number, id: string, { text, warning, attachments, album }: Post): void {
    const { store, media } = this.services
    const files = attachments.flatMap((each) => [each.alt, 'name' in each && (each.large ?? each).name])
    const words = toIndexed([text, warning, ...files].filter(Boolean).join(' '))
    store.run('REPLACE INTO post_words (rowid, words) VALUES (?, ?)', serial, words)
    if (album) store.run('REPLACE INTO albums VALUES (?, ?)', id, album.of ?? id)
    media.register(id, attachments)
  }

  #noteRead(): void {
    this.services.notices.markPostsRead()
    this.services.events.changed('notices', 'groups')
  }

  #mentionsUs(space: SpaceId, { mentions, everyone }: Post): boolean {
    return (
      mentions.some(({ id }) => id === this.services.identity.id) || (!!everyone && typeOf(space) === 'group')
    )
  }

  #showInConversation(item: Item, post: Post | undefined): void {
    if (!isTalk(item.space)) return
    const message = post && {
      turn: post.time,
      time: post.time,
      text: post.text.slice(0, LIMITS.messageText),
      attachments: [],
    }
    this.services.messageLog.keep(item, message && { ...message, type: 'message' })
  }

  /** A wall's posts wait in the feed, and a conversation announces its own. */
  #noticeOf({ space, public: isPublic }: Item, post: Post): NoticeKind | undefined {
    if (isTalk(space)) return undefined
    if (this.#mentionsUs(space, post)) return 'mention'
    if (post.event && !post.event.cancelled && !isPublic) return 'event'
    return typeOf(space) === 'group' ? 'post' : undefined
  }

  #insert(entry: Item, post: Post | undefined): number {
    const { id, space, author, name, envelope, since, seen } = entry
    const { identity, store, spaces, notices, readMarks, events, clock } = this.services
    // A key that claims to have been granted in the future must not keep new posts out of the feed until then.
    const granted = since > clock.now() + DAY ? 0 : since
    const history =
      post !== undefined && (post.time < granted || (post.imported === true && author !== identity.id))
    // A clock set ahead must not pin a post to the top of the feed.
    const time = Math.min(post?.time ?? 0, seen)
    const isSeen = readMarks.covers(postsMark(author, space), time)
    const unread = !history && !isTalk(space) && author !== identity.id && readMarks.isNews(time) && !isSeen
    const values = [id, author, time, envelope, Number(entry.public), Number(history), Number(unread)]
    const serial = store.number(
      `INSERT INTO posts (id, author, time, envelope, public, history, unread, space, own_channel, author_name, revision)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) RETURNING serial`,
      ...[...values, space, Number(!spaces.of({ space }).reply), name ?? null],
    )
    if (post && !isTalk(space)) events.announce({ type: 'post', id, author, history })
    const kind = !history && post && this.#noticeOf(entry, post)
    if (kind && (unread || kind === 'mention')) {
      notices.add({
        id,
        kind,
        ...(typeOf(space) === 'group' && { space }),
        person: author,
        ...(name && { name }),
        time,
        post: id,
        excerpt: post.warning ?? post.text,
      })
    }
    return serial
  }
}
