import { iso } from './base/clock.ts'
import { DAY, HOUR, LIMITS, MINUTE, SECOND } from './base/limits.ts'
import { coalesced } from './base/tasks.ts'
import { redate } from './features/keeping/redate.ts'
import type { PersonId } from './identity/id.ts'
import type { Services } from './services.ts'

/** Watches bring news at once. A refresh finds what they missed, and sets them again. */
const REFRESH_MS = 10 * MINUTE
const FEED_FIRST_MS = 10 * SECOND
const JOBS_MS = 20 * SECOND
const MEAN_COVER_GAP_MS = 8 * HOUR

/** When an account talks to the network without being asked. */
export class Upkeep {
  /** Pulls everything, and publishes what is waiting. */
  readonly sync = coalesced(() => this.#sync())
  readonly #s: Services
  #syncing = false

  constructor(services: Services) {
    this.#s = services
  }

  get syncing(): boolean {
    return this.#syncing
  }

  get lastSync(): string | null {
    return this.#s.store.setting('last-sync')
  }

  /** What comes before any command: our other devices' changes, accepted invites, and whatever is waiting. */
  async catchUp(): Promise<boolean> {
    const { publisher, invites, self, media, readMarks, whereabouts } = this.#s
    await whereabouts.recallPeers()
    const answered = await publisher.pullOwn()
    if (!self.exists) return answered
    redate(this.#s)
    media.dropUnattached()
    if (answered) readMarks.begin()
    await this.#s.profiles.retractHidden()
    await invites.pull()
    this.#s.groupCounts.offerLikes()
    if (this.#s.audiences.roster.members('friends').length > 0) await this.#s.answers.pull()
    await whereabouts.announceNodes()
    if (publisher.hasWork) await publisher.publish()
    await this.#s.jobs.run()
    if (!answered) return false
    whereabouts.notePeers()
    await this.#s.releases.tell()
    await this.#atMostEvery('republished', 7 * DAY, () => this.#keepAlive())
    return true
  }

  /** Call before the first pull, so that it already sets watches. */
  watch(): void {
    const { network, watches, vaultSync, ownHead, friends, publisher, threads, events, tasks } = this.#s
    watches.enable()
    this.#s.whereabouts.watch()
    network.changed.on(({ address, holder }) => watches.notify(address, holder))
    const followOtherDevice = async (): Promise<void> => {
      await publisher.pullOwn()
      if (publisher.hasWork) await publisher.publish()
    }
    for (const address of [vaultSync.address, ownHead.address]) watches.add(address, followOtherDevice)
    friends.gained.on((person) => tasks.run('meeting a friend', () => this.#meet(person)))
    const pullNewThreads = tasks.debounced(
      'pulling threads',
      SECOND / 4,
      () => this.#syncing || threads.pullActive({ onlyNew: true }),
    )
    events.on((event) => event.type === 'post' && pullNewThreads())
    this.#s.rulings.arrived.on(pullNewThreads)
  }

  /** Keeps a long-running node up to date. */
  start(): void {
    const { network, vault, records, author, publisher, jobs, events, tasks, clock } = this.#s
    const syncSoon = tasks.debounced('syncing', SECOND / 4, this.sync)
    const syncLater = tasks.debounced('syncing', MINUTE / 2, this.sync)
    const auditSoon = tasks.debounced('checking what is stored', 5 * SECOND, async () => {
      await this.#s.releases.tell()
      await this.#s.ledger.audit()
    })
    const onBetterCompany = (): void => {
      auditSoon()
      // Among a few nodes, a new one may well have something that none of the others has.
      if (network.routing.connectedCount <= LIMITS.enoughPeers || publisher.hasWork) syncSoon()
      events.changed('status')
    }
    network.routing.arrived.on(onBetterCompany)
    network.connections.improved.on(onBetterCompany)
    network.connections.thinned.on(syncLater)
    network.routing.left.on(() => {
      syncLater()
      events.changed('status')
    })
    vault.merged.on(syncSoon)
    tasks.run('syncing', this.sync)
    tasks.run('offering keys to archives', () => this.#s.archives.offerKeys())
    // We may now be a holder ourselves, and the only one that a friend can reach.
    tasks.run('republishing', () => records.republish())
    tasks.repeat('syncing', () => REFRESH_MS * (0.75 + clock.chance() / 2), this.sync)
    const runJobs = (): Promise<void> => jobs.run({ background: true })
    tasks.repeat('running jobs', () => JOBS_MS, runJobs)
    jobs.poked.on(tasks.debounced('running jobs', SECOND, () => jobs.run()))
    tasks.repeat(
      'offering likes',
      () => MINUTE * (0.5 + clock.chance()),
      () => this.#s.groupCounts.offerLikes(),
    )
    tasks.repeat(
      'keeping records alive',
      () => HOUR,
      () => this.#exchangeLists(),
    )
    // Exponential gaps have no rhythm for an observer to subtract.
    const coverGap = (): number => -MEAN_COVER_GAP_MS * Math.log(1 - clock.chance())
    tasks.repeat('covering', coverGap, () => author.cover().then(() => publisher.publish()))
    tasks.repeat(
      'telling friends our address',
      () => HOUR,
      () => this.#s.whereabouts.tellAddresses(),
    )
  }

  async #sync(): Promise<void> {
    const { store, people, walls, messages, threads, events, clock } = this.#s
    this.#syncing = true
    events.changed('status')
    try {
      // The feed does not wait for our own state. Friends that this brings in are pulled after it.
      const known = new Set(people.followed())
      const feed = walls.pull([...known])
      // The feed goes first, but one long wall must not hold up messages.
      const letters = clock.atMost(FEED_FIRST_MS, feed).then(() => messages.pull())
      const [answered] = await Promise.all([this.catchUp(), feed, letters])
      const met = people.followed().filter((person) => !known.has(person) || walls.lacksKeys(person))
      await walls.pull(met)
      await Promise.all([
        ...met.map((person) => messages.pull(person)),
        threads.pullActive({ onlyNew: false }),
      ])
      await this.#s.groups.pullKnown()
      if (answered) store.setSetting('last-sync', iso(clock.now()))
    } finally {
      this.#syncing = false
      events.changed('status')
    }
    await threads.pullActive({ onlyNew: true })
    if (this.#s.network.routing.connectedCount === 0) return
    await this.#s.media.adoptOwn()
    await this.#s.ledger.audit()
  }

  /** Gives our records, and our friends', another lifetime. */
  async #keepAlive(): Promise<void> {
    await this.#s.messages.pullFormer()
    await this.#s.media.adoptOwn()
    await this.#s.records.republish({ friends: true })
    await this.#exchangeLists()
  }

  async #exchangeLists(): Promise<void> {
    await this.#s.keeping.publishList()
    await this.#s.keeping.refreshFriends()
  }

  async #meet(person: PersonId): Promise<void> {
    const { friends, walls, messages } = this.#s
    await Promise.all([friends.pullGreeting(person), walls.pull([person]), messages.pull(person)])
    await this.#s.answers.pull()
  }

  async #atMostEvery(setting: string, ms: number, work: () => Promise<void>): Promise<void> {
    const { store, clock } = this.#s
    if (Math.abs(clock.now() - Number(store.setting(setting))) < ms) return
    await work()
    store.setSetting(setting, String(clock.now()))
  }
}
