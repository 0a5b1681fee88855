import { z } from 'zod'
import type { Rule } from '../../audience/rule.ts'
import { isDeleted, type Subject } from '../../audience/subjects.ts'
import { nextTurn } from '../../base/clock.ts'
import { bytesUpTo, format } from '../../base/codec.ts'
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Job } from '../../jobs/job.ts'
import { blobsOf, type Attachment } from '../../spaces/attachment.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import { archiveId, STORED_ARCHIVE } from '../archives/record.ts'
import { POST, POST_KIND } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import { FIELD, FIELD_KIND } from '../profiles/fields.ts'
import type { Services } from './module.ts'

const WALL = 'wall'
const POSTS_PER_PUBLICATION = 200

const DIRECTORY = format(
  'directory to make again',
  1,
  z.object({
    name: z.string(),
    authority: z.string().optional(),
    file: bytesUpTo(LIMITS.directoryFileBytes),
    encoding: z.string().optional(),
    combinations: z.array(z.array(z.string())).optional(),
    agreed: z.boolean().optional(),
  }),
)

interface Row {
  id: string
  kind: string
  next: string
  rule: string
  seed: Uint8Array
  content: Uint8Array
}

/** Posts, profile, archives and directories: packed by the old identity, and published again by the new under new keys. */
export class Belongings extends Part<Services> {
  /** Call it inside a transaction. Returns what has to stay behind. */
  pack(successor: PersonId): string[] {
    const { identity, store, audiences, ownArchives, archiveContents, directoryOwner } = this.services
    const keep = (
      id: string,
      kind: string,
      next: string,
      rule: Rule,
      seed: Uint8Array,
      content: Uint8Array,
    ): number =>
      store.run(
        'REPLACE INTO belongings VALUES (?, ?, ?, ?, ?, ?)',
        id,
        kind,
        next,
        audiences.attributes.saveRule(rule),
        seed,
        content,
      )
    const stay: string[] = []
    const none = new Uint8Array()
    // What an earlier rescue has not published yet goes to the newest identity.
    for (const { id, kind, next, seed, content } of store.all<Row>(
      "SELECT * FROM belongings WHERE kind <> 'directory'",
    )) {
      const newest =
        kind === 'archive'
          ? archiveId(successor, STORED_ARCHIVE.decode(content).salt)
          : subjectId(successor, seed)
      store.run(
        'UPDATE belongings SET id = ?, next = ? WHERE id = ?',
        kind === 'archive' ? next : id,
        newest,
        id,
      )
    }
    for (const [id, subject] of audiences.subjects.all()) {
      const table = { [POST_KIND]: 'posts', [FIELD_KIND]: 'fields' }[subject.kind]
      const content =
        table &&
        !isDeleted(subject) &&
        store.value<Uint8Array | null>(`SELECT content FROM ${table} WHERE id = ?`, id)
      const seed = randomBytes(KEY_BYTES)
      if (content)
        keep(id, subject.kind, subjectId(successor, seed), this.#ruleOf(id, subject), seed, content)
    }
    for (const { id, ...archive } of ownArchives.all()) {
      const { salt, audience, name } = archive
      if ('rule' in audience && archiveContents.parts({ id, ...archive })) {
        const rule = audiences.attributes.rule(audience.rule)
        keep(id, 'archive', archiveId(successor, salt), rule, none, STORED_ARCHIVE.encode(archive))
      } else stay.push(name)
    }
    for (const card of directoryOwner.own()) {
      const { id, name } = card
      const plan = directoryOwner.blueprint(card)
      if (plan) {
        const { rule, ...choices } = plan
        const authority = card.authority === identity.id ? 'me' : card.authority
        keep(id, 'directory', id, rule, none, DIRECTORY.encode({ ...choices, name, authority }))
      } else stay.push(name)
    }
    return stay.map((name) => `${quoted(name)} cannot be moved from this device. Make it again.`)
  }

  waiting(): Job[] {
    const sql = `SELECT iif(length(seed) > 0, ?, id) AS key, count(*) AS count FROM belongings GROUP BY 1`
    return this.services.store.all<Pick<Job, 'key' | 'count'>>(sql, WALL).map((job) => ({
      ...job,
      title: job.key === WALL ? 'Moving your posts' : 'Moving a collection or a directory',
    }))
  }

  async unpack(key: string): Promise<void> {
    const { store, publisher, tasks } = this.services
    const sql = 'SELECT id FROM belongings WHERE id = ? OR (? AND length(seed) > 0) ORDER BY rowid'
    for (const [at, id] of store.column<string>(sql, key, Number(key === WALL)).entries()) {
      if (tasks.stopped) return
      const row = store.get<Row>('SELECT * FROM belongings WHERE id = ?', id) as Row
      await (key === WALL ? this.#republish(row) : this.#rebuild(row))
      // An album's later parts still need its new id.
      store.transaction(() => {
        if (row.kind === POST_KIND && POST.decode(row.content).album)
          store.setSetting(`moved/${id}`, row.next)
        store.run('DELETE FROM belongings WHERE id = ?', id)
      })
      if ((at + 1) % POSTS_PER_PUBLICATION === 0) await publisher.publish()
    }
    await publisher.publish()
  }

  /** Nobody gets to read what they could not read before, even if they have joined its circle since. */
  #ruleOf(id: string, subject: Subject): Rule {
    const { audiences, circles } = this.services
    const rule = circles.standing(audiences.ruleOf(subject))
    if (audiences.isPublic(subject)) return rule
    const unread = new Set(audiences.roster.select(rule)).difference(new Set(audiences.readers(id)))
    return unread.size === 0
      ? rule
      : { all: [rule, ...[...unread].sort().map((atom): Rule => ({ atom, not: true }))] }
  }

  async #republish({ id, kind, next, rule, seed, content }: Row): Promise<void> {
    const { store, audiences, author, posts, places } = this.services
    const former = store.value<PersonId>(
      `SELECT author FROM ${kind === POST_KIND ? 'posts' : 'fields'} WHERE id = ?`,
      id,
    ) as PersonId
    const resealed: Attachment[] = []
    if (!audiences.subjects.get(next)) {
      const fresh =
        kind === POST_KIND ? await this.#post(posts.find(id), resealed) : await this.#field(content, resealed)
      await author.create(kind, audiences.attributes.rule(rule), fresh, {
        seed,
        standing: kind === FIELD_KIND,
      })
    }
    if (kind === POST_KIND && posts.exists(id)) await this.#moveThread(posts.find(id), posts.find(next))
    store.transaction(() => {
      this.#dropFiles(id, next, resealed)
      places.eraseWall(former, id)
    })
  }

  /** A secret poll is tied to its author's key, so only its question comes along. */
  async #post({ author, seed, content }: PostRow, resealed: Attachment[]): Promise<Uint8Array> {
    const { store } = this.services
    const post = POST.decode(content)
    const attachments = []
    for (const each of post.attachments) attachments.push(await this.#reseal(each, resealed))
    const of = post.album?.of
    const movedTo =
      of &&
      (store.value<string>('SELECT next FROM belongings WHERE id = ?', of) ?? store.setting(`moved/${of}`))
    return POST.revise(content, {
      ...{ ...post, attachments, poll: undefined },
      album: post.album && { of: movedTo ?? of },
      formerly: [...(post.formerly ?? []), { author, seed }].slice(-LIMITS.earlierIdentities),
    })
  }

  async #field(content: Uint8Array, resealed: Attachment[]): Promise<Uint8Array> {
    const field = FIELD.decode(content)
    return FIELD.revise(content, {
      ...field,
      picture: field.picture && (await this.#reseal(field.picture, resealed)),
    })
  }

  /** The thief can have holders drop the old blocks. A file that is out of reach keeps those, which is all that there is. */
  async #reseal(old: Attachment, resealed: Attachment[]): Promise<Attachment> {
    try {
      const fresh = await this.services.uploads.reseal(old)
      resealed.push(old)
      return fresh
    } catch (error) {
      if (error instanceof KithError && ['unreachable', 'not-found', 'malformed'].includes(error.code))
        return old
      throw error
    }
  }

  /** The old post's rows go first, so that erasing it takes no block from a file that the new post still uses. */
  #dropFiles(id: string, next: string, resealed: Attachment[]): void {
    const { store, blobs } = this.services
    store.run(
      'DELETE FROM attachments WHERE owner = ? AND id IN (SELECT id FROM attachments WHERE owner = ?)',
      id,
      next,
    )
    for (const blob of resealed.flatMap(blobsOf)) blobs.forget(blob, { own: true })
  }

  /** A ruling carries the comments with their writers' signatures, and opens a channel that the thief does not know. */
  async #moveThread(old: PostRow, post: PostRow): Promise<void> {
    const { store, remarks, rulings, clock } = this.services
    const [said, { hidden, kept }, before] = [remarks.said(old), remarks.moderation(old.id), rulings.of(old)]
    const isClosed = kept !== undefined || (before !== undefined && !before.channel)
    if (said.length === 0 && !isClosed && !before?.friendsOnly) return
    if (!rulings.of(post))
      await rulings.issue(post, {
        turn: nextTurn(clock, 0),
        notes: said.flatMap(({ signed }) => (signed ? [signed] : [])),
        unsigned: said.flatMap(({ id, signed }) => (signed ? [] : id)).slice(-LIMITS.moderatedComments),
        hidden,
        channel: isClosed ? undefined : randomBytes(KEY_BYTES),
        friendsOnly: before?.friendsOnly !== undefined,
      })
    store.transaction(() => {
      for (const table of ['comments', 'reactions', 'answers', 'amendments', 'notices'])
        store.run(`UPDATE OR IGNORE ${table} SET post = ? WHERE post = ?`, post.id, old.id)
    })
  }

  async #rebuild({ kind, next, rule, content }: Row): Promise<void> {
    const { audiences, circles, archives, ownArchives, directoryOwner } = this.services
    if (kind === 'archive') {
      const archive = STORED_ARCHIVE.decode(content)
      if (!ownArchives.get(next)) await archives.move({ ...archive, id: next }, { agreed: false })
      return
    }
    const { name, ...choices } = DIRECTORY.decode(content)
    const to = circles.describe(audiences.attributes.rule(rule))
    if (!directoryOwner.own().some((card) => card.name === name))
      await directoryOwner.create(name, { ...choices, to, wait: 0 })
  }
}
