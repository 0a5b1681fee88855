/** A note is something that a person says in a channel, signed so that it cannot be moved to another. */
import { z } from 'zod'
import { toHex } from '../base/bytes.ts'
import { bytes32, bytesOf, bytesUpTo, format, type Format } from '../base/codec.ts'
import { hash } from '../base/crypto.ts'
import { SIGNATURE_BYTES, verify } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'
import { idOf, type PersonId } from './id.ts'
import type { Identity } from './identity.ts'

const NOTE = format(
  'note',
  1,
  z.object({ author: bytes32, body: bytesUpTo(LIMITS.bodyBytes), signature: bytesOf(SIGNATURE_BYTES) }),
)

export interface Note<T> {
  id: string
  author: PersonId
  body: T
  /** The body as it was signed, with any fields that this version does not know. */
  content: Uint8Array
}

const noteId = (...parts: Uint8Array[]): string => toHex(hash('note-id', ...parts)).slice(0, 32)

/** `before` is the content of a note that this one replaces. */
export function signNote<T>(
  { id, signer }: Identity,
  channel: Uint8Array,
  bodyFormat: Format<T>,
  value: T,
  before?: Uint8Array,
): Note<T> & { bytes: Uint8Array } {
  const [author, body] = [
    signer.publicKey,
    before ? bodyFormat.revise(before, value) : bodyFormat.encode(value),
  ]
  const signature = signer.sign('note-signature', channel, author, body)
  return {
    id: noteId(channel, author, body),
    author: id,
    body: value,
    content: body,
    bytes: NOTE.encode({ author, body, signature }),
  }
}

export function verifyNote<T>(channel: Uint8Array, bodyFormat: Format<T>, bytes: Uint8Array): Note<T> {
  const { author, body, signature } = NOTE.decode(bytes)
  verify(author, signature, 'note-signature', channel, author, body)
  return {
    id: noteId(channel, author, body),
    author: idOf(author),
    body: bodyFormat.decode(body),
    content: body,
  }
}
