import { DAY } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { coalesced } from '../../base/tasks.ts'
import { MOST_PEERS } from '../../identity/kit.ts'
import { peerOf } from '../../network/address.ts'
import { introductions } from '../../network/invitation.ts'
import type { Services } from './module.ts'

/** Friends tell each other, in their key files, where their devices are and which always-on nodes they use. */
export class Whereabouts extends Part<Services> {
  /** Tells friends of an always-on node that we have begun to use, or they could not find what we store there. */
  readonly announceNodes = coalesced(() => this.#announceNodes())
  #isLongRunning = false

  constructor(services: Services) {
    super(services)
    const { network, keyring, tasks } = services
    keyring.introduced.on(({ addresses, keep }) => {
      const isUnknownNode = (address: string): boolean =>
        peerOf(address) !== keep?.peer && !network.book.of(peerOf(address)).map(String).includes(address)
      const nodes = this.#isLongRunning
        ? network.book.usable(addresses).map(String).filter(isUnknownNode)
        : []
      network.book.remember(addresses, 'hearsay')
      if (nodes.length > 0) tasks.run("joining a friend's node", () => network.joiner.join(nodes))
    })
  }

  /** A long-running node joins and announces a new always-on node at once, and not at its next start. */
  watch(): void {
    const { network, tasks } = this.services
    this.#isLongRunning = true
    network.book.adopted.on(() => tasks.run('telling friends of a node', this.announceNodes))
  }

  /** Saves a few peers in the profile, because the address book is in a cache that may be lost. */
  notePeers(): void {
    const { store, network } = this.services
    const peers = introductions(network, MOST_PEERS).sort().join(' ')
    if (peers && peers !== store.setting('peers')) store.setSetting('peers', peers)
  }

  /** Dials the peers that were noted, if the node has lost its address book. */
  async recallPeers(): Promise<void> {
    const { store, network } = this.services
    const peers = store.setting('peers')
    if (peers && network.book.isEmpty) await network.meet(peers.split(' '))
  }

  /** At most once a day, because a laptop's addresses change often and rewriting all key files is costly. */
  async tellAddresses(): Promise<void> {
    const { store, network, audiences, keyFiles, restorePoints, publisher, clock } = this.services
    // Friends who have not been asked to knock learn of that in the same way.
    const addresses = [...network.reach.ownAddresses(), ...(keyFiles.asksKnocks ? ['knock'] : [])].join(' ')
    // Friendships from before there were restore points get theirs here.
    const assigned = store.transaction(() =>
      audiences.roster.members('friends').filter((person) => restorePoints.assign(person)),
    )
    const isRecent = Math.abs(clock.now() - Number(store.setting('readdressed'))) < DAY
    if (assigned.length === 0 && (isRecent || addresses === store.setting('announced-addresses'))) return
    await publisher.readdress()
    store.setSetting('announced-addresses', addresses)
    store.setSetting('readdressed', String(clock.now()))
  }

  async #announceNodes(): Promise<void> {
    const { store, network, audiences, publisher } = this.services
    const [nodes, told] = [network.book.alwaysOn(), store.setting('announced-nodes')?.split(' ') ?? []]
    if (nodes.every((peer) => told.includes(peer))) return
    if (audiences.roster.members('friends').length > 0) await publisher.readdress({ urgent: true })
    store.setSetting('announced-nodes', nodes.join(' '))
  }
}
