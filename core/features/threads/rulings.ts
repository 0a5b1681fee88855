import type { Rule } from '../../audience/rule.ts'
import { isDeleted } from '../../audience/subjects.ts'
import { fromHex, utf8 } from '../../base/bytes.ts'
import { batches } from '../../base/collections.ts'
import { derive } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Item } from '../../spaces/space.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import { openRuling, PART, RULING_KIND, SEALED_RULING, sealRuling, type Ruling } from './ruling.ts'

export type Standing = Ruling & { turn: number }

export interface Decision extends Pick<Standing, 'turn' | 'notes' | 'unsigned' | 'hidden' | 'channel'> {
  friendsOnly: boolean
}

/** Whom a ruling is sent to. Each has its own subject on our wall, and `friends` is used only for a friends-only thread. */
const ADDRESSEES = ['friends', 'readers'] as const
type Addressee = (typeof ADDRESSEES)[number]

const FOR_STRANGERS: Ruling = {
  notes: [],
  parts: [],
  unsigned: [],
  hidden: [],
  friendsOnly: { isFriend: false },
}

/** The latest ruling on each thread: taking them from walls, and putting our own on ours. */
export class Rulings extends Part<Services> {
  /** With the post's id, which may not be here yet. */
  readonly arrived = new Emitter<string>()

  constructor(services: Services) {
    super(services)
    services.posts.deleted.on((post) => {
      const hadRuling = this.of(post) !== undefined
      this.#forget(post)
      if (hadRuling) this.#noteOrphan(post)
    })
    services.author.address(RULING_KIND, (content) => this.#readers(SEALED_RULING.decode(content).post))
  }

  of(post: PostRow): Standing | undefined {
    if (!post.own_channel) return undefined
    const sql = 'SELECT turn, sealed FROM rulings WHERE post = ? AND author = ?'
    const row = this.services.store.get<{ turn: number; sealed: Uint8Array }>(sql, post.id, post.author)
    return row && unlessRefused(() => ({ ...openRuling(post.seed, row.sealed), turn: row.turn }))
  }

  /** Saves a ruling on our own post, to leave with the next publication. It uses `turn` and the turn after it. */
  async issue(post: PostRow, { turn, notes, friendsOnly, ...rest }: Decision): Promise<void> {
    const { audiences } = this.services
    const subject = audiences.subjects.get(post.id)
    if (!subject) throw new KithError('not-found', 'That post is not on your wall. Sync, and try again.')
    const ruling = { ...rest, ...this.#pack(notes) }
    const forFriends = { ...ruling, friendsOnly: { isFriend: true } }
    if (friendsOnly) await this.#send(post, 'friends', { atom: 'friends' }, turn + 1, forFriends)
    await this.#send(post, 'readers', audiences.ruleOf(subject), turn, friendsOnly ? FOR_STRANGERS : ruling)
  }

  /** Our deleted posts whose rulings may still stand on our wall. */
  orphaned(): string[] {
    const { identity, store } = this.services
    const sql = `SELECT post FROM rulings CROSS JOIN posts ON id = post
                 WHERE rulings.author = ? AND content IS NULL`
    return store.column(sql, identity.id)
  }

  /** Deletes the rulings on a deleted post of ours. That leaves with the next publication. */
  async retract(post: string): Promise<void> {
    const { identity, store, audiences, author } = this.services
    for (const to of ADDRESSEES) {
      const id = subjectId(identity.id, this.#seed(post, to))
      const subject = audiences.subjects.get(id)
      if (subject && !isDeleted(subject)) await author.revise(id, undefined)
    }
    store.run('DELETE FROM rulings WHERE post = ?', post)
  }

  /** Whoever has the key to a private post is in its thread, whatever has become of its audience since. */
  #readers(post: string): Set<PersonId> | undefined {
    const { audiences, people } = this.services
    const subject = audiences.subjects.get(post)
    if (!subject || audiences.isPublic(subject)) return undefined
    return audiences.keyHolders(subject).difference(new Set(people.blocked()))
  }

  #seed(post: string, to: Addressee): Uint8Array {
    return derive(this.services.identity.vaultKey, 'thread-ruling', fromHex(post), utf8(to))
  }

  /** Leaves an empty row for a deleted post's ruling, so that it is still found and retracted after a crash. */
  #noteOrphan({ id, author }: PostRow): void {
    const { identity, store } = this.services
    if (author === identity.id) store.run("REPLACE INTO rulings VALUES (?, ?, 0, x'')", id, author)
  }

  #pack(all: Uint8Array[]): Pick<Ruling, 'notes' | 'parts'> {
    const { store, blobs } = this.services
    const { firstBytes, partBytes, partNotes, packedPartBytes, parts } = LIMITS.thread
    const length = (note: Uint8Array): number => note.length
    const [first = []] = batches(all, partNotes, firstBytes, length)
    const notes = length(first[0] ?? new Uint8Array()) > firstBytes ? [] : first
    const rest = batches(all.slice(notes.length), partNotes, partBytes, length)
    if (rest.length > parts)
      throw new KithError('too-large', 'That thread is too long to keep. Block whoever floods it first.')
    return {
      notes,
      parts: store.transaction(() => rest.map((part) => blobs.pack(PART.encode(part), packedPartBytes))),
    }
  }

  async #send(post: PostRow, to: Addressee, rule: Rule, turn: number, ruling: Ruling): Promise<void> {
    const { identity, audiences, author } = this.services
    const seed = this.#seed(post.id, to)
    const id = subjectId(identity.id, seed)
    const content = SEALED_RULING.encode({ post: post.id, turn, sealed: sealRuling(post.seed, ruling) })
    // Every friend can read a public post, so a new one needs no grant of history to comment on it.
    if (audiences.subjects.get(id)) await author.revise(id, content)
    else await author.create(RULING_KIND, rule, content, { seed, standing: to === 'friends' })
  }

  receive({ author, content }: Item): void {
    const { store, events } = this.services
    if (!content) return
    const { post: id, turn, sealed } = SEALED_RULING.decode(content)
    const sql = 'SELECT 1 FROM rulings WHERE post = ? AND author = ? AND (turn, sealed) >= (?, ?)'
    if (store.number(sql, id, author, turn, sealed)) return
    const post = store.get<PostRow>('SELECT * FROM posts WHERE id = ?', id)
    if (post && post.author !== author) return
    if (post && !this.services.posts.exists(id)) return this.#noteOrphan(post)
    if (post) this.#forget(post)
    store.run('REPLACE INTO rulings VALUES (?, ?, ?, ?)', id, author, turn, sealed)
    this.arrived.emit(id)
    events.changed('threads')
  }

  #forget(post: PostRow): void {
    const { identity, store, blobs } = this.services
    const own = post.author === identity.id
    for (const part of this.of(post)?.parts ?? []) unlessRefused(() => blobs.forgetPacked(part, { own }))
    store.run('DELETE FROM rulings WHERE post = ?', post.id)
  }
}
