/** Helper roles: jobs that a node does for others, who trust it only not to collude with another. */
import { z } from 'zod'
import { bytes32, bytesUpTo, count, format, type Format } from '../base/codec.ts'
import { LIMITS, MINUTE } from '../base/limits.ts'
import type { Protocol } from '../network/frames.ts'

/** What each role is called in messages. */
export const ROLES = {
  index: 'index server',
  router: 'query router',
  box: 'directory box',
  proxy: 'proxy',
  counter: 'counter',
} as const
export type Role = keyof typeof ROLES

export interface Traits {
  /** It begins something that takes room, so it carries the friends' pass even when the asker is anonymous. */
  opens?: boolean
  /** It only gives room back, so a node that has stopped helping still answers it. */
  frees?: boolean
  /** Requests that have waited together are answered from the lowest turn up. The usual one is 0. */
  turn?: number
}

/** One kind of request to a role, with the formats of its input and its output. */
export interface Procedure<Input, Output> extends Traits {
  /** `person` is answered by any running account for itself, and is not offered to others as help. */
  role: Role | 'person'
  name: string
  input: Format<Input>
  output: Format<Output>
}

export function procedure<Input, Output>(
  role: Procedure<Input, Output>['role'],
  verb: string,
  input: z.ZodType<Input>,
  output: z.ZodType<Output>,
  traits: Traits = {},
): Procedure<Input, Output> {
  const name = `${role}/${verb}`
  return {
    ...traits,
    role,
    name,
    input: format(`request ${name}`, 1, input),
    output: format(`reply to ${name}`, 1, output),
  }
}

const payload = bytesUpTo(LIMITS.roleMessageBytes)
/** `pass` shows that the asker is one of the helper's friends, and not which. */
export const request = z.object({
  id: count,
  name: z.string().max(64),
  input: payload,
  pass: bytes32.optional(),
})
export const reply = z.union([
  z.object({ id: count, output: payload }),
  z.object({ id: count, code: z.string().max(32), message: z.string().max(400) }),
])
export type Request = z.infer<typeof request>
export type Reply = z.infer<typeof reply>

export const ROLE_PROTOCOL: Protocol<Request, Reply> = {
  name: '/kith/roles/1',
  request: format('request to a helper', 1, request),
  reply: format('reply of a helper', 1, reply),
  timeoutMs: 2 * MINUTE,
}

/** `vouch` is a note by the node's operator that names its peer id. */
export const OFFER = procedure(
  'person',
  'offer',
  z.null(),
  z.object({ roles: z.array(z.string().max(32)).max(32), vouch: bytesUpTo(1024).optional() }),
)
