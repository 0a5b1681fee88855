import { Part } from '../../base/module.ts'
import type { Peer } from '../../network/holders.ts'
import type { Services } from './module.ts'

/**
 * Tells the friends who are connected that our head has changed, so they do not depend on a holder for that. All of them
 * are told of every change, cover included, so it shows nothing of an audience.
 */
export class News extends Part<Services> {
  #told: string | undefined

  constructor(services: Services) {
    super(services)
    const { publisher, records, ownHead } = services
    this.#told = records.tag(ownHead.address)
    publisher.flushed.on(() => this.#tell())
  }

  #tell(): void {
    const { store, network, records, ownHead, people } = this.services
    const { address } = ownHead
    const tag = records.tag(address)
    if (tag === this.#told || records.isWaiting(address)) return
    this.#told = tag
    // Those among the head's holders have just been sent the head itself.
    const holders = network.closest(address)
    const devices = store
      .all<{ peer: Peer; person: string }>('SELECT peer, person FROM friend_devices')
      .filter(
        ({ peer, person }) => network.isConnected(peer) && !holders.includes(peer) && people.isFriend(person),
      )
    // A friend who misses this hears from a holder, or at their next look.
    for (const { peer } of devices)
      network.ask(peer, 'offer', [{ address, life: 0, news: true }]).catch(() => undefined)
  }
}
