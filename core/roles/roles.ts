import type { Pool } from '../../wasm/pool.ts'
import type { Clock } from '../base/clock.ts'
import type { Tasks } from '../base/tasks.ts'
import { Connections } from '../network/connections.ts'
import { Dialer } from '../network/dialer.ts'
import { findAndConnect, type Search } from '../network/finder.ts'
import type { Connect } from '../network/links.ts'
import type { Network } from '../network/network.ts'
import { createAnonymousPeer, type PeerOptions } from '../network/peer.ts'
import { Puncher } from '../network/punching.ts'
import type { SteadyClock } from '../network/steady-clock.ts'
import type { Store } from '../store/store.ts'
import type { RoleHost } from './host.ts'
import { Line } from './line.ts'

/** What a node gives to each role that it plays. */
export interface Hosting {
  roles: Roles
  /** The node's own database. It is not encrypted, so a role keeps in it only what that role may know. */
  store: Store
  pool: Pool
  tasks: Tasks
  clock: Clock
  /** What a role keeps ages by its steady time, which a wrong clock cannot hurry. */
  time: Pick<SteadyClock, 'steady' | 'now'>
}

/** What an account needs of `Roles`. */
export type Helping = Pick<Roles, 'host' | 'self' | 'line' | 'anonymously'>

/** A node's part in helper roles: those that it plays, and its lines to those that others play. */
export class Roles {
  readonly host: RoleHost
  /** This node's peer id. */
  readonly self: string
  /** Under this device's own peer key. */
  readonly line: Line
  readonly #network: Network
  readonly #options: PeerOptions

  constructor(network: Network, host: RoleHost, options: PeerOptions) {
    this.host = host
    this.self = network.self
    this.#network = network
    this.#options = options
    this.line = new Line(network.clock, this.#connectBy(network.dialer), host, network.self)
  }

  /** Runs `work` under a throwaway peer key. The helper still sees the IP address. */
  async anonymously<T>(work: (line: Line) => Promise<T>): Promise<T> {
    const network = this.#network
    const { clock } = network
    const libp2p = await createAnonymousPeer(this.#options)
    const connections = new Connections(libp2p, clock)
    const dialer = new Dialer({
      libp2p,
      connections,
      clock,
      options: this.#options,
      // The helper may be this very node.
      known: (peer) => (peer === network.self ? Promise.resolve(network.addresses()) : network.whereIs(peer)),
      allowsPublic: () => network.access.on,
    })
    // A punch is worth its time only where the relay allows too little for a helper's answer.
    const puncher = new Puncher(
      libp2p.services.internals.components,
      connections,
      clock,
      () => network.reach.publicIp,
    )
    libp2p.addEventListener('peer:connect', ({ detail }) => {
      if (connections.kindTo(String(detail)) === 'narrow')
        puncher.punch(String(detail)).catch(() => undefined)
    })
    try {
      return await work(new Line(clock, this.#connectBy(dialer), this.host))
    } finally {
      dialer.stop()
      await Promise.all([puncher.stop(), libp2p.stop()])
    }
  }

  /** A helper is known by its peer key. The address that was stored with it is only the first thing to try. */
  #connectBy(dialer: Dialer): Connect {
    const { routing, meetings } = this.#network
    const searches: Search[] = [
      (peer, found) => routing.find(peer, found),
      (peer, found) => meetings.findDevice(peer, found),
    ]
    return (target, bytes) => findAndConnect(dialer, searches, target, bytes)
  }
}
