import { z } from 'zod'
import { count, format } from '../../base/codec.ts'
import { personName } from '../../identity/self.ts'
import { emoji } from '../../spaces/reactions.ts'

/** Each person's latest counts. */
export const REACTION = format('reaction to a message', 1, z.object({ turn: count, name: personName, emoji }))
