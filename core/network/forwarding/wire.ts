/** Sealed requests for records. A forwarder sees who asks and whom, and the holder sees what is asked. */
import { z } from 'zod'
import { bytesUpTo, count, format } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Protocol } from '../frames.ts'

const sealed = bytesUpTo(LIMITS.sealedBytes)

/**
 * With `to`, it is to be passed on to that holder. Without, it is for the node that gets it.
 * With `watch`, news may follow, so the links that it takes must stay open.
 */
const request = z.object({
  id: count,
  to: z.string().max(100).optional(),
  watch: z.boolean().optional(),
  sealed,
})
const reply = z.union([
  z.object({ id: count, sealed }),
  z.object({ id: count, failed: z.enum(['busy', 'unreachable']) }),
  /** News of a record that the request `about` asked to watch. */
  z.object({ about: count, sealed }),
])
export type Request = z.infer<typeof request>
export type Reply = z.infer<typeof reply>

export const FORWARD_PROTOCOL: Protocol<Request, Reply> = {
  name: '/kith/forward/1',
  request: format('sealed request', 1, request),
  reply: format('sealed reply', 1, reply),
  timeoutMs: LIMITS.requestTimeoutMs,
}
