/** The two messages of an invitation: a guest's request to whoever made the link, and the reply. */
import { z } from 'zod'
import { bytesUpTo, format, type Format } from '../base/codec.ts'
import { derive } from '../base/crypto.ts'
import { unlessRefused } from '../base/errors.ts'
import type { Label } from '../base/labels.ts'
import { LIMITS } from '../base/limits.ts'
import { keyOf, type PersonId } from '../identity/id.ts'
import type { Invite, LinkKind } from './invite.ts'
import { sealed, signed, type Mailbox } from './mailbox.ts'

/** `proof` shows that the agreement key is the guest's own. Otherwise they could take someone else's place. */
export interface RequestBody {
  agreement: Uint8Array
  proof?: Uint8Array
}

/** What tells one kind of invitation from another on the wire. */
export interface Protocol<Body extends RequestBody> {
  link: LinkKind
  request: Format<Body>
  labels: Record<'request' | 'proof' | 'reply', Label>
  /** Goes into the reply's address, so that each request has its own. */
  replyContext(guest: PersonId, at: number): Uint8Array
}

const REFUSAL = format('refusal', 1, z.object({ declined: z.literal(true) }))
const WELCOME = format('answer to a request', 1, bytesUpTo(LIMITS.bodyBytes))

/** A welcome, which has whatever the guest needs in order to join, or `undefined` for a refusal. */
export type Reply = Uint8Array | undefined
const REPLY: Format<Reply> = {
  encode: (welcome) => (welcome ? WELCOME.encode(welcome) : REFUSAL.encode({ declined: true })),
  decode: (bytes) => (unlessRefused(() => REFUSAL.decode(bytes)) ? undefined : WELCOME.decode(bytes)),
  revise: (_, welcome) => REPLY.encode(welcome),
}

/** Anyone who has the link can write here, and only its maker can read. */
export function requestMailbox<Body extends RequestBody>(
  { request, labels }: Protocol<Body>,
  { id, agreement, secret }: Pick<Invite, 'id' | 'agreement' | 'secret'>,
): Mailbox<Body> {
  return sealed(derive(secret, labels.request, keyOf(id)), request, agreement)
}

/** `shared` is what the agreement keys of the maker and the guest agree on, so nobody else can find this mailbox. */
export function replyMailbox<Body extends RequestBody>(
  protocol: Protocol<Body>,
  shared: Uint8Array,
  { secret, guest, at }: { secret: Uint8Array; guest: PersonId; at: number },
): Mailbox<Reply> {
  return signed(derive(shared, protocol.labels.reply, secret, protocol.replyContext(guest, at)), REPLY)
}
