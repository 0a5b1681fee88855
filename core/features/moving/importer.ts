import pLimit from 'p-limit'
import type { Rule } from '../../audience/rule.ts'
import { utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { batches } from '../../base/collections.ts'
import { derive } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Attachment } from '../../spaces/attachment.ts'
import { subjectId } from '../../spaces/wall/body.ts'
import { POST, POST_KIND } from '../posts/post.ts'
import type { Archive } from './archive.ts'
import type { Download } from './download.ts'
import type { Services } from './module.ts'
import type { Item, Skipped } from './source.ts'
import type { ImportPreview, ImportResult } from './views.ts'

const AT_ONCE = 4
const POSTS_PER_PUBLICATION = 500
const ONLY_ME: Rule = { atom: 'me' }

type Find = (path: string) => ReturnType<Archive['files']['get']>

function problemWith({ text, time }: Item): string | undefined {
  if (text.length > LIMITS.postText)
    return `It is longer than ${LIMITS.postText.toLocaleString('en')} characters.`
  return time < 0 ? 'Its date is before 1970.' : undefined
}

/** Brings posts in from a download. Each is saved on its own, so an import that is cut off just goes on next time. */
export class Importer extends Part<Services> {
  readonly #oneAtATime = pLimit(1)

  preview(path: string, encoding?: string): Promise<ImportPreview> {
    return this.#reading(path, encoding, ({ source, items, skipped, warnings }) => {
      const fresh = items.filter((item) => !this.#isHere(item))
      return Promise.resolve({
        source,
        posts: fresh.length,
        files: fresh.reduce((sum, { files }) => sum + files.length, 0),
        limited: fresh.filter(({ limited }) => limited).length,
        already: items.length - fresh.length,
        newest: fresh
          .slice(-3)
          .reverse()
          .map(({ time, text }) => ({ time: iso(time), text: text.slice(0, 300) })),
        skipped,
        warnings,
      })
    })
  }

  run(path: string, to: string, encoding?: string): Promise<ImportResult> {
    const { network, publisher, circles, events, tasks } = this.services
    const rule = circles.rule(to)
    const run = async ({ source, items, skipped, warnings }: Download, find: Find): Promise<ImportResult> => {
      const fresh = items.filter((item) => !this.#isHere(item))
      const result = {
        source,
        imported: 0,
        limited: 0,
        already: items.length - fresh.length,
        skipped,
        warnings,
      }
      const attached: Attachment[] = []
      let done = 0
      for (const batch of batches(fresh, POSTS_PER_PUBLICATION)) {
        if (done > 0 && network.routing.connectedCount > 0) await publisher.publish()
        const limit = pLimit(AT_ONCE)
        const outcomes = await Promise.allSettled(
          batch.map((item) =>
            limit(async () => {
              if (tasks.stopped)
                throw new KithError('stopped', 'Kith closed during the import. Run it again to go on.')
              if (await this.#post(item, item.limited ? ONLY_ME : rule, find, skipped, attached)) {
                result.imported++
                result.limited += Number(item.limited)
              }
              events.announce({ type: 'importing', done: ++done, total: fresh.length })
            }),
          ),
        )
        for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
      }
      const { replicas } = await publisher.publish()
      return { ...result, replicas: Math.min(replicas, this.services.media.replicas(attached) ?? 0) }
    }
    return this.#oneAtATime(() => this.#reading(path, encoding, run))
  }

  async #reading<T>(
    path: string,
    encoding: string | undefined,
    use: (download: Download, find: Find) => Promise<T>,
  ): Promise<T> {
    const [{ openArchive }, { fileFinder, readDownload }] = await Promise.all([
      import('./archive.ts'),
      import('./download.ts'),
    ])
    const archive = await openArchive(path)
    try {
      return await use(await readDownload(archive, encoding), fileFinder(archive))
    } finally {
      await archive.close()
    }
  }

  /** The same on every device, so a post is imported once, and stays gone if it is deleted. */
  #seedOf({ key }: Item): Uint8Array {
    return derive(this.services.identity.vaultKey, 'import-seed', utf8(key))
  }

  #isHere(item: Item): boolean {
    const { identity, audiences } = this.services
    // The key of a post in our own export is its id.
    return [item.key, subjectId(identity.id, this.#seedOf(item))].some((id) => audiences.subjects.get(id))
  }

  async #post(
    item: Item,
    rule: Rule,
    find: Find,
    skipped: Skipped[],
    attached: Attachment[],
  ): Promise<boolean> {
    const { author, clock } = this.services
    const attachments = problemWith(item) ? [] : await this.#attach(item, find, skipped)
    const reason =
      problemWith(item) ??
      (item.text.trim() || attachments.length > 0 ? undefined : 'It has nothing to show.')
    if (reason) {
      skipped.push({ item: `The post of ${iso(item.time)}`, reason })
      return false
    }
    // A content warning that is too long for its field is kept whole at the top of the post's text.
    const overflow = (item.warning?.length ?? 0) > LIMITS.warningText ? `${item.warning}\n\n` : ''
    const content = POST.encode({
      time: Math.min(item.time, clock.now()),
      text: (overflow + item.text).slice(0, LIMITS.postText),
      warning: item.warning?.slice(0, LIMITS.warningText) || undefined,
      attachments,
      mentions: [],
      imported: true,
    })
    await author.create(POST_KIND, rule, content, { seed: this.#seedOf(item), inTurn: false })
    attached.push(...attachments)
    return true
  }

  async #attach({ files }: Item, find: Find, skipped: Skipped[]): Promise<Attachment[]> {
    const attachments: Attachment[] = []
    for (const { path, alt, name = path } of files) {
      const file = find(path)
      try {
        if (!file) throw new KithError('not-found', 'The file is not in the archive.')
        if (file.size > LIMITS.photoInputBytes) throw new KithError('too-large', 'The file is too large.')
        if (attachments.length === LIMITS.attachments) {
          throw new KithError('too-large', `Its post already has ${LIMITS.attachments} attachments.`)
        }
        const data = await file
          .read()
          .catch(() => Promise.reject(new KithError('file', 'The file cannot be unpacked.')))
        attachments.push(
          ...(await this.services.media.add([{ name, data, alt: alt.slice(0, LIMITS.altText) }])),
        )
      } catch (error) {
        if (!(error instanceof KithError)) throw error
        skipped.push({ item: path, reason: error.message })
      }
    }
    return attachments
  }
}
