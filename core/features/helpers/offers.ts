import { derive } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { peerOf } from '../../network/address.ts'
import type { Peer } from '../../network/holders.ts'
import type { Services } from './module.ts'

/** With a look every ten minutes, a look counts half after about a week of being on ourselves. */
const FADING = 0.9993

export interface FriendOffer {
  peer: Peer
  person: PersonId
  address: string
  pass: Uint8Array
  /** `null` once it has stopped helping. */
  inbox: Uint8Array | null
  /** The share of our looks that found it on, drawn towards a half while they are few. */
  usually: number
}

/** All friends have the secret of the list of kept records, and an unfriending replaces it. */
export const passOf = (keepSecret: Uint8Array): Uint8Array => derive(keepSecret, 'helper-pass')

const OFFERS =
  'SELECT peer, person, address, pass, inbox, (found + 1) / (looks + 2) AS usually FROM helper_offers'

/** The devices of friends that help, as their key files say, and how often each is on. */
export class Offers extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, keyring, network, jobs, events } = services
    keyring.introduced.on(({ person, addresses, keep, inbox }) => {
      if (!keep) return
      const [{ peer }, pass] = [keep, passOf(keep.secret)]
      store.run('UPDATE helper_offers SET pass = ? WHERE person = ?', pass, person)
      const before = store.get<FriendOffer>(`${OFFERS} WHERE peer = ?`, peer)
      const own = addresses.filter((address) => peerOf(address) === peer)
      const [address] = network.book.usable([...own, `/p2p/${peer}`]).map(String)
      // A friend must not be able to take over the entry of another friend's device by naming it.
      if (!address || (before ? before.person !== person : !inbox)) return
      store.run(
        `INSERT INTO helper_offers (peer, person, address, pass, inbox) VALUES (?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET address = excluded.address, inbox = excluded.inbox`,
        ...[peer, person, address, pass, inbox ?? null],
      )
      store.run(
        `DELETE FROM helper_offers WHERE peer IN (SELECT peer FROM helper_offers WHERE person = ?
           ORDER BY peer = ? DESC, found DESC LIMIT -1 OFFSET ?)`,
        ...[person, peer, LIMITS.devicesPerKey],
      )
      if (!before || !before.inbox === !inbox) return
      events.changed('tallies', 'archives', 'matching')
      jobs.poke()
    })
  }

  /** Those that are still made, by people who are still friends. */
  all(): FriendOffer[] {
    return this.services.store.all<FriendOffer>(OFFERS).filter((offer) => this.stands(offer))
  }

  of(peer: Peer): FriendOffer | undefined {
    return this.services.store.get(`${OFFERS} WHERE peer = ?`, peer)
  }

  stands({ inbox, person }: FriendOffer): boolean {
    return inbox !== null && this.services.people.isFriend(person)
  }

  /** Notes who is on. A look from a device that is offline itself would say nothing. */
  look(): void {
    const { store, network } = this.services
    const peers = store.column<Peer>('SELECT peer FROM helper_offers')
    if (peers.length === 0 || network.routing.connectedCount === 0) return
    store.run(
      `UPDATE helper_offers SET looks = looks * ? + 1, found = found * ? + (peer IN (SELECT value FROM json_each(?)))`,
      ...[FADING, FADING, JSON.stringify(peers.filter((peer) => network.isConnected(peer)))],
    )
  }
}
