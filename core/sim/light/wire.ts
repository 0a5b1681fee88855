import type { Clock } from '../../base/clock.ts'
import { SILENCE_MS } from '../../network/keep-alive.ts'
import type { Link, Station } from '../link.ts'
import type { Purpose } from '../nodes.ts'
import { COSTS } from './costs.ts'

export interface Socket {
  readonly station: Station
  /** Bytes sent and received, by what they were for. */
  readonly spent: Record<Purpose, number>
}

/** One connection of the light simulator. It says when a message arrives, and counts its bytes at both ends. */
export class Wire {
  readonly caller: Socket
  readonly #called: Socket
  readonly #link: Link
  readonly #clock: Clock
  readonly #distance: number
  #used: number
  #isCut = false

  constructor(link: Link, clock: Clock, [caller, called]: [Socket, Socket], distance: number) {
    this.caller = caller
    this.#called = called
    this.#link = link
    this.#clock = clock
    this.#distance = distance
    this.#used = clock.monotonic()
  }

  get isCut(): boolean {
    return this.#isCut
  }

  /** How long it has been silent. */
  get quietMs(): number {
    return this.#clock.monotonic() - this.#used
  }

  get roundTripMs(): number {
    return 2 * this.#link.options.delay * this.#distance
  }

  /** `onArrival` is never called if the wire is cut first. */
  send(from: Socket, bytes: number, purpose: Purpose, onArrival: () => void, afterMs = 0): void {
    if (this.#isCut) return
    this.countPings()
    const [now, to] = [this.#clock.monotonic(), from === this.caller ? this.#called : this.caller]
    const due = this.#link.carry(from.station, to.station, this.#distance, bytes, now)
    this.#used = now
    from.spent[purpose] += bytes
    to.spent[purpose] += bytes
    this.#clock.after(due - now + afterMs, () => this.#isCut || onArrival(), { awaited: true })
  }

  /** Counts bytes that each end sends, and whose arrival nobody waits for. */
  count(bytes: number, purpose: Purpose): void {
    for (const { station, spent } of [this.caller, this.#called]) {
      station.traffic.sent += bytes
      station.traffic.received += bytes
      spent[purpose] += 2 * bytes
    }
  }

  /** Pings are counted afterwards, since a day has tens of millions and they change nothing. */
  countPings(): void {
    const pings = this.#isCut ? 0 : Math.floor(this.quietMs / SILENCE_MS.outbound)
    if (pings === 0) return
    this.#used += pings * SILENCE_MS.outbound
    this.count(pings * COSTS.frame, 'pings')
  }

  cut(): void {
    this.countPings()
    this.#isCut = true
  }
}
