import type { Pool } from '../wasm/pool.ts'
import type { Clock } from './base/clock.ts'
import type { Log } from './base/tasks.ts'
import type { PeerOptions } from './network/peer.ts'
import type { Keychain } from './store/profile-key.ts'

export interface NodeOptions extends PeerOptions {
  /** The profile's folder, or `null` for a node that keeps everything in memory. */
  home: string | null
  /**
   * `serve` listens, holds records for others and keeps itself up to date. `command` does none of these, and
   * lives for one command. `manual` listens and holds, but pulls only when it is asked to.
   */
  mode: 'serve' | 'command' | 'manual'
  /** Addresses of nodes to join through, besides the remembered ones. */
  peers?: string[]
  /** Play helper roles for anyone, as by default, or only for friends. The operator's own choice comes first. */
  helps?: boolean | 'friends'
  /** From the `sequel` of the node that ran before. It stands in for the passphrase. */
  profileKey?: Uint8Array | undefined
  /** Dial nobody at the start, and do not catch up. */
  offline?: boolean
  /** The node answers calls, but starts no work of its own until this resolves. It must resolve before `stop`. */
  holdUntil?: Promise<void>
  /** A restore is to follow, so a profile with damage anywhere is left unopened. */
  restoring?: boolean
  /** Tried at once. A profile that needs one and does not get the right one stays locked. */
  passphrase?: string
  keychain?: Keychain
  /** Several nodes in one process can share a pool. Without one, the node makes its own, and closes it. */
  pool?: Pool
  clock?: Clock
  log?: Log
}
