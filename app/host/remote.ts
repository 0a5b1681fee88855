import type { Input, Kith, Method, Output } from '../../core/api.ts'
import { Emitter, type KithEvent } from '../../core/base/events.ts'
import { link, stoppedError, type Channel, type FrontCalls, type HostCalls } from './wire.ts'

/** A front end's view of a host at the other end of a channel. */
export interface Remote extends Kith, Omit<HostCalls, 'call'> {
  closed: Promise<void>
  close(): void
}

export function remote(channel: Channel): Remote {
  const events = new Emitter<KithEvent>()
  const rpc = link<HostCalls, FrontCalls>(channel, { event: (event) => events.emit(event) })
  const ask: typeof rpc.$call = (name, ...args) =>
    rpc.$closed ? Promise.reject(stoppedError()) : rpc.$call(name, ...args)
  return {
    call: <M extends Method>(method: M, input: Input<M>) => ask('call', method, input) as Promise<Output<M>>,
    subscribe: (listener) => events.on(listener),
    joined: () => ask('joined'),
    drawn: () => ask('drawn'),
    state: () => ask('state'),
    setDemo: (demo) => ask('setDemo', demo),
    closed: new Promise((resolve) => channel.onClose(resolve)),
    close: () => channel.close(),
  }
}
