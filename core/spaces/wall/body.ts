import { z } from 'zod'
import { DELETED } from '../../audience/subjects.ts'
import { toHex } from '../../base/bytes.ts'
import { bytes32, bytesUpTo, count, format } from '../../base/codec.ts'
import { hash } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'

/**
 * What an envelope says: one whole version of a subject. So an edit can be read without the original.
 * `seed` is known only to the subject's readers. A deletion has no content.
 */
const body = z
  .object({
    kind: z.string().max(32),
    seed: bytes32,
    revision: count.max(DELETED),
    content: bytesUpTo(LIMITS.bodyBytes).optional(),
  })
  .refine(({ revision, content }) => (revision === DELETED) === (content === undefined))
export type Body = z.infer<typeof body>
export const BODY = format('body of the envelope', 1, body)

/** The author is part of it, so nobody can edit or delete another's subject by naming it. */
export function subjectId(author: PersonId, seed: Uint8Array): string {
  return toHex(hash('subject-id', keyOf(author), seed)).slice(0, 32)
}
