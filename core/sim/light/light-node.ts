import { publicKeyFromRaw } from '@libp2p/crypto/keys'
import { peerIdFromPublicKey } from '@libp2p/peer-id'
import type { Pool } from '../../../wasm/pool.ts'
import type { Suite } from '../../../wasm/predicate.ts'
import { AccountManager } from '../../account-manager.ts'
import { clockOn, type Clock } from '../../base/clock.ts'
import { randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { Events } from '../../base/events.ts'
import { signerFrom } from '../../base/keys.ts'
import { Tasks, type Log } from '../../base/tasks.ts'
import type { Verify } from '../../network/holder.ts'
import { RoleHost } from '../../roles/host.ts'
import { Line } from '../../roles/line.ts'
import { Home } from '../../store/home.ts'
import { HOLDING_MIGRATIONS } from '../../store/migrations/index.ts'
import { Store } from '../../store/store.ts'
import { callAccount, observed, probe, timeReads, type LookUp } from '../measures.ts'
import { takeOver, type Behaviour } from '../mischief.ts'
import type { NodeUsage, SimAccount, SimNode } from '../nodes.ts'
import { LightPlace } from './light-place.ts'
import { LightTransport, type Medium } from './light-transport.ts'

export interface Setting extends Medium {
  pool: Pool
  verify: Verify
  log: Log
  readDelays: number[]
}

export interface Computer {
  isDialable: boolean
  /** The disk budget, if it is not the default. */
  diskBytes: number | undefined
}

/** One node of a light network. It keeps its memory while it is away, as a laptop does under its lid. */
export class LightNode implements SimNode {
  readonly place: LightPlace
  behaviour: Behaviour = 'honest'
  readonly #setting: Setting
  readonly #tasks: Tasks
  readonly #stores: Store[]
  /** The timers that came due while it was away. */
  readonly #overdue = new Set<() => void>()
  #isTakenOver = false

  constructor(setting: Setting, { isDialable, diskBytes }: Computer) {
    const seed = randomBytes(32)
    const self = String(peerIdFromPublicKey(publicKeyFromRaw(signerFrom(seed).publicKey)))
    const clock = this.#ownClock(setting.clock)
    const store = new Store({ path: null, migrations: HOLDING_MIGRATIONS })
    const transport = new LightTransport(self, setting, clock, { isDialable })
    const tasks = (this.#tasks = new Tasks(clock, setting.log))
    this.#setting = setting
    this.#stores = [store]
    this.place = new LightPlace({
      transport,
      store,
      seed,
      listens: true,
      freeDisk: () => Infinity,
      verify: setting.verify,
      tasks,
      clock,
    })
    if (diskBytes !== undefined) this.place.budget.bytes = diskBytes
    this.place.maintain()
  }

  get running(): boolean {
    return this.place.transport.state === 'on'
  }

  async start(): Promise<void> {
    if (this.running) return
    this.place.transport.state = 'on'
    const joined = this.place.rejoin()
    for (const task of this.#overdue) task()
    this.#overdue.clear()
    await joined
  }

  stop({ asleep = false } = {}): Promise<void> {
    const { transport, routing } = this.place
    transport.state = asleep ? 'asleep' : 'left'
    for (const peer of routing.connectedPeers()) transport.hangUp(peer, { silently: asleep })
    return Promise.resolve()
  }

  misbehave(behaviour: Behaviour): Promise<void> {
    if (!this.#isTakenOver) takeOver(this.place, () => this.behaviour)
    this.#isTakenOver = true
    this.behaviour = behaviour
    return Promise.resolve()
  }

  async settle(name: string, suite: Suite): Promise<SimAccount> {
    const [network, tasks, events, home] = [this.place, this.#tasks, new Events(), new Home(null)]
    const [{ clock, self }, { pool, log, readDelays }] = [network, this.#setting]
    const refuse = (): never => {
      throw new KithError('unreachable', 'The light simulator has no helpers.')
    }
    const host = new RoleHost({ store: home.network, tasks, clock, log, helps: false, freeDisk: () => 0 })
    const roles = { host, self, line: new Line(clock, refuse), anonymously: refuse }
    const foundation = { network, holders: network, roles, pool, events, tasks, clock }
    const options = { home: null, mode: 'serve' } as const
    const manager = new AccountManager(
      { foundation, home, options, dialled: Promise.resolve(), connect: refuse },
      undefined,
    )
    timeReads(network, readDelays)
    await manager.create(name, suite, { keychain: false }, {})
    const account = manager.require()
    this.#stores.push(home.network, account.store)
    return observed(
      {
        call: (method, input) => account.jobs.after(() => callAccount(account, method, input)),
        subscribe: (listener) => events.on(listener),
      },
      () => account,
    )
  }

  lodge(): never {
    throw new KithError('usage', 'With --light each person needs a node. Raise --peers.')
  }

  probe(): Promise<LookUp> {
    return probe(this.place)
  }

  usage(): Promise<NodeUsage> {
    const { transport, held } = this.place
    transport.countPings()
    const [{ sent, received }, { records, bytes }] = [transport.station.traffic, held.usage()]
    return Promise.resolve({ sent, received, stored: bytes, records, spent: { ...transport.spent } })
  }

  /** Work that is under way waits on timers that will never fire, so it is not waited for. */
  end(): void {
    void this.#tasks.stop()
    for (const store of this.#stores) store.close()
  }

  #ownClock(shared: Clock): Clock {
    return clockOn({
      ...shared,
      after: (ms, task, options) => {
        const cancel = shared.after(ms, () => (this.running ? task() : this.#overdue.add(task)), options)
        return () => (cancel(), void this.#overdue.delete(task))
      },
    })
  }
}
