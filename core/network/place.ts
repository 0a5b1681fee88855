import type { AddressBook } from './address-book.ts'
import type { Dht } from './dht.ts'
import type { Peer } from './holders.ts'
import type { Joiner } from './joiner.ts'
import type { Meetings } from './public/meetings.ts'
import type { Reach } from './reach.ts'
import type { InviteReach } from './views.ts'

/** What an account needs of its node: the DHT, and the ways by which others find this device. */
export interface Place extends Dht {
  readonly book: AddressBook
  readonly reach: Pick<Reach, 'ownAddresses'>
  readonly joiner: Pick<Joiner, 'join'>
  readonly meetings: Pick<Meetings, 'secrets' | 'secretsChanged' | 'seekAll'>
  /** Dials addresses that someone gave us, and if those fail looks up `secrets` on the public network. */
  meet(addresses: string[], secrets?: Uint8Array[]): Promise<void>
  /** The addresses for an invite, and what can truthfully be said of them. */
  invitation(): Promise<InviteReach & { addresses: string[] }>
  /** Whether a guest who has not agreed to the public network might need it to reach one of `addresses`. */
  wantsPublic(addresses: string[]): boolean
  /** The holders that are connected, but only through a relay that allows too little for media. */
  textOnlyPeers(): Peer[]
}
