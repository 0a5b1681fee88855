import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Note } from '../../identity/note.ts'
import type { Attachment } from '../../spaces/attachment.ts'
import { typeOf } from '../../spaces/space.ts'
import { toIndexed, toMatch } from '../../store/words.ts'
import type { Post } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import { REMARK, type RemarkOf } from './remark.ts'

export interface CommentRow {
  id: string
  author: string
  name: string
  time: number
  parent: string | null
  text: string
  /** As it was signed, and its latest edit. 0.1.0 kept neither. */
  content: Uint8Array | null
  edit: Uint8Array | null
  /** While a ruling is fetched, a comment is in `doubt` until the ruling lists it. One of ours that it leaves out is `missed`. */
  standing: 'in' | 'doubt' | 'missed'
}

/** A deletion takes the last turn, so that no edit from another device comes after it. */
const DELETION = Number.MAX_SAFE_INTEGER
const HITS = 500

/** What a comment has besides its text. */
export function partsOf({ content, edit }: CommentRow): {
  attachments: Attachment[]
  mentions: Post['mentions']
} {
  const first = content ? (REMARK.decode(content) as RemarkOf<'comment'>) : undefined
  const latest = edit ? (REMARK.decode(edit) as RemarkOf<'amendment'>) : first
  return { attachments: first?.attachments ?? [], mentions: latest?.mentions ?? [] }
}

/** Keeps comments with their edits, files and words. It comes out the same in whatever order notes arrive. */
export class Comments extends Part<Services> {
  readonly #scrub = this.services.tasks.debounced('erasing', 0, () => this.services.store.scrub())

  /** Makes the words of every comment afresh. 0.1.0 kept none. */
  reindex(): void {
    const { store } = this.services
    store.run('DELETE FROM comment_words')
    for (const { post, id, text } of store.all<{ post: string; id: string; text: string }>(
      'SELECT post, id, text FROM comments',
    ))
      this.#index(post, id, text)
  }

  /** Once a thread is closed, an edit that the close does not name is not shown, as times can be faked. */
  of(post: PostRow): CommentRow[] {
    const { store, remarks } = this.services
    const sql = `SELECT id, author, name, time, parent, text, content, edit, standing FROM comments
                 WHERE post = ? ORDER BY turn, time, id`
    const rows = store.all<CommentRow>(sql, post.id)
    const kept = rows.some(({ edit }) => edit) ? remarks.moderation(post.id).kept : undefined
    const isLate = ({ id, author }: CommentRow): boolean =>
      !!kept && !kept.includes(this.#amendment(post, id, author)?.note ?? '')
    return rows.map((row) =>
      row.edit && row.content && isLate(row)
        ? { ...row, edit: null, text: (REMARK.decode(row.content) as RemarkOf<'comment'>).text }
        : row,
    )
  }

  /** The ids of the edits that stand, for a close to name. */
  edits(post: PostRow): string[] {
    return this.of(post).flatMap(({ id, author, edit }) =>
      edit ? (this.#amendment(post, id, author)?.note ?? []) : [],
    )
  }

  authorOf(post: PostRow, comment: string): PersonId | undefined {
    return this.services.store.value(
      'SELECT author FROM comments WHERE post = ? AND id = ?',
      post.id,
      comment,
    )
  }

  /** The newest that match, whether or not they are shown. */
  search(query: string): { post: string; id: string }[] {
    const match = toMatch(query)
    const sql = `SELECT post, id FROM comments WHERE words IN (SELECT rowid FROM comment_words WHERE comment_words MATCH ?)
                 ORDER BY time DESC LIMIT ?`
    return match ? this.services.store.all(sql, match, HITS) : []
  }

  add(
    post: PostRow,
    { id, author, body, content }: Note<RemarkOf<'comment'>>,
    signed: Uint8Array | null,
  ): void {
    const { store, media, clock } = this.services
    const { name, turn, parent, text, attachments = [] } = body
    const sql = "UPDATE comments SET signed = ?, standing = 'in' WHERE post = ? AND id = ?"
    if (store.run(sql, signed, post.id, id) > 0) return
    const amendment = this.#amendment(post, id, author)
    if (amendment?.turn === DELETION || (text === '' && attachments.length === 0)) return
    const time = Math.min(body.time, clock.now())
    store.run(
      `INSERT INTO comments (post, id, author, name, turn, time, parent, text, content, signed)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[post.id, id, author, name, turn, time, parent ?? null, text, content, signed],
    )
    media.register(id, attachments)
    this.#index(post.id, id, text)
    this.#announce(post, { id, author, body }, time)
    if (amendment) this.#edit(post, id, amendment.content)
  }

  amend(
    post: PostRow,
    { id, author, body, content }: Note<RemarkOf<'amendment'>>,
    signed: Uint8Array | null,
  ): void {
    const turn = body.text === undefined ? DELETION : Math.min(body.turn, DELETION - 1)
    const isLatest = this.services.store.run(
      `INSERT INTO amendments VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
         (turn, note, content, signed) = (excluded.turn, excluded.note, excluded.content, excluded.signed)
       WHERE (excluded.turn, excluded.note) >= (turn, note)`,
      ...[post.id, body.comment, author, turn, id, content, signed],
    )
    if (!isLatest || this.authorOf(post, body.comment) !== author) return
    if (turn === DELETION) this.drop('post = ? AND id = ?', post.id, body.comment)
    else this.#edit(post, body.comment, content)
    this.#scrub()
  }

  lastAmended(post: PostRow, comment: string): number {
    return this.#amendment(post, comment, this.services.identity.id)?.turn ?? 0
  }

  /** Deletes the comments that an SQL condition picks, with their files, words and notices. Returns how many. */
  drop(where: string, ...values: string[]): number {
    const { identity, store, media, notices } = this.services
    const sql = `DELETE FROM comments WHERE ${where} RETURNING id, author, words`
    const dropped = store.all<{ id: string; author: PersonId; words: number }>(sql, ...values)
    for (const { id, author, words } of dropped) {
      store.run('DELETE FROM comment_words WHERE rowid = ?', words)
      media.release(id, { own: author === identity.id })
      notices.forget(id)
    }
    return dropped.length
  }

  #amendment(
    post: PostRow,
    comment: string,
    author: PersonId,
  ): { turn: number; note: string; content: Uint8Array } | undefined {
    const sql = 'SELECT turn, note, content FROM amendments WHERE post = ? AND comment = ? AND author = ?'
    return this.services.store.get(sql, post.id, comment, author)
  }

  #edit(post: PostRow, comment: string, content: Uint8Array): void {
    const { store, notices } = this.services
    const { text = '' } = REMARK.decode(content) as RemarkOf<'amendment'>
    const sql = 'UPDATE comments SET text = ?, edit = ? WHERE post = ? AND id = ? RETURNING words'
    store.run('DELETE FROM comment_words WHERE rowid = ?', store.number(sql, text, content, post.id, comment))
    this.#index(post.id, comment, text)
    notices.requote(comment, text)
  }

  #index(post: string, comment: string, text: string): void {
    const { store } = this.services
    store.run('INSERT INTO comment_words (words) VALUES (?)', toIndexed(text))
    store.run('UPDATE comments SET words = last_insert_rowid() WHERE post = ? AND id = ?', post, comment)
  }

  #announce(
    post: PostRow,
    { id, author, body }: Omit<Note<RemarkOf<'comment'>>, 'content'>,
    time: number,
  ): void {
    const { identity, notices, remarks } = this.services
    const { name, parent, text, mentions = [], everyone } = body
    const isMentioned =
      mentions.some((each) => each.id === identity.id) || (everyone && typeOf(post.space) === 'group')
    const isAnswered = parent && this.authorOf(post, parent) === identity.id
    const kind = isAnswered ? 'reply' : isMentioned ? 'mention' : post.author === identity.id && 'comment'
    if (!kind) return
    const { kept, hidden } = remarks.moderation(post.id)
    if (!kept && !hidden.includes(id))
      notices.add({ id, kind, person: author, name, time, post: post.id, excerpt: text, ...spaceOf(post) })
  }
}

/** For a notice. A wall has no alerts of its own. */
export const spaceOf = ({ space }: PostRow): { space?: string } => (typeOf(space) === 'wall' ? {} : { space })
