import { Pool } from '../wasm/pool.ts'
import { AccountManager } from './account-manager.ts'
import type { Account } from './account.ts'
import { accountApi, nodeApi, type Input, type Kith, type Method, type Output } from './api.ts'
import { toHex } from './base/bytes.ts'
import { systemClock } from './base/clock.ts'
import { KithError, toKithError } from './base/errors.ts'
import { Events, type KithEvent } from './base/events.ts'
import { invoke, type Published } from './base/route.ts'
import { Tasks } from './base/tasks.ts'
import { deleteAccount } from './features/account/deletion.ts'
import type { RescuedView } from './features/account/views.ts'
import type { InspectView } from './features/posts/views.ts'
import { HOSTED } from './hosting.ts'
import { idOf, keyOf } from './identity/id.ts'
import { looksLikeInvite, readInvite } from './mail/invite.ts'
import { peerOf } from './network/address.ts'
import { examine } from './network/doctor.ts'
import { Network } from './network/network.ts'
import { parseAddress } from './network/peer.ts'
import { deviceSecret } from './network/public/keys.ts'
import { serve } from './network/server.ts'
import type { NodeOptions } from './options.ts'
import { RoleHost } from './roles/host.ts'
import { ROLE_PROTOCOL } from './roles/procedure.ts'
import { Roles } from './roles/roles.ts'
import type { Foundation } from './services.ts'
import { inspectWall } from './spaces/wall/inspect.ts'
import { Home } from './store/home.ts'
import type { Store } from './store/store.ts'
import type { DoctorView, StatusView } from './views.ts'

/** The calls that only read, or that save what is read. */
const FOR_RETIRED = /^(sync$|unread$|export|identity\.|local\.)|\.(list|get|read|piece|describe|search)$/

/** A Kith node: a place in the network, and on it at most one account. */
export class KithNode implements Kith {
  readonly network: Network
  readonly roles: Roles
  readonly accounts: AccountManager
  /** Resolves once the node has joined the network, merged the vault and completed accepted invites. */
  readonly joined: Promise<void>
  /** Set by a call after which the account must close. Whoever runs the node stops it, and starts another with these options. */
  sequel: Pick<NodeOptions, 'profileKey' | 'passphrase'> | undefined
  #vacating: { erase: boolean } | undefined
  readonly #home: Home
  readonly #tasks: Tasks
  readonly #events = new Events()
  readonly #pool: Pool
  /** Unset when the pool was passed in, and so is not ours to close. */
  readonly #ownPool: Pool | undefined
  #stopped: Promise<void> | undefined

  /** Resolves before any request has been answered, so the stored feed can be shown at once. */
  static async start(options: NodeOptions): Promise<KithNode> {
    for (const peer of [...(options.peers ?? []), ...(options.bootstrap ?? [])])
      parseAddress(peer, { withPeer: true })
    for (const address of options.announce ?? []) parseAddress(address, { withPeer: false })
    const home = new Home(options.home, options)
    let store: Store | undefined
    try {
      store = await openIfPossible(home, options)
      const { clock = systemClock, log = () => undefined } = options
      const tasks = new Tasks(clock, log)
      const freeDisk = (): number => home.freeBytes
      const host = new RoleHost({
        store: home.network,
        tasks,
        clock,
        log,
        freeDisk,
        helps: options.helps ?? true,
      })
      const network: Network = await Network.start(home.network, {
        ...options,
        listens: options.mode !== 'command',
        prepare: (libp2p) => serve(libp2p, ROLE_PROTOCOL, host, clock),
        freeDisk,
        servesOthers: () =>
          host.helped === 'everyone' ||
          (host.helped === 'friends' && host.quota.used > 0) ||
          (home.protection === null && network.held.usage().records > 0),
        clock,
        log,
      })
      return new KithNode(
        options,
        home,
        { network, roles: new Roles(network, host, options), tasks, clock },
        store,
      )
    } catch (error) {
      store?.close()
      home.network.close()
      throw toKithError(error)
    }
  }

  private constructor(
    options: NodeOptions,
    home: Home,
    {
      network,
      roles,
      tasks,
      clock,
    }: { network: Network; roles: Roles } & Pick<Foundation, 'tasks' | 'clock'>,
    store: Store | undefined,
  ) {
    this.network = network
    this.roles = roles
    this.#home = home
    this.#tasks = tasks
    const pool = (this.#pool = options.pool ?? (this.#ownPool = new Pool()))
    if (options.mode !== 'command')
      for (const play of HOSTED) play({ roles, store: home.network, pool, tasks, clock, time: network.time })
    const join = (): Promise<void> => network.join(options.peers ?? [])
    const dialled = tasks.track(
      options.offline ? Promise.resolve() : (options.holdUntil?.then(join) ?? join()),
    )
    if (options.mode === 'serve') network.maintain()
    for (const source of [
      network.reach.changed,
      network.meetings.changed,
      network.access.switched,
      network.connections.narrowed,
      network.time.changed,
      network.budget.changed,
    ])
      source.on(() => this.#events.changed('status'))
    this.accounts = new AccountManager(
      {
        foundation: {
          network,
          holders: network,
          roles,
          pool,
          events: this.#events,
          tasks,
          clock: { ...clock, now: () => network.time.now() },
        },
        home,
        options,
        dialled,
        connect: (peer) => this.connect(peer),
      },
      store,
    )
    network.holder.isLocked = () => home.protection !== null && !this.accounts.account
    this.joined = dialled.then(() => this.accounts.caughtUp).then(() => undefined)
    this.joined.catch(() => undefined)
  }

  get account(): Account {
    return this.accounts.require()
  }

  async call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
    const run = (): unknown => {
      if (this.#stopped) throw new KithError('stopped', 'Kith is closing. Start it again.')
      const name: string = method
      if (Object.hasOwn(nodeApi, name)) return invoke(nodeApi[name as keyof typeof nodeApi], this, input)
      if (Object.hasOwn(accountApi, name)) {
        const [account, route] = [this.account, accountApi[name as keyof typeof accountApi]]
        if (account.retirements.own && !FOR_RETIRED.test(name))
          throw new KithError(
            'retired',
            'This identity has been given up, and can send nothing more. Rescue it, or restore the new one.',
          )
        return account.jobs.after(() => invoke<Account>(route, account, input))
      }
      throw new KithError(
        'usage',
        `The running Kith has no call "${name}". Restart it, as it may be an older version.`,
      )
    }
    try {
      return (await this.#tasks.track(Promise.resolve(run()))) as Output<M>
    } catch (error) {
      throw toKithError(error)
    }
  }

  subscribe(listener: (event: KithEvent) => void): () => void {
    return this.#events.on(listener)
  }

  status(): StatusView {
    const { account } = this.accounts
    const retired = account?.retirements.own
    return {
      state: account ? 'open' : this.#home.protection ? 'locked' : 'empty',
      id: account?.identity.id ?? null,
      name: account?.self.exists ? account.self.name : null,
      protection: this.#home.protection,
      retired: retired ? (retired.deleted ? 'deleted' : 'retired') : null,
      peers: this.network.routing.connectedCount,
      textOnly: this.network.textOnlyPeers().length,
      addresses: this.network.addresses().map(String),
      held: this.network.held.usage(),
      waiting: account?.jobs.waitingCount ?? 0,
      failing: account?.jobs.failing() ?? [],
      syncing: account?.upkeep.syncing ?? false,
      lastSync: account?.upkeep.lastSync ?? null,
      needsNewer: account?.parked.count ?? 0,
      clockErrorMs: this.network.time.errorMs,
      outOfRoom: (account?.ledger.unstored().refused ?? 0) > 0,
    }
  }

  /** The keys leave the account's reach only when the node starts again. */
  lock(): void {
    if (this.#home.protection !== 'passphrase')
      throw new KithError('usage', 'Only a profile with a passphrase can be locked. Set one first.')
    this.sequel = { passphrase: undefined, profileKey: undefined }
  }

  async rescue(without: string[]): Promise<RescuedView> {
    const { rescue, upkeep } = this.account
    const rescued = await rescue.run(without, upkeep.sync)
    this.sequel = { profileKey: this.#home.key }
    return rescued
  }

  async deleteAccount(): Promise<Published> {
    const published = await deleteAccount(this.account, this.account.upkeep.sync)
    this.#vacate({ erase: true })
    return published
  }

  /** Makes room for another identity. A retired profile is set aside, since it may have the only copy of something. */
  leaveRetired(): void {
    const retired = this.account.retirements.own
    if (!retired) throw new KithError('usage', 'This identity is in use. Delete it, or choose another home.')
    this.#vacate({ erase: retired.deleted })
  }

  #vacate(how: { erase: boolean }): void {
    this.#vacating = how
    this.sequel = { profileKey: undefined }
  }

  examine(): DoctorView {
    const view = examine(this.network, { ...this.status(), wasRebuilt: this.#home.network.wasRebuilt })
    return { ...view, engine: this.#pool.curve }
  }

  async connect(peer: string): Promise<void> {
    const { network } = this
    const invite = looksLikeInvite(peer) ? readInvite(peer) : undefined
    const addresses = invite?.addresses ?? [parseAddress(peer, { withPeer: true }).toString()]
    const secret = invite?.secret ?? deviceSecret(peerOf(addresses[0] ?? ''))
    if (await network.meetings.joinOrSeek(addresses, [secret], invite ? [] : addresses))
      return this.accounts.account?.whereabouts.announceNodes()
    const advice = network.wantsPublic(addresses)
      ? 'It is reached through the public network, which is switched off here.'
      : 'Check that it is running, and try again.'
    throw new KithError('unreachable', `No Kith node answered at that address. ${advice}`)
  }

  async inspect(who: string): Promise<InspectView> {
    const person = this.accounts.account?.people.resolve(who) ?? idOf(keyOf(who))
    const envelopes = await inspectWall(this.network, person)
    return { envelopes: envelopes.map((bytes) => ({ bytes: bytes.length, hex: toHex(bytes) })) }
  }

  /** Resolves when nothing is running in the background. */
  idle(): Promise<void> {
    return this.#tasks.idle()
  }

  stop(): Promise<void> {
    return (this.#stopped ??= this.#stop())
  }

  async #stop(): Promise<void> {
    const finished = this.#tasks.stop()
    await Promise.all([this.network.stop(), this.#ownPool?.close()])
    await finished
    this.accounts.account?.store.close()
    if (this.#vacating) this.#home.vacate(this.#vacating)
    this.network.time.save()
    this.#home.network.close()
  }
}

/** A profile that cannot be opened yet is no reason for the node not to start. */
async function openIfPossible(home: Home, options: NodeOptions): Promise<Store | undefined> {
  try {
    const store = await home.open(options)
    if (!options.restoring || store.isSound()) return store
    store.close()
    return undefined
  } catch (error) {
    const waits = ['no-identity', 'locked', 'wrong-passphrase', 'keychain', 'profile-damaged']
    if (error instanceof KithError && waits.includes(error.code)) return undefined
    throw error
  }
}
