/** A request to a helper that waits in its inbox, and the reply that waits in a channel of its own. */
import { z } from 'zod'
import { toHex, utf8 } from '../../base/bytes.ts'
import { bytes32, bytesOf, format } from '../../base/codec.ts'
import { hash } from '../../base/crypto.ts'
import { SIGNATURE_BYTES, signerFrom, verify } from '../../base/keys.ts'
import { agreerOf, openRequest, sealRequest } from '../../network/forwarding/sealing.ts'
import type { Peer } from '../../network/holders.ts'
import { claimedKeyOf } from '../../roles/peer-key.ts'
import { reply, request } from '../../roles/procedure.ts'

/** It has no date and no return address. Every request may safely be answered twice, so a copy does no harm. */
const letter = request.omit({ id: true }).extend({
  /** The secret of the reply's channel. Only the asker and the helper know it. */
  replyTo: bytes32,
  /** Left out by an anonymous asker. */
  from: z
    .object({
      peer: z.string().regex(/^12D3KooW[1-9A-HJ-NP-Za-km-z]{44}$/),
      signature: bytesOf(SIGNATURE_BYTES),
    })
    .optional(),
})
export type Letter = z.infer<typeof letter>
export const LETTER = format('waiting request to a helper', 1, letter)
export const REPLY = format('waiting reply of a helper', 1, reply)

/**
 * Whether a refusal means only "not yet": the helper is waiting for another, or a vote has overtaken the request that
 * opens its poll. Such a request stays in the inbox, and is tried again.
 */
export function isEarly(name: string, code: string): boolean {
  return (
    ['pending', 'busy', 'unreachable', 'internal'].includes(code) ||
    (code === 'not-found' && name.startsWith('proxy/'))
  )
}

export const idOfLetter = ({ replyTo }: Pick<Letter, 'replyTo'>): string =>
  toHex(hash('helper-letter', replyTo)).slice(0, 32)

const signedParts = (to: Peer, { name, input, replyTo }: Letter): Uint8Array[] => [
  utf8(to),
  utf8(name),
  input,
  replyTo,
]

/** Padded and sealed to the helper's peer key, so that others who know the inbox learn only its size class. */
export function sealLetter(to: Peer, content: Letter, from?: { peer: Peer; seed: Uint8Array }): Uint8Array {
  const signed = from && {
    peer: from.peer,
    signature: signerFrom(from.seed).sign('helper-request', ...signedParts(to, content)),
  }
  return sealRequest(to, LETTER.encode({ ...content, from: signed })).sealed
}

/** Throws for a letter that is damaged, forged or meant for another node. */
export function openLetter(own: { peer: Peer; seed: Uint8Array }, sealed: Uint8Array): Letter {
  const content = LETTER.decode(openRequest(agreerOf(own.seed), sealed).plain)
  const { from } = content
  if (from)
    verify(claimedKeyOf(from.peer), from.signature, 'helper-request', ...signedParts(own.peer, content))
  return content
}
