import type { CurveName } from '../wasm/curve.ts'
import type { FailingView } from './jobs/job.ts'
import type { NetworkView } from './network/views.ts'
import type { Protection } from './store/profile-key.ts'

export interface DoctorView extends NetworkView {
  /** What encrypts and decrypts posts: blst in native code, or mcl-wasm. */
  engine: CurveName
}

export interface StatusView {
  /** `empty` has no identity yet, and only holds records for others. `locked` waits for its passphrase. */
  state: 'empty' | 'locked' | 'open'
  id: string | null
  name: string | null
  protection: Protection | null
  /** This identity has been given up, here or on another device. It can still be read, and rescued. */
  retired: 'retired' | 'deleted' | null
  /** How many nodes that hold records are connected. */
  peers: number
  /** How many of those are reached only through a relay that allows too little for photos and files. */
  textOnly: number
  addresses: string[]
  held: { records: number; bytes: number }
  /** How many things have yet to reach another node: records, votes, changes to archives and the like. */
  waiting: number
  /** Those of them that keep failing. */
  failing: FailingView[]
  syncing: boolean
  /** When a peer last answered a whole refresh. */
  lastSync: string | null
  /** How many things have arrived that only a newer Kith can show. They are kept for it. */
  needsNewer: number
  /** How far ahead this computer's clock seems to be, or with a minus sign behind. 0 unless it is in doubt. */
  clockErrorMs: number
  /** Nodes that answer have turned something of ours away for lack of room. */
  outOfRoom: boolean
}

export interface IdentityView {
  id: string
  name: string
  phrase: string
  protection: Protection
}

export interface RestoredView extends Omit<IdentityView, 'phrase'> {
  /** The folder that now has the locked or damaged profile that was here. It can be opened as a home. */
  setAside?: string
}
