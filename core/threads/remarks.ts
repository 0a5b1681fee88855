import { iso, type Clock } from '../base/clock.ts'
import type { Events } from '../base/events.ts'
import type { PostRow } from '../feed/posts.ts'
import type { PostView, ReactionView } from '../feed/views.ts'
import type { People } from '../friends/people.ts'
import type { Entries } from '../groups/entries.ts'
import type { Identity } from '../identity/identity.ts'
import type { Note } from '../identity/note.ts'
import type { Channels } from '../network/channels.ts'
import type { Notices } from '../notices/notices.ts'
import type { Store } from '../store/store.ts'
import type { Remark } from './remark.ts'
import type { ThreadView } from './views.ts'

interface Services {
  identity: Identity
  store: Store
  channels: Channels
  people: People
  groupEntries: Entries
  notices: Notices
  events: Events
  clock: Clock
}

interface CommentRow {
  id: string
  author: string
  name: string
  time: number
  parent: string | null
  text: string
}

export interface Moderation {
  turn: number
  hidden: string[]
  kept: string[] | undefined
}

type Of<T extends Remark['type']> = Extract<Remark, { type: T }>

/** The comments, reactions and moderation on this device, and what they add up to. */
export class Remarks {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
  }

  /** Gives the same result in whatever order notes arrive. */
  apply(post: PostRow, note: Note<Remark>): void {
    const { id, author, body } = note
    if (body.type === 'comment') this.#comment(post, { ...note, body })
    else if (body.type === 'reaction') this.#react(post, { ...note, body })
    else if (author === post.author) {
      this.#services.store.run(
        `INSERT INTO moderation VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
           (turn, note, hidden, kept) = (excluded.turn, excluded.note, excluded.hidden, excluded.kept)
         WHERE (excluded.turn, excluded.note) > (turn, note)`,
        ...[
          post.id,
          body.turn,
          id,
          JSON.stringify(body.hidden),
          body.kept ? JSON.stringify(body.kept) : null,
        ],
      )
    }
    this.#services.events.changed('threads', 'feed')
  }

  moderation(post: string): Moderation {
    const sql = 'SELECT turn, hidden, kept FROM moderation WHERE post = ?'
    const row = this.#services.store.get<{ turn: number; hidden: string; kept: string | null }>(sql, post)
    const list = (json: string): string[] => JSON.parse(json) as string[]
    return {
      turn: row?.turn ?? 0,
      hidden: list(row?.hidden ?? '[]'),
      kept: row?.kept ? list(row.kept) : undefined,
    }
  }

  view(post: PostRow): ThreadView {
    const { channels, people, groupEntries } = this.#services
    const { hidden, kept } = this.moderation(post.id)
    const rows = this.#visible(post)
    const earlier = new Set<string>()
    const comments = rows.map((row): ThreadView['comments'][number] => {
      // An answer to something that is hidden here, or that claims to come later, stands on its own.
      const parent = row.parent !== null && earlier.has(row.parent) ? row.parent : null
      earlier.add(row.id)
      return {
        id: row.id,
        author: people.view(row.author, row.name),
        time: iso(row.time),
        text: row.text,
        parent,
        reactions: this.#reactions(post.id, row.id),
        hidden: hidden.includes(row.id),
        state: (post.group_id ? groupEntries : channels).isWaiting(row.id) ? 'waiting' : 'stored',
      }
    })
    return { closed: kept !== undefined, comments }
  }

  activity(post: PostRow): Pick<PostView, 'comments' | 'reactions'> {
    return { comments: this.#visible(post).length, reactions: this.#reactions(post.id, '') }
  }

  forget(post: string): void {
    for (const table of ['comments', 'reactions', 'moderation'])
      this.#services.store.run(`DELETE FROM ${table} WHERE post = ?`, post)
  }

  #visible(post: PostRow): CommentRow[] {
    const { identity, store, people } = this.#services
    const rows = store.all<CommentRow>(
      'SELECT id, author, name, time, parent, text FROM comments WHERE post = ? ORDER BY turn, time, id',
      post.id,
    )
    if (rows.length === 0) return rows
    const { hidden, kept } = this.moderation(post.id)
    const [isHidden, isKept] = [new Set(post.author === identity.id ? [] : hidden), kept && new Set(kept)]
    return rows.filter(
      ({ id, author }) => !isHidden.has(id) && (isKept?.has(id) ?? true) && !people.contact(author).blocked,
    )
  }

  #reactions(post: string, target: string): ReactionView[] {
    const { identity, store, people } = this.#services
    const sql = 'SELECT author, emoji FROM reactions WHERE post = ? AND target = ? AND emoji NOT NULL'
    const rows = store
      .all<{ author: string; emoji: string }>(sql, post, target)
      .filter(({ author }) => !people.contact(author).blocked)
    return [...Map.groupBy(rows, ({ emoji }) => emoji)]
      .map(([emoji, all]) => ({
        emoji,
        count: all.length,
        mine: all.some(({ author }) => author === identity.id),
      }))
      .sort((a, b) => b.count - a.count || (a.emoji < b.emoji ? -1 : 1))
  }

  #isOurs(post: PostRow, comment: string | undefined): boolean {
    const { identity, store } = this.#services
    if (comment === undefined) return post.author === identity.id
    return (
      store.column('SELECT author FROM comments WHERE post = ? AND id = ?', post.id, comment)[0] ===
      identity.id
    )
  }

  #comment(post: PostRow, { id, author, body, content }: Note<Of<'comment'>>): void {
    const { store, notices, clock } = this.#services
    const { name, turn, parent, text } = body
    const time = Math.min(body.time, clock.now())
    store.run(
      'INSERT OR IGNORE INTO comments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      post.id,
      id,
      author,
      name,
      turn,
      time,
      parent ?? null,
      text,
      content,
    )
    const kind =
      parent && this.#isOurs(post, parent) ? 'reply' : this.#isOurs(post, undefined) ? 'comment' : undefined
    if (kind && !this.moderation(post.id).kept)
      notices.add({ id, kind, person: author, name, time, post: post.id, excerpt: text })
  }

  #react(post: PostRow, { id, author, body: { turn, name, comment, emoji } }: Note<Of<'reaction'>>): void {
    const changed = this.#services.store.run(
      `INSERT INTO reactions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         (turn, note, emoji) = (excluded.turn, excluded.note, excluded.emoji)
       WHERE (excluded.turn, excluded.note) > (turn, note)`,
      ...[post.id, comment ?? '', author, turn, id, emoji],
    )
    if (!changed || !emoji || !this.#isOurs(post, comment)) return
    // One notice for each person and target, however often they change their mind.
    const once = `${post.id}/${comment ?? ''}/${author}`
    this.#services.notices.add({
      id: once,
      kind: 'reaction',
      person: author,
      name,
      time: turn,
      post: post.id,
      excerpt: emoji,
    })
  }
}
