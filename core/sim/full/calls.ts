/** Calls between two threads. */
import { createBirpc, type BirpcReturn } from 'birpc'
import type { MessagePort } from 'node:worker_threads'
import { KithError, toKithError, type ErrorCode } from '../../base/errors.ts'

/** birpc puts what a call threw under `e`. */
interface Message {
  e?: { code: ErrorCode; message: string }
}

/** A cloned error would lose its code. */
function serialize(message: Message): Message {
  if (!message.e) return message
  const error = toKithError(message.e)
  return { ...message, e: { code: error.code, message: error.message } }
}

function deserialize(message: Message): Message {
  return message.e ? { ...message, e: new KithError(message.e.code, message.e.message) } : message
}

/** Calls that are under way fail when the port closes, as it does when the other thread ends. */
export function callsOver<Theirs extends object, Ours extends object>(
  port: MessagePort,
  ours: Ours,
): BirpcReturn<Theirs, Ours> {
  const calls = createBirpc<Theirs, Ours>(ours, {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', listener),
    serialize,
    deserialize,
    bind: 'functions',
    timeout: -1,
  })
  port.once('close', () => calls.$close(new Error('a thread of the simulation has ended')))
  return calls
}
