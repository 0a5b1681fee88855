import type { Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../base/clock.ts'
import { unlessRefused } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { DAY, LIMITS } from '../base/limits.ts'
import type { Store } from '../store/store.ts'
import { peerOf } from './address.ts'
import type { Peer } from './holders.ts'
import { parseAddress } from './peer.ts'

const MOST_ALWAYS_ON = 3
/** After this long unseen, an always-on node gives its place to another. */
const GONE_MS = 7 * DAY

/** The nodes that this one has met or heard of, and where they were. It outlasts a restart. */
export class AddressBook {
  /** This node now uses an always-on node that it did not before. */
  readonly adopted = new Emitter<void>()
  readonly #store: Store
  readonly #clock: Clock
  readonly #self: Peer

  constructor(store: Store, clock: Clock, self: Peer) {
    this.#store = store
    this.#clock = clock
    this.#self = self
  }

  /** Those of `addresses` that are well formed and lead to another node. */
  usable(addresses: string[]): Multiaddr[] {
    return [...new Set(addresses)]
      .filter((text) => text.length <= LIMITS.addressText && peerOf(text) !== this.#self)
      .flatMap((text) => unlessRefused(() => parseAddress(text, { withPeer: true })) ?? [])
  }

  /** Each peer's addresses, the most useful first. Peers that were seen most recently come first. */
  all(): Map<Peer, string[]> {
    const addresses = this.#store.column<string>('SELECT address FROM peers ORDER BY seen DESC')
    return new Map(
      [...Map.groupBy(this.usable(addresses).map(String), peerOf)].slice(0, LIMITS.rememberedPeers),
    )
  }

  get isEmpty(): boolean {
    return this.#store.number('SELECT 1 FROM peers LIMIT 1') === 0
  }

  of(peer: Peer): Multiaddr[] {
    const sql = 'SELECT address FROM peers WHERE address GLOB ? ORDER BY seen DESC'
    return this.usable(this.#store.column<string>(sql, `*/${peer}`))
  }

  /**
   * `addresses` come with the most useful first. Hearsay ranks below every peer that we have really met, so it cannot
   * push one out.
   */
  remember(addresses: string[], source: 'met' | 'hearsay'): void {
    const [store, usable] = [this.#store, this.usable(addresses).map(String)]
    if (usable.length === 0) return
    store.transaction(() => {
      usable.forEach((address, place) => {
        const sql =
          'INSERT INTO peers VALUES (?, ?) ON CONFLICT DO UPDATE SET seen = max(seen, excluded.seen)'
        store.run(sql, address, (source === 'met' ? this.#clock.now() : 0) - place)
      })
      const keepNewest = `DELETE FROM peers WHERE address IN (
        SELECT address FROM peers WHERE address GLOB ? ORDER BY seen DESC LIMIT -1 OFFSET ?)`
      for (const peer of new Set(usable.map(peerOf))) store.run(keepNewest, `*/${peer}`, LIMITS.addresses)
      store.run(keepNewest, '*', LIMITS.rememberedAddresses)
    })
  }

  /** The few nodes with an open port that this one relies on. The list seldom changes, as friends are told of it. */
  alwaysOn(): Peer[] {
    return this.#store.setting('always-on')?.split(' ') ?? []
  }

  /** One that the person `chose` always gets a place. Another gets one that is free. */
  adopt(peer: Peer, { chose }: { chose: boolean }): void {
    const before = this.alwaysOn()
    if (before.includes(peer)) return
    const sql = 'SELECT max(seen) FROM peers WHERE address GLOB ?'
    const living = before.filter((each) => this.#clock.now() - this.#store.number(sql, `*/${each}`) < GONE_MS)
    if (!chose && living.length >= MOST_ALWAYS_ON) return
    const peers = chose ? [peer, ...living] : [...living, peer]
    this.#store.setSetting('always-on', peers.slice(0, MOST_ALWAYS_ON).join(' '))
    this.adopted.emit()
  }
}
