import type { Protection } from './store/profile-key.ts'

export interface StatusView {
  /** `empty` has no identity yet, and only holds records for others. `locked` waits for its passphrase. */
  state: 'empty' | 'locked' | 'open'
  id: string | null
  name: string | null
  protection: Protection | null
  /** How many nodes that hold records are connected. */
  peers: number
  /** How many of those are reached only through a relay that allows too little for photos and files. */
  textOnly: number
  addresses: string[]
  held: { records: number; bytes: number }
  /** Records that no peer has stored yet. */
  waiting: number
  syncing: boolean
  /** When a peer last answered a whole refresh. */
  lastSync: string | null
}

export interface IdentityView {
  id: string
  name: string
  phrase: string
  protection: Protection
}
