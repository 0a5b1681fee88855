import { iso } from './base/clock.ts'
import { DAY, HOUR, LIMITS, MINUTE, SECOND } from './base/limits.ts'
import { coalesced } from './base/tasks.ts'
import { redate } from './features/keeping/redate.ts'
import type { PersonId } from './identity/id.ts'
import type { Services } from './services.ts'
import { headAddress } from './spaces/wall/head.ts'

/** Watches bring news at once. A refresh looks for what they missed. */
const REFRESH_MS = 10 * MINUTE
/** A sync reads everything. Among many holders that means thousands of dials, and among few only a request to each. */
const SYNC_MS = { small: HOUR, large: 22 * HOUR }
/** How long a watch outlasts the last read that asked for it, such as that of an old thread that was opened. */
const UNASKED_MS = { small: DAY, large: HOUR }
const FEED_FIRST_MS = 10 * SECOND
const REMINDERS_MS = 5 * MINUTE
const JOBS_MS = 20 * SECOND
const MEAN_COVER_GAP_MS = 8 * HOUR

/** When an account talks to the network without being asked. */
export class Upkeep {
  /** Pulls everything, and publishes what is waiting. */
  readonly sync = coalesced(() => this.#sync())
  readonly #s: Services
  #syncing = false
  #synced = { at: 0, isWhole: false }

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
    const answered = await this.#pullOwn()
    if (!self.exists || this.#s.retirements.own) return answered
    if (answered) this.#s.devices.note()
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
    const { network, watches, friends, threads, events, tasks } = this.#s
    watches.enable()
    this.#s.whereabouts.watch()
    this.#s.helperDesk.open()
    network.changed.on(({ address, holder }) => watches.notify(address, holder))
    network.watchesLost.on((loss) => watches.lose(loss))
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
    const { network, vault, records, author, publisher, events, tasks, clock } = this.#s
    const { routing } = network
    const syncSoon = tasks.debounced('syncing', SECOND / 4, this.sync)
    const meetSoon = tasks.debounced('following another device', SECOND / 4, () => this.#meetUnwatched())
    const auditSoon = tasks.debounced('checking what is stored', 5 * SECOND, () => this.#audit())
    const onBetterCompany = (): void => {
      // Among many, nearly every holder that connects is one that we have just dialled.
      if (routing.connectedCount <= LIMITS.idleLinks) auditSoon()
      // Among a few nodes, a new one may well have something that none of the others has.
      if (routing.connectedCount <= LIMITS.enoughPeers || (routing.isSmall && publisher.hasWork)) syncSoon()
      events.changed('status')
    }
    routing.arrived.on(onBetterCompany)
    network.transport.improved.on(onBetterCompany)
    routing.left.on(() => events.changed('status'))
    vault.merged.on(() => (routing.isSmall ? syncSoon() : meetSoon()))
    tasks.run('syncing', this.sync)
    publisher.flushed.on(tasks.debounced('listening for knocks', SECOND, () => this.#s.messages.listen()))
    tasks.run('offering keys to archives', () => this.#s.archives.offerKeys())
    // We may now be a holder ourselves, and the only one that a friend can reach.
    if (routing.isSmall) tasks.run('republishing', () => records.republish())
    const runJobsSoon = this.#startJobs()
    tasks.repeat(
      'refreshing',
      () => REFRESH_MS * (0.75 + clock.chance() / 2),
      () => this.#refresh().finally(runJobsSoon),
    )
    tasks.repeat(
      'keeping records alive',
      () => HOUR,
      () => this.#exchangeLists(),
    )
    tasks.repeat(
      'reminding',
      () => REMINDERS_MS,
      () => this.#s.calendar.remind(),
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

  /** Jobs are tried after anything has happened, and then for as long as some wait. Returns what starts a try. */
  #startJobs(): () => void {
    const { jobs, groupCounts, events, tasks, clock } = this.#s
    const runSoon = tasks.debounced('running jobs', JOBS_MS, async () => {
      await jobs.run({ background: true })
      if (jobs.waitingCount > 0) runSoon()
    })
    const offerLikes = tasks.debounced(
      'offering likes',
      () => MINUTE * (0.5 + clock.chance()),
      () => groupCounts.offerLikes(),
    )
    const start = (): void => (runSoon(), offerLikes())
    events.on(start)
    jobs.poked.on(tasks.debounced('running jobs', SECOND, () => jobs.run()))
    return start
  }

  async #refresh(): Promise<void> {
    const { store, network, watches, clock } = this.#s
    const { isSmall, connectedCount } = network.routing
    const { at, isWhole } = this.#synced
    if (Math.abs(clock.now() - at) > SYNC_MS[isSmall || !isWhole ? 'small' : 'large']) return this.sync()
    if (connectedCount === 0) return
    this.#s.helperOffers.look()
    await watches.refresh({ all: isSmall })
    store.setSetting('last-sync', iso(clock.now()))
    await this.#audit()
  }

  /** What friends have asked of this device, and what their devices have answered us. */
  async #pullHelp(): Promise<void> {
    const { helperDesk, helperErrands, polls } = this.#s
    await helperDesk.announce()
    await Promise.all([helperDesk.pull(), helperErrands.pull(), polls.pullAwaited()])
  }

  async #audit(): Promise<void> {
    await this.#s.releases.tell()
    await this.#s.ledger.audit()
  }

  /** Resolves to whether any peer answered. */
  async #pullOwn(): Promise<boolean> {
    const { watches, vaultSync, ownHead, publisher } = this.#s
    const followOtherDevice = async (): Promise<void> => {
      await this.#pullOwn()
      if (publisher.hasWork) await publisher.publish()
    }
    for (const address of [vaultSync.address, ownHead.address]) watches.add(address, followOtherDevice)
    const answered = await publisher.pullOwn()
    if (!vaultSync.merged) watches.retry(vaultSync.address)
    return answered
  }

  /** Takes in another device's changes, and reads only what they have added. */
  async #meetUnwatched(): Promise<void> {
    const { people, watches, walls, messages, groups } = this.#s
    await this.catchUp()
    const isNew = (person: PersonId): boolean => !watches.has(headAddress(person)) || walls.lacksKeys(person)
    await Promise.all([
      this.#pullPeople(people.followed().filter(isNew)),
      messages.listen(),
      groups.pullKnown(),
      this.#s.chats.pullKnown(),
    ])
  }

  async #pullPeople(people: PersonId[]): Promise<void> {
    await this.#s.walls.pull(people)
    await Promise.all(people.map((person) => this.#s.messages.pull(person)))
  }

  async #sync(): Promise<void> {
    const { store, network, people, walls, watches, messages, threads, events, clock } = this.#s
    const started = clock.monotonic()
    this.#synced = { at: clock.now(), isWhole: false }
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
      await this.#pullPeople(met)
      await threads.pullActive({ onlyNew: false })
      await Promise.all([this.#s.groups.pullKnown(), this.#s.chats.pullKnown()])
      // An offer of friendship may name a thread, a chat or a group that has only just come.
      this.#s.offers.announce()
      this.#s.calendar.remind()
      await this.#pullHelp()
      if (answered) store.setSetting('last-sync', iso(clock.now()))
      this.#synced.isWhole = answered
    } finally {
      this.#syncing = false
      events.changed('status')
    }
    await threads.pullActive({ onlyNew: true })
    watches.prune(started - UNASKED_MS[network.routing.isSmall ? 'small' : 'large'])
    if (network.routing.connectedCount === 0) return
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
