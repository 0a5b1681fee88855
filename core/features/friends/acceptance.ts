/** An invite to be friends, as a kind of invitation. The guest's request is called an acceptance. */
import { z } from 'zod'
import { peerAddresses } from '../../audience/key-file.ts'
import { bytes32, format, instant } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import { keyOf } from '../../identity/id.ts'
import { personName } from '../../identity/self.ts'
import type { InvitationKind } from '../../mail/invitations.ts'
import { FRIEND_LINK } from '../../mail/invite.ts'

const issued = z.object({ expires: instant, history: z.boolean().optional() })
export type Issued = z.infer<typeof issued>

export const introduction = z.object({ agreement: bytes32, name: personName, keyFile: bytes32 })
/** 0.1.0 sends no `proof`. */
const acceptance = introduction.extend({ addresses: peerAddresses, proof: bytes32.optional() })
export type Acceptance = z.infer<typeof acceptance>

export const FRIENDSHIP: InvitationKind<Issued, Acceptance> = {
  link: FRIEND_LINK,
  request: format('acceptance', 1, acceptance),
  labels: { request: 'invite-channel', proof: 'invite-proof', reply: 'invite-refusal' },
  replyContext: keyOf,
  tables: { links: 'invite', outcomes: 'invite-outcome' },
  linkRow: issued,
  topic: 'people',
  searchMs: LIMITS.inviteLifetimeMs,
  errors: {
    own: 'That is your own invite. Send it to a friend.',
    expired: (day, name) => `That invite expired on ${day}. Ask ${name} for a new one.`,
  },
}
