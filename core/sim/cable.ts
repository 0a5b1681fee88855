/** One simulated connection, as libp2p sees either end of it. */
import type { Logger } from '@libp2p/interface'
import { AbstractMultiaddrConnection, type SendResult } from '@libp2p/utils'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Clock } from '../base/clock.ts'

export type Parcel = Uint8Array | 'close' | 'reset'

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

export function sizeOf(parcel: Parcel): number {
  return typeof parcel === 'string' ? 0 : parcel.length
}

export interface EndOptions {
  remoteAddr: Multiaddr
  direction: 'inbound' | 'outbound'
  log: Logger
  clock: Clock
  /** Takes a parcel to the other end's `expect`. */
  post: (parcel: Parcel) => void
}

export class CableEnd extends AbstractMultiaddrConnection {
  readonly #post: EndOptions['post']
  readonly #incoming: Lane

  constructor(options: EndOptions) {
    super(options)
    this.#post = options.post
    this.#incoming = new Lane(options.clock, (parcel) => this.#receive(parcel))
  }

  /** The other end has sent `parcel`, which arrives at the time `due`. */
  expect(parcel: Parcel, due: number): void {
    this.#incoming.send(parcel, due)
  }

  sendData(data: Parameters<AbstractMultiaddrConnection['sendData']>[0]): SendResult {
    // A copy, as on a wire: the two ends must share no memory.
    const bytes = Buffer.concat([...data])
    this.#post(bytes)
    return { sentBytes: bytes.length, canSendMore: true }
  }

  sendClose(): Promise<void> {
    this.#post('close')
    return Promise.resolve()
  }

  sendReset(): void {
    this.#post('reset')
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
