/** The documents of our own archives, cut into the batches that go to an index server. */
import { batches } from '../../base/collections.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { spaceAt } from '../groups/destination.ts'
import { POST } from '../posts/post.ts'
import { postTitle, type Document } from './document.ts'
import type { Services } from './module.ts'
import type { PlannedBatch } from './preprocess.ts'
import type { Archive, Draft } from './record.ts'
import type { Source } from './sources.ts'

interface Listed {
  id: string
  envelope: string
  time: number
  bytes: number
}

/** One post in 64 starts a batch, by its id. So a new, edited or deleted post changes only its own batch. */
const STARTS_BATCH = /^0[0-3]/

export const partsOf = (sources: Source[]): PlannedBatch[] =>
  sources.map(({ documents, json }, place) => ({ version: String(place), documents, json: () => json }))

export class Contents extends Part<Services> {
  /** The posts that were sent to exactly the archive's audience, oldest first. */
  posts({ audience, holds }: Draft): Listed[] {
    if (holds === 'files') return []
    const space = spaceAt(this.services, audience)
    const sql = `SELECT id, envelope, time, length(content) AS bytes FROM posts
                 WHERE space = ? AND content IS NOT NULL ORDER BY time, id`
    return this.services.store.all<Listed>(sql, space.id).filter(({ id }) => space.covers(id))
  }

  /** `undefined` for files that were added on another device. */
  parts(archive: Archive): PlannedBatch[] | undefined {
    return archive.holds === 'files' ? this.#files(archive.id) : this.#postParts(archive)
  }

  /** The text of the files stays here, so that the archive can move, or be rebuilt for a helper that lost it. */
  keep(archive: string, sources: Source[]): void {
    sources.forEach(({ documents, json }, place) => {
      this.services.store.run(
        'INSERT INTO archive_sources VALUES (?, ?, ?, ?)',
        archive,
        place,
        documents,
        json,
      )
    })
  }

  forget(archive: string): void {
    this.services.store.run('DELETE FROM archive_sources WHERE archive = ?', archive)
  }

  #files(archive: string): PlannedBatch[] | undefined {
    const { store } = this.services
    const sql = 'SELECT place, documents FROM archive_sources WHERE archive = ? ORDER BY place'
    const parts = store
      .all<{ place: number; documents: number }>(sql, archive)
      .map(({ place, documents }) => ({
        version: String(place),
        documents,
        json: () =>
          store.value<string>(
            'SELECT json FROM archive_sources WHERE archive = ? AND place = ?',
            archive,
            place,
          ) ?? '[]',
      }))
    return parts.length > 0 ? parts : undefined
  }

  #postParts(archive: Archive): PlannedBatch[] {
    let run = 0
    const runs = Map.groupBy(this.posts(archive), ({ id }) => (STARTS_BATCH.test(id) ? ++run : run))
    return [...runs.values()]
      .flatMap((posts) =>
        batches(posts, LIMITS.archiveBatchDocuments, LIMITS.archiveBatchBytes, ({ bytes }) => bytes),
      )
      .map((posts) => ({
        version: posts.map(({ id, envelope }) => id + envelope).join(),
        documents: posts.length,
        json: () => JSON.stringify(posts.flatMap((post) => this.#document(post))),
      }))
      .reverse()
  }

  #document({ id, time }: Listed): Document {
    const sql = `SELECT content, coalesce(author_name, '') AS name FROM posts WHERE id = ?`
    const row = this.services.store.get<{ content: Uint8Array | null; name: string }>(sql, id)
    // One that was deleted a moment ago goes out empty, and its batch is then built again.
    const post = row?.content && POST.decode(row.content)
    const body = post ? [post.text, ...post.attachments.map(({ alt }) => alt)].filter(Boolean).join('\n') : ''
    return {
      id,
      rank: Number.MAX_SAFE_INTEGER - time,
      title: postTitle(row?.name, post?.warning),
      body,
      time,
    }
  }
}
