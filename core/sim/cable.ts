/** One simulated connection, as libp2p sees either end of it. */
import type { Logger } from '@libp2p/interface'
import { AbstractMultiaddrConnection, type SendResult } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../base/clock.ts'

type Parcel = Uint8Array | 'close' | 'reset'

/** One direction. Many parcels travel at once, and none overtakes another. */
class Lane {
  readonly #clock: Clock
  readonly #deliver: (parcel: Parcel) => void
  readonly #travelling: { due: number; parcel: Parcel }[] = []

  constructor(clock: Clock, deliver: (parcel: Parcel) => void) {
    this.#clock = clock
    this.#deliver = deliver
  }

  send(parcel: Parcel, due: number): void {
    if (this.#travelling.push({ due, parcel }) === 1) this.#wait(due)
  }

  #wait(due: number): void {
    const left = due - this.#clock.monotonic()
    if (left > 0) this.#clock.after(Math.ceil(left), () => this.#arrive(), { awaited: true })
    else setImmediate(() => this.#arrive())
  }

  #arrive(): void {
    const now = this.#clock.monotonic()
    const late = this.#travelling.findIndex(({ due }) => due > now)
    const arrived = this.#travelling.splice(0, late < 0 ? Infinity : late)
    if (this.#travelling[0]) this.#wait(this.#travelling[0].due)
    for (const { parcel } of arrived) this.#deliver(parcel)
  }
}

export interface EndOptions {
  remoteAddr: Multiaddr
  direction: 'inbound' | 'outbound'
  log: Logger
  /** Counts `bytes` as sent now, and says when they reach the other end. */
  carry: (bytes: number) => number
}

export class CableEnd extends AbstractMultiaddrConnection {
  readonly #carry: EndOptions['carry']
  #lane: Lane | undefined

  static pair(clock: Clock, a: EndOptions, b: EndOptions): [CableEnd, CableEnd] {
    const [near, far] = [new CableEnd(a), new CableEnd(b)]
    near.#lane = new Lane(clock, (parcel) => far.#receive(parcel))
    far.#lane = new Lane(clock, (parcel) => near.#receive(parcel))
    return [near, far]
  }

  private constructor(options: EndOptions) {
    super(options)
    this.#carry = options.carry
  }

  sendData(data: Parameters<AbstractMultiaddrConnection['sendData']>[0]): SendResult {
    // A copy, as on a wire: the two ends must share no memory.
    const bytes = Buffer.concat([...data])
    this.#lane?.send(bytes, this.#carry(bytes.length))
    return { sentBytes: bytes.length, canSendMore: true }
  }

  sendClose(): Promise<void> {
    this.#lane?.send('close', this.#carry(0))
    return Promise.resolve()
  }

  sendReset(): void {
    this.#lane?.send('reset', this.#carry(0))
  }

  // Yamux's windows already bound what can be under way.
  sendPause(): void {}
  sendResume(): void {}

  #receive(parcel: Parcel): void {
    if (parcel === 'reset') this.onRemoteReset()
    else if (parcel === 'close') this.onTransportClosed()
    else this.onData(parcel)
  }
}
