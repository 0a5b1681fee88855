/**
 * Joins the links of two threads, which have the same stations. Each thread keeps the lines and the byte counts of
 * its own stations, so a parcel departs on one thread and arrives on the other.
 */
import type { BirpcReturn } from 'birpc'
import { threadId, type MessagePort } from 'node:worker_threads'
import { sizeOf, type CableEnd, type Parcel } from '../cable.ts'
import type { Call, Elsewhere, Flight, Link, Post, Station } from '../link.ts'
import { callsOver } from './calls.ts'

type Crossing = [cable: string, parcel: Parcel, ...flight: [sent: number, left: number, ms: number]]

interface Calls {
  /** Whether the call was taken. Stations are named by their addresses. */
  answer(cable: string, from: string, to: string, distance: number): boolean
  deliver(crossings: Crossing[]): void
}

/** Times cross as times of day, because a thread's steady clock may have a start of its own. */
const ORIGIN = performance.timeOrigin

export class Bridge implements Elsewhere {
  readonly #link: Link
  readonly #other: BirpcReturn<Calls, Calls>
  readonly #ends = new Map<string, { end: CableEnd; station: Station }>()
  readonly #outgoing: Crossing[] = []
  #cables = 0

  /** `link` must run in real time. */
  constructor(link: Link, port: MessagePort) {
    this.#link = link
    this.#other = callsOver<Calls, Calls>(port, {
      answer: (cable, caller, called, distance) => {
        const [from, to] = [link.at(caller), link.at(called)]
        const end = from && to && link.answer({ from, to, distance }, this.#post(cable, to, distance))
        if (end) this.#keep(cable, end, to)
        return end !== undefined
      },
      deliver: (crossings) => {
        for (const [cable, parcel, sent, left, ms] of crossings)
          this.#arrive(cable, parcel, { sent: sent - ORIGIN, left: left - ORIGIN, ms })
      },
    })
  }

  async connect({ from, to, distance }: Call, plug: (post: Post) => CableEnd): Promise<CableEnd | undefined> {
    const cable = `${threadId}/${this.#cables++}`
    // The end is there before the answer, so that neither a first parcel nor a partition can miss it.
    const end = plug(this.#post(cable, from, distance))
    this.#keep(cable, end, from)
    if (await this.#other.answer(cable, from.address, to.address, distance).catch(() => false)) return end
    end.onRemoteReset()
    return undefined
  }

  #keep(cable: string, end: CableEnd, station: Station): void {
    this.#ends.set(cable, { end, station })
    end.addEventListener('close', () => this.#ends.delete(cable), { once: true })
  }

  #post(cable: string, from: Station, distance: number): Post {
    return (parcel) => {
      const { sent, left, ms } = this.#link.depart(from, distance, sizeOf(parcel))
      // Sending a view would copy the whole buffer behind it.
      const own = typeof parcel === 'string' ? parcel : new Uint8Array(parcel)
      if (this.#outgoing.push([cable, own, sent + ORIGIN, left + ORIGIN, ms]) === 1)
        setImmediate(() => this.#flush())
    }
  }

  #flush(): void {
    const crossings = this.#outgoing.splice(0)
    if (!this.#other.$closed) void this.#other.deliver.asEvent(crossings)
  }

  #arrive(cable: string, parcel: Parcel, flight: Flight): void {
    const kept = this.#ends.get(cable)
    kept?.end.expect(parcel, this.#link.arrive(kept.station, sizeOf(parcel), flight))
  }
}
