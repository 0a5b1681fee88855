/**
 * Keeps the helpers of our archives in step with this account. It compares what they should have with what this
 * device last gave them, so a change that could not be delivered is simply found again, also after a restart.
 */
import { toHex, utf8 } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { hash, seal } from '../../base/crypto.ts'
import { KithError, toKithError, unlessRefused } from '../../base/errors.ts'
import { DAY, HOUR, LIMITS, SECOND } from '../../base/limits.ts'
import { coalesced } from '../../base/tasks.ts'
import { quoted } from '../../base/text.ts'
import { clientSecret, clientSeed, gateOf, handleOf, ownerSecret } from '../../roles/archive/secrets.ts'
import { DROP, GATE } from '../../roles/archive/wire.ts'
import { OFFER } from '../../roles/procedure.ts'
import type { Services } from './module.ts'
import { preprocess, WordCache, type Part } from './preprocess.ts'
import { gateAt, SITE, type Archive } from './record.ts'
import { Setbacks, SLOW_MS } from './setbacks.ts'

const DUTIES = ['access', 'documents'] as const
type Duty = (typeof DUTIES)[number]
/** Helpers forget an archive after a year of silence, and may lose one. Calling on them this often mends both. */
const REFRESH_MS = 7 * DAY
/** A publication waits no longer than this for anything but a change of access. The work goes on. */
const LONGEST_WAIT_MS = 20 * SECOND

const keyOf = ({ site }: Archive, duty: Duty): string => `${gateOf(site.seed)}/${duty}`
/** A mark is the digest of a state and then the number of the week. */
const stateOf = (mark: string | null): string | undefined => mark?.split('/')[0]

interface SiteRow {
  gate: string
  archive: string
  site: Uint8Array
  retired: number | null
}

export class Keeper {
  readonly #services: Services
  readonly #runs = new Map<string, () => Promise<void>>()
  readonly #waits = new Map<string, { wanted: string; wait: Promise<void> }>()
  readonly #setbacks: Setbacks
  readonly #words = new Map<string, WordCache>()
  readonly #building = new Set<string>()

  constructor(services: Services) {
    this.#services = services
    this.#setbacks = new Setbacks(services)
    services.publisher.errands.push({
      isDue: () =>
        services.ownArchives.all().some((archive) => DUTIES.some((duty) => this.#isDue(archive, duty))) ||
        this.#disused().length > 0,
      run: () => this.run(),
    })
  }

  /** Never fails. What could not be done is logged, shown by `state`, and tried again. */
  async run({ impatient = false } = {}): Promise<void> {
    const { ownArchives, tasks } = this.#services
    const attempts = ownArchives.all().flatMap((archive) => {
      if (impatient) for (const duty of DUTIES) this.#setbacks.clear(keyOf(archive, duty))
      // Documents may have been waiting for a change of access.
      if (this.#isDue(archive, 'access')) return DUTIES.map((duty) => this.#start(archive, duty))
      return this.#isDue(archive, 'documents') ? [this.#start(archive, 'documents')] : []
    })
    const retirements = this.#disused().map((row) =>
      this.#services.clock.atMost(
        row.retired === null ? LONGEST_WAIT_MS : SLOW_MS,
        tasks.track(this.#retire(row)),
      ),
    )
    await Promise.all([...attempts, ...retirements])
  }

  state(archive: Archive): { waiting: Record<Duty, boolean>; problem: string | null } {
    const waiting = {
      access: this.#isStale(archive, 'access'),
      documents: this.#isStale(archive, 'documents'),
    }
    const failure = DUTIES.map((duty) => waiting[duty] && this.#setbacks.get(keyOf(archive, duty))).find(
      Boolean,
    )
    return { waiting, problem: failure ? failure.message : null }
  }

  /**
   * Fills a new site, and then has `adopt` make it the archive's. If anything fails, the site is cleared again.
   * `files` are those of an archive that is not stored yet.
   */
  async establish(archive: Archive, files: Part[] | undefined, adopt: () => void): Promise<void> {
    const gate = gateOf(archive.site.seed)
    this.#building.add(gate)
    try {
      await this.#deliver(archive, 'documents', files)
      await this.#deliver(archive, 'access')
      this.#services.store.durably(adopt)
      this.#building.delete(gate)
    } catch (error) {
      this.#building.delete(gate)
      await this.run()
      throw error
    }
  }

  /** Notes a site before anything goes there, so that it is cleared once no archive uses it. */
  remember({ id, site }: Archive): void {
    const sql = 'INSERT OR IGNORE INTO archive_sites (gate, archive, site) VALUES (?, ?, ?)'
    this.#services.store.run(sql, gateOf(site.seed), id, SITE.encode(site))
  }

  #wanted(archive: Archive, duty: Duty): string {
    const { archiveAccess, archiveContents, clock } = this.#services
    const state =
      duty === 'access'
        ? (archiveAccess.fingerprint(archive) ?? 'unknown')
        : [this.#withholds(archive), ...archiveContents.posts(archive).map(({ envelope }) => envelope)].join()
    const period = Math.floor(Math.max(0, clock.now() - archive.at) / REFRESH_MS)
    return `${toHex(hash('archive-state', utf8(state)))}/${period}`
  }

  #given(archive: Archive, duty: Duty): string | null {
    const sql = `SELECT ${duty} FROM archive_sites WHERE gate = ?`
    return this.#services.store.column<string | null>(sql, gateOf(archive.site.seed))[0] ?? null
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

  /** A helper that has failed is left alone for a while, but never with a change of access that is new. */
  #isDue(archive: Archive, duty: Duty): boolean {
    // A device that does not know the members yet would take them for none, and erase the archive.
    if (this.#services.archiveAccess.fingerprint(archive) === undefined) return false
    const setback = this.#setbacks.get(keyOf(archive, duty))
    const rests = setback && this.#setbacks.rests(setback) && !this.#isUrgent(archive, duty)
    return !rests && this.#isStale(archive, duty)
  }

  /** A change of access that has not been tried. */
  #isUrgent(archive: Archive, duty: Duty): boolean {
    if (duty === 'documents') return false
    const tried = this.#setbacks.get(keyOf(archive, duty))?.wanted ?? this.#given(archive, duty)
    return stateOf(tried) !== stateOf(this.#wanted(archive, duty))
  }

  /** Publications that ask for the same work share one wait, so a helper that hangs holds up only the first. */
  #start(archive: Archive, duty: Duty): Promise<void> {
    const [key, wanted] = [keyOf(archive, duty), this.#wanted(archive, duty)]
    const running = this.#waits.get(key)
    if (running?.wanted === wanted) return running.wait
    const work = this.#queue(archive.id, duty).finally(() => {
      if (this.#waits.get(key)?.wanted === wanted) this.#waits.delete(key)
    })
    const wait = this.#isUrgent(archive, duty) ? work : this.#services.clock.atMost(LONGEST_WAIT_MS, work)
    this.#waits.set(key, { wanted, wait })
    return wait
  }

  #queue(id: string, duty: Duty): Promise<void> {
    const run = getOrCreate(this.#runs, id + duty, () => coalesced(() => this.#attempt(id, duty)))
    return this.#services.tasks.track(run())
  }

  async #attempt(id: string, duty: Duty): Promise<void> {
    const { ownArchives, events, tasks, clock } = this.#services
    if (duty === 'documents') await this.#queue(id, 'access')
    const isCurrent = duty === 'documents' || (await this.#catchUp(id))
    const [archive, started] = [ownArchives.get(id), clock.now()]
    if (!archive || !this.#isDue(archive, duty)) return
    const [key, wanted] = [keyOf(archive, duty), this.#wanted(archive, duty)]
    const before = this.#setbacks.get(key)
    try {
      if (!isCurrent && stateOf(this.#given(archive, duty)) === stateOf(wanted))
        throw new KithError('unreachable', 'No peer could say what your other devices have changed.')
      if (before?.isSlow && !this.#isUrgent(archive, duty) && !(await this.#answers(archive, duty)))
        return this.#setbacks.note(key, wanted, before.message, SLOW_MS)
      await this.#deliver(archive, duty)
      this.#setbacks.clear(key)
    } catch (error) {
      const { code, message } = toKithError(error)
      this.#setbacks.note(key, wanted, message, clock.now() - started)
      const what = duty === 'access' ? 'who may search' : 'the documents of'
      if (before?.wanted !== wanted)
        tasks.run(`will try again to update ${what} ${quoted(archive.name)}`, () =>
          Promise.reject(new KithError(code, message)),
        )
    }
    events.changed('archives')
  }

  /** The list of clients is replaced whole, so an old one would bring back whoever another device has revoked. */
  async #catchUp(id: string): Promise<boolean> {
    const { ownArchives, publisher, vaultSync } = this.#services
    const archive = ownArchives.get(id)
    if (!archive || !this.#isDue(archive, 'access')) return false
    return (await publisher.pullOwn().catch(() => false)) && vaultSync.merged
  }

  async #answers({ site }: Archive, duty: Duty): Promise<boolean> {
    const { address } = duty === 'access' ? gateAt(site) : site.index
    let answered = false
    const asking = this.#services.roles.line.call(address, OFFER, null).then(() => (answered = true))
    await this.#services.clock.atMost(SLOW_MS, Promise.allSettled([asking]))
    return answered
  }

  async #deliver(archive: Archive, duty: Duty, parts?: Part[]): Promise<void> {
    const { store, roles, archiveContents, events } = this.#services
    const [gate, wanted] = [gateOf(archive.site.seed), this.#wanted(archive, duty)]
    const mark = (value: string | null): number =>
      store.run(`UPDATE archive_sites SET ${duty} = ? WHERE gate = ?`, value, gate)
    this.remember(archive)
    // If the answer is lost, the helper may have either state.
    if (stateOf(this.#given(archive, duty)) !== stateOf(wanted)) mark(null)
    if (duty === 'access') await this.#admit(archive)
    else if ((parts ??= archiveContents.parts(archive))) {
      const words =
        archive.holds === 'files'
          ? new WordCache(archive.site.seed)
          : getOrCreate(this.#words, gate, () => new WordCache(archive.site.seed))
      await preprocess(roles.line, archive.site, parts, words, {
        onlyRemove: this.#withholds(archive),
        progress: (done, total) =>
          events.emit({ type: 'indexing', name: archive.name, done, total, ...words.counts }),
      })
    }
    mark(wanted)
  }

  async #admit(archive: Archive): Promise<void> {
    const { identity, roles, archiveAccess } = this.#services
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
      index: handleOf(ownerSecret(seed, 'index')),
      pass: ownerSecret(seed, 'pass'),
    }
    const { role, address } = gateAt(archive.site)
    grants.sort((a, b) => (a.ticket < b.ticket ? -1 : 1))
    await roles.line.call(address, GATE[role].admit, { secret: ownerSecret(seed, 'gate'), onward, grants })
  }

  #disused(): SiteRow[] {
    const { store, ownArchives, clock } = this.#services
    const rows = store.all<SiteRow>('SELECT * FROM archive_sites WHERE tried < ?', clock.now() - HOUR)
    return rows.filter(({ gate, archive }) => {
      const current = ownArchives.get(archive)
      return !this.#building.has(gate) && !(current && gateOf(current.site.seed) === gate)
    })
  }

  async #retire({ gate, archive, site: bytes, retired }: SiteRow): Promise<void> {
    const { store, roles, ownArchives, archiveContents, clock } = this.#services
    const [site, now] = [SITE.decode(bytes), clock.now()]
    const { role, address } = gateAt(site)
    store.run('UPDATE archive_sites SET tried = ?, retired = ? WHERE gate = ?', now, retired ?? now, gate)
    if (!ownArchives.get(archive)) archiveContents.forget(archive)
    this.#words.delete(gate)
    for (const duty of DUTIES) this.#setbacks.clear(`${gate}/${duty}`)
    const outcomes = await Promise.allSettled([
      roles.line.call(address, GATE[role].close, { secret: ownerSecret(site.seed, 'gate') }),
      roles.line.call(site.index.address, DROP, { secret: ownerSecret(site.seed, 'index') }),
    ])
    const hasExpired = now - (retired ?? now) > LIMITS.recordLifetimeMs
    if (hasExpired || outcomes.every(({ status }) => status === 'fulfilled')) {
      store.run('DELETE FROM archive_sites WHERE gate = ?', gate)
    }
  }
}
