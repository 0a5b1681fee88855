import pLimit from 'p-limit'
import { z } from 'zod'
import type { Rule } from '../../audience/rule.ts'
import { iso } from '../../base/clock.ts'
import { format } from '../../base/codec.ts'
import { batches } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import type { Download } from './download.ts'
import type { Find, Plan, Tally } from './imported.ts'
import type { Services } from './module.ts'
import { item } from './source.ts'
import type { ImportPreview, ImportResult } from './views.ts'

const AT_ONCE = 4
const POSTS_PER_PUBLICATION = 500
const NOT_THERE = 'The file is not in the archive. If the download has other parts, import those too.'

/** `to` is the id of the rule that was chosen when its post was read. */
const WAITING = format(
  'import that waits for files',
  1,
  z.object({ item, source: z.string(), to: z.string() }),
)

interface Work extends Omit<Download, 'items' | 'retracted' | 'read'> {
  plans: (Plan & { to?: string })[]
  /** The ids of the posts to delete. */
  unwanted: string[]
  find: Find
}

const count = (plans: Plan[], ...actions: Plan['action'][]): number =>
  plans.filter(({ action }) => actions.includes(action)).length

/** Brings posts in from a download. Each is saved on its own, so an import that is cut off just goes on next time. */
export class Importer extends Part<Services> {
  readonly #oneAtATime = pLimit(1)

  preview(path: string, encoding?: string): Promise<ImportPreview> {
    return this.#reading(path, encoding, ({ plans, unwanted, source, skipped, warnings, audienceNotes }) => {
      const fresh = plans.flatMap(({ action, item }) => (action === 'create' ? item : []))
      return Promise.resolve({
        ...{ source, skipped, warnings, audienceNotes },
        posts: fresh.length,
        files: fresh.reduce((sum, { files }) => sum + files.length, 0),
        limited: fresh.filter(({ limited }) => limited).length + count(plans, 'narrow'),
        already: plans.length - fresh.length,
        corrected: count(plans, 'mend', 'narrow'),
        removed: unwanted.length,
        newest: fresh
          .slice(-3)
          .reverse()
          .map(({ time, text }) => ({ time: iso(time), text: text.slice(0, 300) })),
      })
    })
  }

  run(path: string, to: string, encoding?: string): Promise<ImportResult> {
    const { network, publisher, audiences, circles, author, media, ledger, importedPosts, events, tasks } =
      this.services
    const rule = circles.rule(to)
    const ruleOf = (plan: Work['plans'][number]): Rule =>
      plan.to === undefined ? rule : audiences.attributes.rule(plan.to)
    const run = async ({ plans, unwanted, find, ...notes }: Work): Promise<ImportResult> => {
      const result = {
        ...notes,
        imported: 0,
        limited: 0,
        corrected: 0,
        removed: unwanted.length,
        already: plans.length - count(plans, 'create'),
      }
      const tally: Tally = { find, skipped: notes.skipped, attached: [] }
      for (const id of unwanted) await author.revise(id, undefined)
      for (const plan of plans.filter(({ action }) => action === 'none'))
        this.#await(plan, notes.source, ruleOf(plan))
      const due = plans.filter(({ action }) => action !== 'none')
      let done = 0
      const carryOut = async (plan: Work['plans'][number]): Promise<void> => {
        if (tasks.stopped)
          throw new KithError('stopped', 'Kith closed during the import. Run it again to go on.')

        if (await importedPosts.carryOut(plan, ruleOf(plan), tally)) {
          result[plan.action === 'create' ? 'imported' : 'corrected']++
          result.limited += Number(plan.item.limited && plan.action !== 'mend')
        }
        this.#await(plan, notes.source, ruleOf(plan))
        events.announce({ type: 'importing', done: ++done, total: due.length })
      }
      for (const batch of batches(due, POSTS_PER_PUBLICATION)) {
        if (done > 0 && network.routing.connectedCount > 0) await publisher.publish()
        const limit = pLimit(AT_ONCE)
        for (const outcome of await Promise.allSettled(batch.map((plan) => limit(carryOut, plan))))
          if (outcome.status === 'rejected') throw outcome.reason
      }
      const { replicas } = await publisher.publish()
      await ledger.bulk
      return { ...result, replicas: Math.min(replicas, media.replicas(tally.attached) ?? 0) }
    }
    return this.#oneAtATime(() => this.#reading(path, encoding, run))
  }

  /** Remembers a post that lacks files, for the download's next part. */
  #await({ item, missing }: Plan, source: string, rule: Rule): void {
    const { store, audiences } = this.services
    if (missing.length === 0) store.run('DELETE FROM imports_waiting WHERE key = ?', item.key)
    else
      store.run(
        'REPLACE INTO imports_waiting VALUES (?, ?)',
        item.key,
        WAITING.encode({ item, source, to: audiences.attributes.saveRule(rule) }),
      )
  }

  async #reading<T>(path: string, encoding: string | undefined, use: (work: Work) => Promise<T>): Promise<T> {
    const { store, posts, audiences, circles, importedPosts } = this.services
    const [{ openArchive }, { fileFinder, notAnArchive, readDownload, unusedFiles }] = await Promise.all([
      import('./archive.ts'),
      import('./download.ts'),
    ])
    const archive = await openArchive(path)
    try {
      const [download, find] = [await readDownload(archive, encoding), fileFinder(archive)]
      const {
        items = [],
        retracted = [],
        skipped = [],
        warnings = [],
        audienceNotes = [],
        read = [],
      } = download ?? {}
      const keys = new Set(items.map(({ key }) => key))
      const awaited = store
        .column<Uint8Array>('SELECT item FROM imports_waiting')
        .map((bytes) => WAITING.decode(bytes))
        .filter(({ item }) => !keys.has(item.key) && item.files.some((file) => find(file.path)))
      const source = download?.source ?? awaited[0]?.source
      if (source === undefined) throw notAnArchive(archive)
      const plans = [
        ...items.map((item) => importedPosts.plan(item, find)),
        ...awaited.map(({ item, to }) => ({ ...importedPosts.plan(item, find), to })),
      ]
      const missing = plans.flatMap((plan) =>
        plan.missing.map((file) => ({ item: file.path, reason: NOT_THERE })),
      )
      const unused = unusedFiles(
        archive,
        read,
        plans.map(({ item }) => item),
      )
      const replaced = items.flatMap(({ key, limited }) => (limited ? importedPosts.replacedBy(key) : []))
      const unwanted = [...retracted.map((key) => importedPosts.idOf(key)), ...replaced].filter((id) =>
        posts.exists(id),
      )
      for (const to of new Set(awaited.map((each) => each.to)))
        audienceNotes.push(
          `These files belong to posts of an earlier part, which go to the audience chosen then: ${circles.describe(audiences.attributes.rule(to))}.`,
        )
      return await use({
        source,
        plans,
        unwanted,
        find,
        warnings,
        audienceNotes,
        skipped: [...skipped, ...missing, ...unused],
      })
    } finally {
      await archive.close()
    }
  }
}
