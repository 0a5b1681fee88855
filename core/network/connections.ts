import type { Connection, Libp2p } from '@libp2p/interface'
import type { Clock } from '../base/clock.ts'
import { getOrCreate } from '../base/collections.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import { isPunched, isRelayed } from './address.ts'
import type { Peer } from './holders.ts'
import { isLocal } from './neighbourhood.ts'

/** The best first. `narrow` is through a relay that allows too little for a photo, as public ones do. */
const KINDS = ['local', 'direct', 'punched', 'relayed', 'narrow'] as const
export type ConnectionKind = (typeof KINDS)[number]

const PING_PROTOCOL = '/kith/ping/1.0.0'
const PING_MS = 10 * SECOND
/** How long a better link may take to follow a narrow one, before traffic makes do with that. */
const SETTLING_MS = 8 * SECOND
/** How long the requests on a link that has been replaced get to finish. */
const DRAINING_MS = { narrow: 10 * SECOND, other: MINUTE }
/** A relay cuts a circuit without warning, so none is used to its very end. */
const MARGIN = { seconds: 20, bytes: 8 * 1024 }

export function isOverRelay(kind: ConnectionKind | undefined): boolean {
  return kind === 'relayed' || kind === 'narrow'
}

/** How many more bytes may go over `connection`. */
export function roomOn({ limits }: Connection): number {
  if ((limits?.seconds ?? Infinity) < MARGIN.seconds) return 0
  return Math.max(0, Number(limits?.bytes ?? Infinity) - MARGIN.bytes)
}

function classify({ remoteAddr, limits }: Connection): ConnectionKind {
  if (isPunched(remoteAddr)) return 'punched'
  if (!isRelayed(remoteAddr)) return isLocal(remoteAddr) ? 'local' : 'direct'
  return Number(limits?.bytes ?? Infinity) < LIMITS.narrow.belowBytes ? 'narrow' : 'relayed'
}

interface State {
  kind: ConnectionKind
  /** `unproven` may never have worked, and `doubted` may have stopped working. */
  health: 'good' | 'unproven' | 'doubted' | 'draining'
}

/** Which of several connections to a peer to use. It closes those that are dead or have been bettered. */
export class Connections {
  /** A peer that was already connected now has a better kind of link. */
  readonly improved = new Emitter<Peer>()
  /** A peer is still connected, but a link that may have carried our watches has closed. */
  readonly thinned = new Emitter<Peer>()
  /** A peer's narrow link has had its time to be bettered, whether or not it was. */
  readonly narrowed = new Emitter<void>()
  readonly #clock: Clock
  readonly #byPeer = new Map<Peer, Connection[]>()
  readonly #states = new WeakMap<Connection, State>()
  readonly #settling = new Map<Peer, { over: Promise<void>; end: () => void }>()

  constructor(libp2p: Libp2p, clock: Clock) {
    this.#clock = clock
    libp2p.addEventListener('connection:open', ({ detail }) => this.#opened(detail))
    libp2p.addEventListener('connection:close', ({ detail }) => this.#closed(detail))
  }

  peers(): Peer[] {
    return [...this.#byPeer.keys()]
  }

  /** The best first, and of two alike the newer. */
  to(peer: Peer): Connection[] {
    const rank = (connection: Connection): number => {
      const { kind, health } = this.#stateOf(connection)
      return KINDS.indexOf(kind) + (health === 'good' ? 0 : KINDS.length)
    }
    return (this.#byPeer.get(peer) ?? [])
      .filter((connection) => connection.status === 'open' && this.#stateOf(connection).health !== 'unproven')
      .sort((a, b) => rank(a) - rank(b))
  }

  /** The best that can still carry `bytes`. */
  best(peer: Peer, bytes = 0): Connection | undefined {
    return this.to(peer).find((connection) => roomOn(connection) > bytes)
  }

  kindOf(connection: Connection): ConnectionKind {
    return this.#stateOf(connection).kind
  }

  kindTo(peer: Peer): ConnectionKind | undefined {
    const [best] = this.to(peer)
    return best && this.kindOf(best)
  }

  /** Resolves once a peer's first narrow link has been bettered, or has had its time to be. */
  settled(peer: Peer): Promise<void> | undefined {
    return this.#settling.get(peer)?.over
  }

  /** Something has been heard over it. */
  trust(connection: Connection): void {
    const [state, peer] = [this.#stateOf(connection), connection.remotePeer.toString()]
    if (state.health === 'good' || state.health === 'draining') return
    const before = this.kindTo(peer)
    state.health = 'good'
    this.#review(peer, before)
  }

  /** Ends it unless the other side answers. TCP alone would take many minutes to notice. */
  async check(connection: Connection): Promise<void> {
    const state = this.#stateOf(connection)
    if (state.health !== 'good') return
    state.health = 'doubted'
    try {
      const signal = this.#clock.timeout(PING_MS)
      const stream = await connection.newStream(PING_PROTOCOL, { signal, runOnLimitedConnection: true })
      stream.abort(new Error('the answer was all that was wanted'))
    } catch (error) {
      // A refusal is an answer too.
      if ((error as Error).name !== 'UnsupportedProtocolError') return connection.abort(error as Error)
    }
    this.trust(connection)
  }

  #opened(connection: Connection): void {
    const peer = connection.remotePeer.toString()
    const [state, before, older] = [this.#stateOf(connection), this.kindTo(peer), this.to(peer)]
    getOrCreate(this.#byPeer, peer, () => []).unshift(connection)
    if (state.kind === 'narrow' && !before) {
      const { promise, resolve: end } = Promise.withResolvers<void>()
      const over = this.#clock.atMost(SETTLING_MS, promise).then(() => {
        this.#settling.delete(peer)
        this.narrowed.emit()
      })
      this.#settling.set(peer, { over, end })
    }
    // A peer who calls again, and for no better link, has probably lost the old one.
    if (connection.direction === 'inbound') {
      const isAsGood = (other: Connection): boolean =>
        KINDS.indexOf(this.kindOf(other)) <= KINDS.indexOf(state.kind) && this.kindOf(other) !== 'narrow'
      for (const other of older.filter(isAsGood)) void this.check(other)
    }
    this.#review(peer, before)
  }

  #closed(connection: Connection): void {
    const peer = connection.remotePeer.toString()
    const rest = (this.#byPeer.get(peer) ?? []).filter((other) => other !== connection)
    if (rest.length === 0) {
      this.#byPeer.delete(peer)
      return this.#settling.get(peer)?.end()
    }
    this.#byPeer.set(peer, rest)
    const { kind, health } = this.#stateOf(connection)
    if (kind !== 'narrow' && health !== 'unproven') this.thinned.emit(peer)
  }

  #review(peer: Peer, before: ConnectionKind | undefined): void {
    const [best, ...others] = this.to(peer)
    if (!best) return
    const rank = KINDS.indexOf(this.kindOf(best))
    if (this.kindOf(best) !== 'narrow') this.#settling.get(peer)?.end()
    if (before && rank < KINDS.indexOf(before)) this.improved.emit(peer)
    for (const other of others) {
      const state = this.#stateOf(other)
      if (state.health !== 'good' || state.kind === 'local' || state.kind === 'direct') continue
      // Of two that are equally good, each side might close another, so both stay.
      if (KINDS.indexOf(state.kind) > rank || roomOn(other) < LIMITS.narrow.batchBytes)
        this.#drain(peer, other)
    }
  }

  #drain(peer: Peer, connection: Connection): void {
    const state = this.#stateOf(connection)
    state.health = 'draining'
    const close = (): void => {
      // The better link may not have lasted.
      if (this.to(peer)[0] === connection) state.health = 'good'
      else connection.close().catch((error: Error) => connection.abort(error))
    }
    this.#clock.after(DRAINING_MS[state.kind === 'narrow' ? 'narrow' : 'other'], close)
  }

  #stateOf(connection: Connection): State {
    return getOrCreate(this.#states, connection, () => {
      const kind = classify(connection)
      // After a punch that failed, the side that was called is left with a connection that claims to be open.
      const isProven = kind !== 'punched' || connection.direction === 'outbound'
      return { kind, health: isProven ? 'good' : 'unproven' }
    })
  }
}
