/** An invite as one line of text, which must survive whatever mail and chat programs do to it. */
import { multiaddr } from '@multiformats/multiaddr'
import { base32nopad } from '@scure/base'
import { z } from 'zod'
import { concat, fromHex, toHex } from '../base/bytes.ts'
import { bytes32, bytesOf, bytesUpTo, format, instant } from '../base/codec.ts'
import { hash } from '../base/crypto.ts'
import { KithError, unlessRefused } from '../base/errors.ts'
import { SIGNATURE_BYTES, verify } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'
import { lookUp } from '../base/lookup.ts'
import { quoted } from '../base/text.ts'
import { idOf, type PersonId } from '../identity/id.ts'
import type { Identity } from '../identity/identity.ts'
import { personName } from '../identity/self.ts'

export const INVITE_SECRET_BYTES = 16

/** A link to a group has the same shape, with the group's name, under a signature of its own kind. */
export const FRIEND_LINK = { word: 'invite', label: 'invite-signature', what: 'an invite' } as const
export const GROUP_LINK = { word: 'group', label: 'group-link-signature', what: 'a link to a group' } as const
export type LinkKind = typeof FRIEND_LINK | typeof GROUP_LINK

/** Four characters that say how many follow, so that the text after an invite is not read as part of it. */
const LENGTH_DIGITS = 4

const BODY = format(
  'invite',
  1,
  z.tuple([
    bytes32,
    bytes32,
    bytesOf(INVITE_SECRET_BYTES),
    instant,
    personName,
    z.array(bytesUpTo(LIMITS.addressText)).max(LIMITS.addresses),
  ]),
)

export interface Invite {
  id: PersonId
  agreement: Uint8Array
  secret: Uint8Array
  expires: number
  name: string
  addresses: string[]
}

export function writeInvite(
  { signer, agreer }: Identity,
  invite: Omit<Invite, 'id' | 'agreement'>,
  kind: LinkKind = FRIEND_LINK,
): string {
  const addresses = invite.addresses.map((address) => multiaddr(address).bytes)
  const body = BODY.encode([
    signer.publicKey,
    agreer.publicKey,
    invite.secret,
    invite.expires,
    invite.name,
    addresses,
  ])
  // Only lower-case letters and digits, so that Markdown, spell checkers and a change of case cannot damage it.
  const text = base32nopad.encode(concat(body, signer.sign(kind.label, body))).toLowerCase()
  return `kith://${kind.word}/${String(text.length).padStart(LENGTH_DIGITS, '0')}${text}`
}

/** Names an invite in lists, without letting anyone use it. */
export const inviteId = (secret: string): string => toHex(hash('invite-id', fromHex(secret))).slice(0, 12)

/** The one of `secrets` that is meant by an invite's id, a start of that, or its whole text. */
export function findInvite(given: string, secrets: Iterable<string>, kind: LinkKind = FRIEND_LINK): string {
  const id = candidates(given, kind).length > 0 ? inviteId(toHex(readInvite(given, kind).secret)) : given
  const all = Array.from(secrets, (secret) => ({ id: inviteId(secret), names: [], secret }))
  const found = lookUp(id, all, { plural: 'invites', ambiguous: 'not-found', shortestId: 6 })
  if (found) return found.secret
  throw new KithError('not-found', `${quoted(given)} is not ${kind.what} that you made. List the open ones.`)
}

export function looksLikeInvite(text: string): boolean {
  return candidates(text, FRIEND_LINK).length > 0
}

/** Line breaks, quoting marks, invisible characters and the words around an invite are all ignored. */
function candidates(text: string, { word }: LinkKind): string[] {
  const letters = text
    .slice(0, LIMITS.inviteText)
    .replace(/%[0-9a-f]{2}|&#?\w{2,8};|<\/?(?:wbr|br|p|div|span)\s*\/?>|=20/gi, '')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '')
  return [...letters.matchAll(new RegExp(`kith${word}(\\d{0,4})`, 'g'))]
    .slice(0, 8)
    .map(({ 0: start, 1: length, index }) => {
      return letters.slice(index + start.length, index + start.length + Number(length))
    })
}

function decode(text: string, { label }: LinkKind): Invite {
  let bytes: Uint8Array
  try {
    bytes = base32nopad.decode(text.toUpperCase())
  } catch (cause) {
    throw new KithError('malformed', 'The invite is not in base 32.', { cause })
  }
  const body = bytes.subarray(0, -SIGNATURE_BYTES)
  const [key, agreement, secret, expires, name, encoded] = BODY.decode(body)
  verify(key, bytes.subarray(-SIGNATURE_BYTES), label, body)
  const addresses = encoded.flatMap((address) => {
    try {
      return [multiaddr(address).toString()]
    } catch {
      // A kind of address that this version does not know.
      return []
    }
  })
  return { id: idOf(key), agreement, secret, expires, name, addresses }
}

export function readInvite(text: string, kind: LinkKind = FRIEND_LINK): Invite {
  const found = candidates(text, kind)
  if (found.length === 0) {
    throw new KithError(
      'invite-damaged',
      `That is not ${kind.what}: one starts with kith://${kind.word}/. Paste the whole line.`,
    )
  }
  // A chat program may show a shortened link before the whole one.
  for (const candidate of found) {
    const invite = unlessRefused(() => decode(candidate, kind))
    if (invite) return invite
  }
  throw new KithError(
    'invite-damaged',
    'The invite is damaged or cut short. Copy all of it, or ask for a new one.',
  )
}
