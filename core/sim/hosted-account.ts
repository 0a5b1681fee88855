import type { Pool } from '../../wasm/pool.ts'
import { DEFAULT_SUITE, type Suite } from '../../wasm/predicate.ts'
import { foundAccount, openAccount, type Account } from '../account.ts'
import type { Input, Kith, Method, Output } from '../api.ts'
import { Events, type KithEvent } from '../base/events.ts'
import { Tasks } from '../base/tasks.ts'
import { newPhrase } from '../identity/identity.ts'
import type { Holders } from '../network/holders.ts'
import type { KithNode } from '../node.ts'
import { PROFILE_MIGRATIONS } from '../store/migrations/index.ts'
import { Store } from '../store/store.ts'
import { callAccount } from './measures.ts'

export interface HostedOn {
  host: KithNode
  pool: Pool
  /** In place of the host's network. */
  holders?: Holders
}

/**
 * A whole, real account that reaches the network through someone else's node. It saves only the connections,
 * which is what lets a thousand people fit in one process.
 */
export class HostedAccount implements Kith {
  readonly account: Account

  /** On an open profile, which `stop` closes. */
  constructor(store: Store, { host: { network, roles }, pool, holders = network }: HostedOn) {
    const [clock, events] = [network.clock, new Events()]
    const tasks = new Tasks(clock, () => undefined)
    const { loyalties } = network.held
    this.account = openAccount({ store, network, holders, roles, pool, events, tasks, clock })
    // The host goes on holding as it would alone.
    network.held.loyalties = loyalties
  }

  /** A new identity, in memory unless it is given an empty profile. */
  static create(
    name: string,
    hostedOn: HostedOn,
    suite: Suite = DEFAULT_SUITE,
    store = new Store({ path: null, migrations: PROFILE_MIGRATIONS }),
  ): HostedAccount {
    store.setSetting('phrase', newPhrase())
    const hosted = new HostedAccount(store, hostedOn)
    store.transaction(() => foundAccount(hosted.account, name, suite))
    return hosted
  }

  get id(): string {
    return this.account.identity.id
  }

  call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>> {
    return callAccount(this.account, method, input)
  }

  subscribe(listener: (event: KithEvent) => void): () => void {
    return this.account.events.on(listener)
  }

  async stop(): Promise<void> {
    await this.account.tasks.stop()
    this.account.store.close()
  }
}
