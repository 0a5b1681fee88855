import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { Note } from '../../identity/note.ts'
import type { PostRow } from '../posts/posts.ts'
import type { PostView, ReactionView } from '../posts/views.ts'
import type { Services } from './module.ts'
import type { Remark } from './remark.ts'
import type { Standing } from './rulings.ts'
import type { ThreadView } from './views.ts'

interface CommentRow {
  id: string
  author: string
  name: string
  time: number
  parent: string | null
  text: string
  /** While a ruling is fetched, a comment is in `doubt` until the ruling lists it. One of ours that it leaves out is `missed`. */
  standing: 'in' | 'doubt' | 'missed'
}

/** A comment or a reaction. 0.1.0 did not keep the signed note, and a group's thread does not need it. */
export interface Said {
  id: string
  author: string
  signed: Uint8Array | null
  isComment: number
}

export interface Moderation {
  turn: number
  hidden: string[]
  kept: string[] | undefined
}

const reactionNotice = (post: string, target: string, author: string): string => `${post}/${target}/${author}`

type Of<T extends Remark['type']> = Extract<Remark, { type: T }>

/** The comments, reactions and moderation on this device, and what they add up to. */
export class Remarks extends Part<Services> {
  /** Gives the same result in whatever order notes arrive. */
  apply(post: PostRow, note: Note<Remark>, signed: Uint8Array | null): void {
    const { id, author, body } = note
    if (body.type === 'comment') this.#comment(post, { ...note, body }, signed)
    else if (body.type === 'reaction') this.#react(post, { ...note, body }, signed)
    else if (author === post.author) {
      this.#moderate(post, id, body)
      this.#pruneNotices(post)
    }
    this.services.events.changed('threads', 'feed')
  }

  moderation(post: string): Moderation {
    const sql = 'SELECT turn, hidden, kept FROM moderation WHERE post = ?'
    const row = this.services.store.get<{ turn: number; hidden: string; kept: string | null }>(sql, post)
    const list = (json: string): string[] => JSON.parse(json) as string[]
    return {
      turn: row?.turn ?? 0,
      hidden: list(row?.hidden ?? '[]'),
      kept: row?.kept ? list(row.kept) : undefined,
    }
  }

  view(post: PostRow): Pick<ThreadView, 'closed' | 'comments' | 'missed'> {
    const { identity, people, threadCarrier } = this.services
    const { kept, ...moderation } = this.moderation(post.id)
    const hidden = new Set(moderation.hidden)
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
        reactions: this.#reactions(post.id, row.id, hidden),
        hidden: hidden.has(row.id),
        state: threadCarrier.isWaiting(post, row.id) ? 'waiting' : 'stored',
      }
    })
    const missed = this.#comments(post)
      .filter(
        ({ id, author, standing }) =>
          author === identity.id && standing !== 'doubt' && !earlier.has(id) && !hidden.has(id),
      )
      .map(({ id, time, text }) => ({ id, time: iso(time), text }))
    return { closed: kept !== undefined, comments, missed }
  }

  activity(post: PostRow): Pick<PostView, 'comments' | 'reactions'> {
    const hidden = new Set(this.moderation(post.id).hidden)
    return { comments: this.#visible(post).length, reactions: this.#reactions(post.id, '', hidden) }
  }

  /** By its id, or a start of it that matches only one. */
  findComment(post: PostRow, start: string): string {
    const sql = "SELECT id FROM comments WHERE post = ? AND id BETWEEN ? AND ? || 'g' LIMIT 2"
    const lower = start.toLowerCase()
    const [id, other] = this.services.store.column<string>(sql, post.id, lower, lower)
    if (id && !other && start) return id
    throw new KithError(
      'not-found',
      `That post has no single comment ${quoted(start)}. List its comments for their ids.`,
    )
  }

  /** The thread's notes, hidden or not: reactions to the post, and then the rest, oldest first. `withLate` adds the comments that a close left out. */
  said(post: PostRow, { withLate = false } = {}): Said[] {
    const { kept } = this.moderation(post.id)
    const isKept = kept && !withLate ? new Set(kept) : undefined
    return this.services.store
      .all<Said>(
        `SELECT id, author, signed, 1 AS isComment, turn FROM comments WHERE post = ? AND standing = 'in'
         UNION ALL SELECT note, author, signed, 0, iif(target = '', -1, turn) FROM reactions
           WHERE post = ? AND emoji NOT NULL
         ORDER BY turn, id`,
        ...[post.id, post.id],
      )
      .filter(({ id, isComment }) => !isComment || (isKept?.has(id) ?? true))
  }

  /** Our latest reactions in a thread. One that takes another back counts too, as a ruling may have kept that other. */
  ownReactions(post: PostRow): { id: string; signed: Uint8Array }[] {
    const { identity, store } = this.services
    return store.all(
      `SELECT note AS id, signed FROM reactions WHERE post = ? AND author = ? AND signed NOT NULL
       ORDER BY turn DESC LIMIT ?`,
      ...[post.id, identity.id, LIMITS.thread.resent],
    )
  }

  /** Sets aside all that is here. The notes that the ruling keeps are then applied again. */
  beginRuling(post: PostRow, { turn, hidden, unsigned }: Standing): void {
    const { store, events } = this.services
    store.run(
      `UPDATE comments SET standing = iif(id IN (SELECT value FROM json_each(?)), 'in', 'doubt')
       WHERE post = ? AND standing <> 'missed'`,
      ...[JSON.stringify(unsigned), post.id],
    )
    store.run('DELETE FROM reactions WHERE post = ?', post.id)
    store.run('DELETE FROM moderation WHERE post = ?', post.id)
    this.#moderate(post, '', { turn, hidden })
    events.changed('threads', 'feed')
  }

  /** Drops what the ruling has not kept. Returns the comments of ours that it missed, and that should be sent again. */
  endRuling(post: PostRow, { isOpen }: { isOpen: boolean }): { id: string; signed: Uint8Array }[] {
    const { identity, store, events } = this.services
    const inDoubt = "post = ? AND standing = 'doubt'"
    const dropped = store.run(
      `DELETE FROM comments WHERE ${inDoubt} AND (author <> ? OR id IN (SELECT value FROM json_each(?)))`,
      ...[post.id, identity.id, JSON.stringify(this.moderation(post.id).hidden)],
    )
    const ours = store.all<Said>(`SELECT id, signed FROM comments WHERE ${inDoubt}`, post.id)
    const resent = ours.flatMap(({ id, signed }) =>
      signed && isOpen && ours.length <= LIMITS.thread.resent ? [{ id, signed }] : [],
    )
    store.run(
      `UPDATE comments SET standing = iif(id IN (SELECT value FROM json_each(?)), 'in', 'missed') WHERE ${inDoubt}`,
      ...[JSON.stringify(resent.map(({ id }) => id)), post.id],
    )
    this.#pruneNotices(post)
    if (dropped + ours.length > 0) events.changed('threads', 'feed')
    return resent
  }

  forget(post: string): void {
    for (const table of ['comments', 'reactions', 'moderation'])
      this.services.store.run(`DELETE FROM ${table} WHERE post = ?`, post)
  }

  #moderate(post: PostRow, note: string, { turn, hidden, kept }: Omit<Of<'moderation'>, 'type'>): void {
    this.services.store.run(
      `INSERT INTO moderation VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         (turn, note, hidden, kept) = (excluded.turn, excluded.note, excluded.hidden, excluded.kept)
       WHERE (excluded.turn, excluded.note) > (turn, note)`,
      ...[post.id, turn, note, JSON.stringify(hidden), kept ? JSON.stringify(kept) : null],
    )
  }

  /** A notice quotes its comment or reaction, so it must not outlast it. */
  #pruneNotices(post: PostRow): void {
    const { store, notices } = this.services
    const about = notices.about(post.id, ['comment', 'reply', 'reaction'])
    if (about.length === 0) return
    const hidden = new Set(this.moderation(post.id).hidden)
    const reactions = store
      .all<{ note: string; target: string; author: string }>(
        'SELECT note, target, author FROM reactions WHERE post = ?',
        post.id,
      )
      .flatMap(({ note, target, author }) =>
        hidden.has(note) ? [] : reactionNotice(post.id, target, author),
      )
    const shown = new Set([...this.#visible(post).map(({ id }) => id), ...reactions])
    for (const id of about) if (!shown.has(id) || hidden.has(id)) notices.forget(id)
  }

  #comments(post: PostRow): CommentRow[] {
    return this.services.store.all<CommentRow>(
      'SELECT id, author, name, time, parent, text, standing FROM comments WHERE post = ? ORDER BY turn, time, id',
      post.id,
    )
  }

  #visible(post: PostRow): CommentRow[] {
    const { identity, people } = this.services
    const rows = this.#comments(post).filter(({ standing }) => standing === 'in')
    if (rows.length === 0) return rows
    const { hidden, kept } = this.moderation(post.id)
    const [isHidden, isKept] = [new Set(post.author === identity.id ? [] : hidden), kept && new Set(kept)]
    return rows.filter(
      ({ id, author }) => !isHidden.has(id) && (isKept?.has(id) ?? true) && !people.contact(author).blocked,
    )
  }

  #reactions(post: string, target: string, hidden: Set<string>): ReactionView[] {
    const { identity, store, people } = this.services
    const sql = 'SELECT note, author, emoji FROM reactions WHERE post = ? AND target = ? AND emoji NOT NULL'
    const rows = store
      .all<{ note: string; author: string; emoji: string }>(sql, post, target)
      .filter(({ note, author }) => !hidden.has(note) && !people.contact(author).blocked)
    return [...Map.groupBy(rows, ({ emoji }) => emoji)]
      .map(([emoji, all]) => ({
        emoji,
        count: all.length,
        mine: all.some(({ author }) => author === identity.id),
      }))
      .sort((a, b) => b.count - a.count || (a.emoji < b.emoji ? -1 : 1))
  }

  #isOurs(post: PostRow, comment: string | undefined): boolean {
    const { identity, store } = this.services
    if (comment === undefined) return post.author === identity.id
    return (
      store.value('SELECT author FROM comments WHERE post = ? AND id = ?', post.id, comment) === identity.id
    )
  }

  #comment(
    post: PostRow,
    { id, author, body, content }: Note<Of<'comment'>>,
    signed: Uint8Array | null,
  ): void {
    const { store, notices, clock } = this.services
    const { name, turn, parent, text } = body
    const time = Math.min(body.time, clock.now())
    if (
      store.run(
        "UPDATE comments SET signed = ?, standing = 'in' WHERE post = ? AND id = ?",
        signed,
        post.id,
        id,
      )
    )
      return
    store.run(
      "INSERT INTO comments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'in')",
      ...[post.id, id, author, name, turn, time, parent ?? null, text, content, signed],
    )
    const kind =
      parent && this.#isOurs(post, parent) ? 'reply' : this.#isOurs(post, undefined) ? 'comment' : undefined
    if (!kind) return
    const { kept, hidden } = this.moderation(post.id)
    if (!kept && !hidden.includes(id))
      notices.add({ id, kind, person: author, name, time, post: post.id, excerpt: text })
  }

  #react(post: PostRow, { id, author, body }: Note<Of<'reaction'>>, signed: Uint8Array | null): void {
    const { store, notices } = this.services
    const { turn, name, comment, emoji } = body
    const changed = store.run(
      `INSERT INTO reactions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         (turn, note, emoji, signed) = (excluded.turn, excluded.note, excluded.emoji, excluded.signed)
       WHERE (excluded.turn, excluded.note) >= (turn, note)`,
      ...[post.id, comment ?? '', author, turn, id, emoji, signed],
    )
    if (!changed || !this.#isOurs(post, comment)) return
    // One notice for each person and target, however often they change their mind.
    const once = reactionNotice(post.id, comment ?? '', author)
    if (!emoji || this.moderation(post.id).hidden.includes(id)) return notices.forget(once)
    notices.add({
      id: once,
      kind: 'reaction',
      person: author,
      name,
      time: turn,
      post: post.id,
      excerpt: emoji,
    })
    notices.requote(once, emoji)
  }
}
