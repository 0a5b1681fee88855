/**
 * Keeps the helpers of our archives in step with this account. It compares what they should have with what this
 * device last gave them, so a change that could not be delivered is simply found again, also after a restart.
 */
import { toHex, utf8 } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { hash, seal } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { Job } from '../../jobs/job.ts'
import { clientSecret, clientSeed, gateOf, handleOf, ownerSecret } from '../../roles/archive/secrets.ts'
import { DROP, GATE } from '../../roles/archive/wire.ts'
import type { Services } from './module.ts'
import { preprocess, WordCache, type PlannedBatch } from './preprocess.ts'
import { gateAt, SITE, type Archive } from './record.ts'

const DUTIES = ['access', 'documents'] as const
type Duty = (typeof DUTIES)[number]
/** Helpers forget an archive after a year unused, and may lose one, so they are brought up to date this often anyway. */
const REFRESH_MS = 7 * DAY

const TITLES: Record<Duty, string> = {
  access: 'Updating who may search',
  documents: 'Updating the documents of',
}

/** A helper's state is noted as `DIGEST/WEEK`, and the week forces the refresh. This gives the digest alone. */
const stateOf = (mark: string | null): string | undefined => mark?.split('/')[0]

interface SiteRow {
  gate: string
  archive: string
  site: Uint8Array
}

export class Updater extends Part<Services> {
  readonly #words = new Map<string, WordCache>()
  readonly #building = new Set<string>()

  constructor(services: Services) {
    super(services)
    const { posts, ownArchives, jobs } = services
    posts.changed.on(() => ownArchives.table.all().size > 0 && jobs.poke())
  }

  /** The archives whose helpers lack the newest list of clients, or the newest documents. */
  stale(duty: Duty): Job[] {
    const { ownArchives, archiveAccess } = this.services
    return (
      ownArchives
        .all()
        // A device that does not know the members yet would take them for none, and erase the archive.
        .filter((archive) => archiveAccess.fingerprint(archive) !== undefined && this.#isStale(archive, duty))
        .map((archive) => ({
          key: archive.id,
          title: `${TITLES[duty]} ${quoted(archive.name)}`,
          // A new version is tried at once, so a revocation is not delayed by the job's earlier failures.
          version: duty === 'access' ? stateOf(this.#wanted(archive, duty)) : undefined,
        }))
    )
  }

  /** The list of clients is replaced whole, so an old one would bring back whoever another device has revoked. */
  async updateAccess(id: string): Promise<void> {
    const { ownArchives, publisher, vaultSync } = this.services
    const isCurrent = (await publisher.pullOwn()) && vaultSync.merged
    const archive = ownArchives.get(id)
    if (!archive || !this.#isStale(archive, 'access')) return
    if (!isCurrent && stateOf(this.#given(archive, 'access')) === stateOf(this.#wanted(archive, 'access')))
      throw new KithError('unreachable', 'No peer could say what your other devices have changed.')
    await this.#deliver(archive, 'access')
  }

  async updateDocuments(id: string): Promise<void> {
    const { ownArchives, jobs } = this.services
    await jobs.run({ kind: 'archive access' })
    const archive = ownArchives.get(id)
    if (archive && this.#isStale(archive, 'documents')) await this.#deliver(archive, 'documents')
  }

  state(archive: Archive): { waiting: Record<Duty, boolean>; problem: string | null } {
    const waiting = {
      access: this.#isStale(archive, 'access'),
      documents: this.#isStale(archive, 'documents'),
    }
    const errors = DUTIES.map(
      (duty) => waiting[duty] && this.services.jobs.errorOf(`archive ${duty}`, archive.id),
    )
    return { waiting, problem: errors.find(Boolean) || null }
  }

  /**
   * Fills a new site, and then has `adopt` make it the archive's. If anything fails, the site is cleared again.
   * `files` are those of an archive that is not stored yet.
   */
  async establish(archive: Archive, files: PlannedBatch[] | undefined, adopt: () => void): Promise<void> {
    const gate = gateOf(archive.site.seed)
    this.#building.add(gate)
    try {
      await this.#deliver(archive, 'documents', files)
      await this.#deliver(archive, 'access')
      this.services.store.durably(adopt)
      this.#building.delete(gate)
    } catch (error) {
      this.#building.delete(gate)
      await this.services.jobs.run({ kind: 'archive clearing' })
      throw error
    }
  }

  /** Notes a site before anything goes there, so that it is cleared once no archive uses it. */
  remember({ id, site }: Archive): void {
    const sql = 'INSERT OR IGNORE INTO archive_sites (gate, archive, site) VALUES (?, ?, ?)'
    this.services.store.run(sql, gateOf(site.seed), id, SITE.encode(site))
  }

  /** The sites that no archive uses any more. */
  disused(): Job[] {
    const { store, ownArchives } = this.services
    return store.all<SiteRow>('SELECT * FROM archive_sites').flatMap(({ gate, archive }) => {
      const current = ownArchives.get(archive)
      const isUsed = this.#building.has(gate) || (current && gateOf(current.site.seed) === gate)
      return isUsed ? [] : { key: gate, title: 'Clearing an old collection from its helpers' }
    })
  }

  async clear(gate: string): Promise<void> {
    const { store, roles, ownArchives, archiveContents } = this.services
    const row = store.get<SiteRow>('SELECT * FROM archive_sites WHERE gate = ?', gate) as SiteRow
    const site = SITE.decode(row.site)
    const { role, address } = gateAt(site)
    if (!ownArchives.get(row.archive)) archiveContents.forget(row.archive)
    this.#words.delete(gate)
    const calls = [
      roles.line.call(address, GATE[role].close, { secret: ownerSecret(site.seed, 'gate') }),
      roles.line.call(site.index.address, DROP, { secret: ownerSecret(site.seed, 'index') }),
    ]
    // A command must not end at the first failure, while the other helper is still being told.
    await Promise.allSettled(calls)
    await Promise.all(calls)
    this.forget(gate)
  }

  forget(gate: string): void {
    this.services.store.run('DELETE FROM archive_sites WHERE gate = ?', gate)
  }

  #wanted(archive: Archive, duty: Duty): string {
    const { archiveAccess, archiveContents, clock } = this.services
    const state =
      duty === 'access'
        ? (archiveAccess.fingerprint(archive) ?? 'unknown')
        : [this.#withholds(archive), ...archiveContents.posts(archive).map(({ envelope }) => envelope)].join()
    const period = Math.floor(Math.max(0, clock.now() - archive.at) / REFRESH_MS)
    return `${toHex(hash('archive-state', utf8(state)))}/${period}`
  }

  #given(archive: Archive, duty: Duty): string | null {
    const sql = `SELECT ${duty} FROM archive_sites WHERE gate = ?`
    return this.services.store.value<string | null>(sql, gateOf(archive.site.seed)) ?? null
  }

  #isStale(archive: Archive, duty: Duty): boolean {
    return this.#given(archive, duty) !== this.#wanted(archive, duty)
  }

  /** While the gate may still admit someone who was removed, posts can leave the archive but not enter it. */
  #withholds(archive: Archive): boolean {
    return (
      archive.holds === 'posts' &&
      !this.#building.has(gateOf(archive.site.seed)) &&
      stateOf(this.#given(archive, 'access')) !== stateOf(this.#wanted(archive, 'access'))
    )
  }

  async #deliver(archive: Archive, duty: Duty, parts?: PlannedBatch[]): Promise<void> {
    const { store, roles, archiveContents, events } = this.services
    const [gate, wanted] = [gateOf(archive.site.seed), this.#wanted(archive, duty)]
    const mark = (value: string | null): number =>
      store.run(`UPDATE archive_sites SET ${duty} = ? WHERE gate = ?`, value, gate)
    this.remember(archive)
    // Note its state as unknown first: if its answer is lost, we cannot tell whether it took the change.
    if (stateOf(this.#given(archive, duty)) !== stateOf(wanted)) mark(null)
    if (duty === 'access') await this.#admit(archive)
    else if ((parts ??= archiveContents.parts(archive))) {
      const words =
        archive.holds === 'files'
          ? new WordCache(archive.site.seed)
          : getOrCreate(this.#words, gate, () => new WordCache(archive.site.seed))
      await preprocess(this.services.pool, roles.line, archive.site, parts, words, {
        onlyRemove: this.#withholds(archive),
        progress: (done, total) =>
          events.emit({ type: 'indexing', name: archive.name, done, total, ...words.counts }),
      })
    }
    mark(wanted)
  }

  async #admit(archive: Archive): Promise<void> {
    const { identity, roles, archiveAccess } = this.services
    const { seed, index } = archive.site
    const [clients, { ratiosFor }] = await Promise.all([
      archiveAccess.clients(archive),
      import('../../roles/archive/rerouting.ts'),
    ])
    const [gate, reading] = [gateOf(seed), ownerSecret(seed, 'reading')]
    // An audience that outgrows the limit must not stop revocations from going out.
    const grants = clients.slice(0, LIMITS.archiveClients).flatMap(({ agreement }) => {
      const client = unlessRefused(() => clientSeed(identity.agreer, agreement, archive.id, gate))
      if (!client) return []
      const parcel = seal(clientSecret(client, 'parcel'), reading)
      return { ticket: handleOf(clientSecret(client, 'gate')), ...ratiosFor(seed, client), parcel }
    })
    const onward = {
      address: index.address,
      inbox: index.inbox,
      index: handleOf(ownerSecret(seed, 'index')),
      pass: ownerSecret(seed, 'pass'),
    }
    const { role, address } = gateAt(archive.site)
    grants.sort((a, b) => (a.ticket < b.ticket ? -1 : 1))
    await roles.line.call(address, GATE[role].admit, { secret: ownerSecret(seed, 'gate'), onward, grants })
  }
}
