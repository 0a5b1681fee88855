import { Emitter } from '../../base/events.ts'
import type { Dht } from '../../network/dht.ts'
import type { Peer } from '../../network/holders.ts'
import { RECORD_PROTOCOL } from '../../network/wire.ts'
import type { Store } from '../../store/store.ts'

const ONLY_HOLDER = 'only-holder'

/**
 * Notices nodes that call on this one and hold nothing themselves, as a single command does. Where there is no other
 * holder, the only way to publish for them is to put records in our own.
 */
export class Callers {
  /** One has come while we have no other holder. */
  readonly arrived = new Emitter<void>()
  readonly #store: Store
  readonly #connected = new Set<Peer>()

  constructor({ store, network }: { store: Store; network: Dht }) {
    this.#store = store
    network.transport.identified.on(({ peer, protocols }) => {
      if (protocols.includes(RECORD_PROTOCOL.name)) return
      this.#connected.add(peer)
      if (network.routing.connectedCount === 0) this.arrived.emit()
    })
    network.transport.disconnected.on((peer) => this.#connected.delete(peer))
  }

  /** Whether such a node has called since another holder last answered. It is saved, as a command is gone before we next post. */
  get relyOnUs(): boolean {
    return this.#connected.size > 0 || this.#store.setting(ONLY_HOLDER) !== null
  }

  set relyOnUs(rely: boolean) {
    if (rely !== (this.#store.setting(ONLY_HOLDER) !== null))
      this.#store.setSetting(ONLY_HOLDER, rely ? 'yes' : null)
  }
}
