import { getOrCreate } from '../base/collections.ts'
import type { Peer } from './holders.ts'
import type { Address } from './record.ts'

/** A second watcher covers for one that fails or lies. Each may cost a kept connection, so many records get one each. */
const TWO_EACH_UP_TO = 150

/** The holders that have been asked to tell this device when a record changes. */
export class Watchers {
  readonly #byAddress = new Map<Address, Set<Peer>>()

  /** How many each record should have. */
  get wanted(): number {
    return this.#byAddress.size > TWO_EACH_UP_TO ? 1 : 2
  }

  /** The set itself, which a read adds to and takes from. */
  of(address: Address): Set<Peer> {
    return getOrCreate(this.#byAddress, address, () => new Set<Peer>())
  }

  forget(address: Address): void {
    this.#byAddress.delete(address)
  }

  /** Forgets the records that `isWanted` says no to. */
  prune(isWanted: (address: Address) => boolean): void {
    for (const address of this.#byAddress.keys()) if (!isWanted(address)) this.forget(address)
  }
}
