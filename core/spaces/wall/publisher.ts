import { toKithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { coalesced } from '../../base/tasks.ts'
import { isLast } from '../../network/record.ts'
import { Callers } from './callers.ts'
import { recoverEarlier } from './earlier.ts'
import { lastHead } from './head.ts'
import type { Services } from './module.ts'

/** How often to try when another device keeps overwriting our slots. After that, the next refresh tries again. */
const ATTEMPTS = 4

/**
 * Brings the DHT up to date with this device. It works from what is on disk and not from a list of steps, so
 * after a crash or a spell offline, running it again is all that is needed.
 */
export class Publisher extends Part<Services> {
  /** The slots that were waiting have been sent, as far as they could be. */
  readonly flushed = new Emitter<void>()
  readonly #callers = new Callers(this.services)
  /** How many peers stored the last thing that we sent. */
  #replicas: number | undefined
  #readdress = false
  /** As `publish`, but it rejects with whatever went wrong, and resolves to the count alone. */
  readonly send = coalesced(() => this.#publish())

  constructor(services: Services) {
    super(services)
    services.ledger.changed.on(() => services.events.changed('status', 'feed', 'threads', 'messages'))
    this.#callers.arrived.on(() =>
      services.tasks.run('publishing for a caller', async () => {
        this.#callers.relyOnUs = true
        if (this.#holdsBack()) await this.publish()
      }),
    )
  }

  get hasWork(): boolean {
    return this.#slotsAreDue() || this.waitingCount() > 0 || this.services.releases.isDue
  }

  /** Whether friends rely on this node's own holder, so that there is no other to wait for. */
  get isOnlyHolder(): boolean {
    const { network, ownHead } = this.services
    return this.#callers.relyOnUs && network.closest(ownHead.address).includes(network.self)
  }

  waitingCount(): number {
    const { audiences, records, channels } = this.services
    return audiences.subjects.waiting.size + records.waitingCount() + channels.waitingCount()
  }

  /** Makes a change on disk, all or nothing, and then publishes it. */
  change(work: () => void): Promise<Published> {
    this.services.store.durably(work)
    return this.publish()
  }

  /**
   * Publishes, and counts the peers that stored the change, apart from its files. It never rejects: the change is
   * saved and will go out, so someone who was told that it had failed would make it twice.
   */
  async publish(): Promise<Published> {
    const { jobs, events, tasks } = this.services
    events.changed('status')
    const failed = (error: unknown): number => {
      if (!tasks.stopped) tasks.log(`publishing: ${toKithError(error).message}`)
      return 0
    }
    const replicas = await this.send().catch(failed)
    jobs.poke()
    return { replicas }
  }

  /** For a change that nobody waits for. A command publishes it now, and a long-running node with its next publication. */
  async publishLazily(): Promise<void> {
    if (!this.services.watches.enabled && this.services.vaultSync.changed) await this.publish()
  }

  /** Writes the last head, after which this account publishes nothing. Resolves to how many peers stored it. */
  async retire({ deleted }: { deleted: boolean }): Promise<number> {
    const { identity, store, records, ledger, channels, ownHead, retirements, vaultSync } = this.services
    store.durably(() => {
      vaultSync.close()
      const current = records.slot(ownHead.address)
      records.put(isLast(current) ? current : lastHead(identity.signer, current, { deleted }), 'heads')
      retirements.note(identity.id, { deleted })
    })
    await records.flush()
    await channels.flush({ selfOnly: false })
    return ledger.replicas([ownHead.address]) ?? 0
  }

  /** Rewrites friends' key files, which carry our addresses. */
  readdress({ urgent = false } = {}): Promise<Published> {
    this.#readdress = true
    return this.change(() => this.services.keyFiles.announceAddresses({ urgent }))
  }

  /** Takes in what our other devices have published. Resolves to whether any peer answered. */
  async pullOwn(): Promise<boolean> {
    const { identity, store, watches, vaultSync, ownHead, walls } = this.services
    const visit = walls.visit(identity.id, { watch: watches.enabled })
    const [answered] = await Promise.all([vaultSync.pull(watches.enabled), visit.confirm()])
    store.transaction(() => visit.head.versions.forEach((version) => ownHead.include(version)))
    // The head may have come before the vault, which has the keys to its envelopes.
    await visit.confirm()
    await recoverEarlier(this.services)
    if (answered) this.#callers.relyOnUs = false
    return answered
  }

  #holdsBack(): boolean {
    const { audiences } = this.services
    return audiences.subjects.waiting.size > 0 || audiences.hasNewcomers
  }

  /** Takes in our other devices' changes, and lets go of what was held back. False if that must go on waiting. */
  async #catchUp(): Promise<boolean> {
    const { vaultSync, author, events } = this.services
    const answered = await this.pullOwn()
    if (!this.#holdsBack()) return true
    if (!vaultSync.merged || !(answered || this.isOnlyHolder)) return false
    await author.release()
    events.changed('feed', 'people')
    return true
  }

  #slotsAreDue(): boolean {
    const { vaultSync, keyFiles, ownHead } = this.services
    return this.#holdsBack() || vaultSync.changed || ownHead.needsCheck || keyFiles.due().length > 0
  }

  async #publish(): Promise<number> {
    const { records, ledger, releases, channels, vaultSync, ownHead, events } = this.services
    if (this.services.retirements.own) return 0
    // If nothing is due and nothing has been sent yet, the vault is written anyway, to learn how many peers store our records.
    const idle = this.#replicas === undefined && !this.#slotsAreDue() && this.waitingCount() === 0
    let [replicas, alone] = [Infinity, false]
    // Holders are told of deleted files first, which frees room for the files that are waiting.
    if (releases.isDue) await releases.tell()
    // Files can take long, so our other devices' changes are taken in after them.
    await ledger.send()
    if (ledger.bulk) void this.services.tasks.track(ledger.bulk)
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const writesSlots = idle || attempt > 1 || this.#slotsAreDue()
      const pulls = writesSlots || records.isWaiting(vaultSync.address) || records.isWaiting(ownHead.address)
      const isHeldBack = pulls && !(await this.#catchUp())
      if (this.services.retirements.own) return 0
      if ((writesSlots || this.#slotsAreDue()) && !(await this.#prepare(idle))) {
        ;[replicas, alone] = [0, true]
        break
      }
      const flushed = await records.flush()
      replicas = flushed.superseded || isHeldBack ? 0 : flushed.replicas
      alone = flushed.superseded || flushed.alone
      if (!flushed.superseded) break
    }
    if (ownHead.noteFlushed()) events.changed('feed')
    this.flushed.emit()
    if (channels.waitingCount() > 0) {
      const ofEntries = await channels.flush({ selfOnly: alone })
      replicas = Math.min(replicas, ofEntries)
      if (ofEntries > 0) events.changed('threads', 'messages')
    }
    events.changed('status')
    await ledger.sendSpares()
    if (replicas !== Infinity) this.#replicas = replicas
    return this.#replicas ?? 0
  }

  /** Writes the vault, the key files and the head as of one moment. False if the vault could not be merged. */
  async #prepare(touchVault: boolean): Promise<boolean> {
    const { store, vaultSync, keyFiles, ownHead, author } = this.services
    const needsCover = (): boolean => keyFiles.needsNewHead() && !ownHead.hasNewEnvelopes
    while (needsCover() || !keyFiles.isReady()) await (needsCover() ? author.cover() : keyFiles.issue())
    if (!vaultSync.merged) return false
    store.transaction(() => {
      // A cover changes nothing in the vault, but must cause the same writes as a post.
      if (touchVault || vaultSync.changed || ownHead.hasNewEnvelopes) vaultSync.prepare()
      keyFiles.prepare({ readdress: this.#readdress })
      ownHead.prepare()
    })
    this.#readdress = false
    return true
  }
}
