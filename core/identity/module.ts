import type { Pool } from '../../wasm/pool.ts'
import type { Clock } from '../base/clock.ts'
import type { Events } from '../base/events.ts'
import type { Published } from '../base/route.ts'
import type { Tasks } from '../base/tasks.ts'
import { Blobs } from '../network/blobs.ts'
import { Channels } from '../network/channels.ts'
import type { Holders } from '../network/holders.ts'
import { Ledger } from '../network/ledger.ts'
import type { Place } from '../network/place.ts'
import { Records } from '../network/records.ts'
import { Releases } from '../network/releases.ts'
import { Watches } from '../network/watches.ts'
import { Batch } from '../store/batch.ts'
import { Drafts } from '../store/drafts.ts'
import { Parked } from '../store/parked.ts'
import type { Store } from '../store/store.ts'
import { Friendships } from './friendships.ts'
import type { Identity } from './identity.ts'
import { Self } from './self.ts'
import { VaultSync } from './vault-sync.ts'
import { Vault } from './vault.ts'

/** What a node gives to an account. */
export interface Foundation {
  identity: Identity
  store: Store
  network: Place
  /** The network as reads and writes see it. A benchmark puts its own model of delay here. */
  holders: Holders
  pool: Pool
  events: Events
  tasks: Tasks
  clock: Clock
}

/** How a change gets from this device to the DHT. The wall provides it, because its head must be written last. */
export interface Publishing {
  /** Makes a change on disk, all or nothing, and then publishes it. */
  change(work: () => void): Promise<Published>
  /** Never rejects. What could not be sent stays on disk for the next time. */
  publish(): Promise<Published>
  /** For a change that nobody waits for. */
  publishLazily(): Promise<void>
  /** Takes in what our other devices have published. Resolves to whether any peer answered. */
  pullOwn(): Promise<boolean>
}

export interface Services extends Foundation, Storage {
  publisher: Publishing
}

interface Storage {
  batch: Batch
  drafts: Drafts
  parked: Parked
  ledger: Ledger
  records: Records
  blobs: Blobs
  releases: Releases
  watches: Watches
  channels: Channels
  vault: Vault
  vaultSync: VaultSync
  self: Self
  friendships: Friendships
}

/** The parts that every module builds on: this account's records, and its vault. */
export function openStorage(foundation: Foundation): Storage {
  const { identity, store, network, holders, events, tasks, clock } = foundation
  const ledger = new Ledger(store, holders, network.time)
  const records = new Records(store, holders, ledger)
  const vault = new Vault(store)
  const parts = {
    ...{ ledger, records, vault },
    batch: new Batch(store, clock),
    drafts: new Drafts(store),
    parked: new Parked(store, events),
    blobs: new Blobs(records, identity.vaultKey),
    watches: new Watches(records, tasks, clock),
    self: new Self(vault),
    friendships: new Friendships(identity, vault),
  }
  const all = { ...foundation, ...parts }
  return { ...parts, releases: new Releases(all), channels: new Channels(all), vaultSync: new VaultSync(all) }
}
