/** What a front end and a host say to each other: birpc over CBOR, on any channel. It runs in a browser too. */
import { createBirpc, type BirpcReturn } from 'birpc'
import * as cbor from 'cborg'
import type { Method } from '../../core/api.ts'
import { KithError, toKithError, type ErrorCode } from '../../core/base/errors.ts'
import type { KithEvent } from '../../core/base/events.ts'
import { LIMITS } from '../../core/base/limits.ts'

export interface Channel {
  send(frame: Uint8Array): void
  onFrame(listener: (frame: Uint8Array) => void): void
  onClose(listener: () => void): void
  close(): void
}

export interface HostState {
  demo: boolean
  /** The person's own profile is running and has an identity. */
  identity: boolean
}

export interface HostCalls {
  call(method: Method, input: unknown): Promise<unknown>
  /** Resolves once the node has joined the network. */
  joined(): Promise<void>
  /** The window has drawn its first screen, so the node no longer needs to hold back. */
  drawn(): Promise<void>
  state(): Promise<HostState>
  setDemo(demo: boolean): Promise<void>
}

export interface FrontCalls {
  event(event: KithEvent): void
}

/** birpc puts what a call threw under `e`. */
interface Message {
  e?: unknown
}

export function stoppedError(): KithError {
  return new KithError('stopped', 'Kith has stopped running on this profile. Start it again.')
}

function serialize(message: Message): Uint8Array {
  const error = message.e === undefined ? undefined : toKithError(message.e)
  const e = error && { code: error.code, message: error.message }
  const frame = cbor.encode({ ...message, e }, { ignoreUndefinedProperties: true, mapSorter: () => 0 })
  if (frame.length <= LIMITS.callBytes) return frame
  throw new KithError('too-large', 'That is too much to send at once. Attach fewer or smaller files.')
}

function deserialize(frame: Uint8Array): Message {
  const message = cbor.decode(frame) as { t?: unknown; e?: { code: ErrorCode; message: string } }
  if (message.t !== 'q' && message.t !== 's') throw new KithError('malformed', 'That is not a call.')
  return { ...message, e: message.e && new KithError(message.e.code, message.e.message) }
}

/** Calls that are under way when the channel closes fail with `stopped`. A frame that is no message closes it. */
export function link<Theirs extends object, Ours extends object>(
  channel: Channel,
  ours: Ours,
): BirpcReturn<Theirs, Ours, false> {
  const rpc = createBirpc<Theirs, Ours, false>(ours, {
    post: (frame: Uint8Array) => channel.send(frame),
    on: (listener: (message: Message) => unknown) =>
      channel.onFrame((frame) => {
        Promise.resolve(frame)
          .then(deserialize)
          .then(listener)
          .catch(() => channel.close())
      }),
    serialize,
    resolver: (name, found) => (Object.hasOwn(ours, name) ? found : undefined),
    proxify: false,
    timeout: -1,
  })
  channel.onClose(() => rpc.$close(stoppedError()))
  return rpc
}
