import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { Note } from '../../identity/note.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import { viewReactions, type Reaction } from '../../spaces/reactions.ts'
import type { ReactionView } from '../../spaces/views.ts'
import type { PostRow } from '../posts/posts.ts'
import type { PostView } from '../posts/views.ts'
import { partsOf, spaceOf, type CommentRow } from './comments.ts'
import type { Services } from './module.ts'
import type { Remark, RemarkOf } from './remark.ts'
import type { Standing } from './rulings.ts'
import type { ThreadView } from './views.ts'

/** Any note but the author's moderation. 0.1.0 did not keep the signed note, and a group's thread does not need it. */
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

/** The comments, reactions and moderation on this device, and what they add up to. */
export class Remarks extends Part<Services> {
  /** Gives the same result in whatever order notes arrive. */
  apply(post: PostRow, note: Note<Remark>, signed: Uint8Array | null): void {
    const { id, author, body } = note
    const { comments, threadAnswers } = this.services
    if (body.type === 'comment') comments.add(post, { ...note, body }, signed)
    else if (body.type === 'amendment') comments.amend(post, { ...note, body }, signed)
    else if (body.type === 'answer') threadAnswers.add(post, { ...note, body }, signed)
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

  view(post: PostRow): Pick<ThreadView, 'closed' | 'comments' | 'missed' | 'hiddenByAuthor'> {
    const { identity, people, media, threadCarrier } = this.services
    const { kept, ...moderation } = this.moderation(post.id)
    const hidden = new Set(moderation.hidden)
    const rows = this.#visible(post)
    const earlier = new Set<string>()
    const comments = rows.map((row): ThreadView['comments'][number] => {
      // An answer to something that is hidden here, or that claims to come later, stands on its own.
      const parent = row.parent !== null && earlier.has(row.parent) ? row.parent : null
      earlier.add(row.id)
      const { attachments, mentions } = partsOf(row)
      const isOurs = row.author === identity.id
      const isWaiting =
        threadCarrier.isWaiting(post, row.id) || (isOurs && media.waiting(attachments) === 'files')
      return {
        id: row.id,
        author: people.view(row.author, row.name),
        time: iso(row.time),
        text: row.text,
        parent,
        attachments: attachments.map(viewAttachment),
        mentions,
        edited: row.edit !== null,
        reactions: this.#reactions(post.id, row.id, hidden),
        hidden: hidden.has(row.id),
        state: isWaiting ? 'waiting' : 'stored',
      }
    })
    const unseen = this.services.comments
      .of(post)
      .filter(({ id, author }) => author === identity.id && !earlier.has(id))
    const brief = ({ id, time, text }: CommentRow): ThreadView['missed'][number] => ({
      id,
      time: iso(time),
      text,
    })
    return {
      closed: kept !== undefined,
      comments,
      missed: unseen.filter(({ id, standing }) => standing !== 'doubt' && !hidden.has(id)).map(brief),
      hiddenByAuthor: unseen.filter(({ id }) => hidden.has(id)).map(brief),
    }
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

  /** The thread's notes, hidden or not: reactions to the post, answers and amendments, and then the rest, oldest first. `withLate` adds the comments that a close left out. */
  said(post: PostRow, { withLate = false } = {}): Said[] {
    const { kept } = this.moderation(post.id)
    const isKept = kept && !withLate ? new Set(kept) : undefined
    return this.services.store
      .all<Said>(
        `SELECT id, author, signed, 1 AS isComment, turn FROM comments WHERE post = ? AND standing = 'in'
         UNION ALL SELECT note, author, signed, 0, iif(target = '', -1, turn) FROM reactions
           WHERE post = ? AND emoji NOT NULL
         UNION ALL SELECT note, author, signed, 0, -1 FROM answers WHERE post = ?
         UNION ALL SELECT note, author, signed, 0, -1 FROM amendments WHERE post = ?
         ORDER BY turn, id`,
        ...[post.id, post.id, post.id, post.id],
      )
      .filter(({ id, isComment }) => !isComment || (isKept?.has(id) ?? true))
  }

  /** Our latest reactions, answers and amendments in a thread. A reaction that takes another back counts too, as a ruling may have kept that other. */
  ownMarks(post: PostRow): { id: string; signed: Uint8Array }[] {
    const { identity, store } = this.services
    return store.all(
      `SELECT note AS id, signed FROM (
         SELECT post, author, note, signed, turn FROM reactions UNION ALL SELECT post, author, note, signed, turn FROM answers
         UNION ALL SELECT post, author, note, signed, turn FROM amendments)
       WHERE post = ? AND author = ? AND signed NOT NULL ORDER BY turn DESC LIMIT ?`,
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
    for (const table of ['reactions', 'answers', 'moderation'])
      store.run(`DELETE FROM ${table} WHERE post = ?`, post.id)
    this.#moderate(post, '', { turn, hidden })
    events.changed('threads', 'feed')
  }

  /** Drops what the ruling has not kept. Returns the comments of ours that it missed, and that should be sent again. */
  endRuling(post: PostRow, { isOpen }: { isOpen: boolean }): { id: string; signed: Uint8Array }[] {
    const { identity, store, events } = this.services
    const inDoubt = "post = ? AND standing = 'doubt'"
    const dropped = this.services.comments.drop(
      `${inDoubt} AND (author <> ? OR id IN (SELECT value FROM json_each(?)))`,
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
    this.services.comments.drop('post = ?', post)
    for (const table of ['reactions', 'answers', 'amendments', 'moderation'])
      this.services.store.run(`DELETE FROM ${table} WHERE post = ?`, post)
  }

  #moderate(post: PostRow, note: string, { turn, hidden, kept }: Omit<RemarkOf<'moderation'>, 'type'>): void {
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
    const about = notices
      .about(post.id, ['comment', 'reply', 'reaction', 'mention'])
      .filter((id) => id !== post.id)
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

  #visible(post: PostRow): CommentRow[] {
    const { identity, people } = this.services
    const rows = this.services.comments.of(post).filter(({ standing }) => standing === 'in')
    if (rows.length === 0) return rows
    const { hidden, kept } = this.moderation(post.id)
    const [isHidden, isKept] = [new Set(post.author === identity.id ? [] : hidden), kept && new Set(kept)]
    return rows.filter(
      ({ id, author }) => !isHidden.has(id) && (isKept?.has(id) ?? true) && !people.contact(author).blocked,
    )
  }

  #reactions(post: string, target: string, hidden: Set<string>): ReactionView[] {
    const { store, people } = this.services
    const sql =
      'SELECT note, author, name, emoji FROM reactions WHERE post = ? AND target = ? AND emoji NOT NULL'
    const rows = store.all<Reaction & { note: string }>(sql, post, target)
    return viewReactions(
      people,
      rows.filter(({ note }) => !hidden.has(note)),
    )
  }

  #isOurs(post: PostRow, comment: string | undefined): boolean {
    const { identity, comments } = this.services
    return (comment === undefined ? post.author : comments.authorOf(post, comment)) === identity.id
  }

  #react(post: PostRow, { id, author, body }: Note<RemarkOf<'reaction'>>, signed: Uint8Array | null): void {
    const { store, notices } = this.services
    const { turn, name, comment, emoji } = body
    const changed = store.run(
      `INSERT INTO reactions VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         (turn, note, emoji, signed, name) = (excluded.turn, excluded.note, excluded.emoji, excluded.signed, excluded.name)
       WHERE (excluded.turn, excluded.note) >= (turn, note)`,
      ...[post.id, comment ?? '', author, turn, id, emoji, signed, name],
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
      ...spaceOf(post),
    })
    notices.requote(once, emoji)
  }
}
