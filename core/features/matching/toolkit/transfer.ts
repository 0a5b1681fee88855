/** Set intersection with data transfer, over any protocol: a token gives a tag to find, and a key to open. */
import { concat, toHex } from '../../../base/bytes.ts'
import { hash, randomBytes, seal, SEAL_OVERHEAD, shuffled, unseal } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { checkSize, part, type Parts, type Protocol } from './protocol.ts'

const TAG_BYTES = 16

export interface Item {
  element: Uint8Array
  data: Uint8Array
}

const tagOf = (token: Uint8Array): Uint8Array => hash('match-tag', token).subarray(0, TAG_BYTES)

/** Random elements, which match nothing, up to a power of two. */
export function padded(elements: Uint8Array[], least: number): Uint8Array[] {
  const size = 2 ** Math.ceil(Math.log2(Math.max(least, elements.length)))
  return [...elements, ...Array.from({ length: size - elements.length }, () => randomBytes(32))]
}

/**
 * The server's set as the client gets it: shuffled, and all of one length. A protocol that pre-distributes needs
 * no `request`. An element counts once, with its last data, as equal tags would show.
 */
export async function encryptSet(
  protocol: Protocol,
  secret: Parts,
  items: Item[],
  request?: Parts,
): Promise<Parts> {
  const set = shuffled(new Map(items.map((item) => [toHex(item.element), item])).values())
  checkSize(set.length)
  const longest = set.reduce((most, { data }) => Math.max(most, data.length), 0)
  if (longest > LIMITS.matchDataBytes) throw new KithError('too-large', "An element's data is too long.")
  const elements = set.map(({ element }) => element)
  const tokens = await protocol.serverTokens(secret, elements, request)
  return tokens.map((token, at) =>
    concat(tagOf(token), seal(hash('match-key', token), part(set, at).data, longest + SEAL_OVERHEAD)),
  )
}

/** Gives the data of a client's token, or `undefined` when the server does not have that element. */
export function openerOf(set: Parts): (token: Uint8Array) => Uint8Array | undefined {
  checkSize(set.length)
  const byTag = new Map(set.map((entry) => [toHex(entry.subarray(0, TAG_BYTES)), entry.subarray(TAG_BYTES)]))
  return (token) => {
    const sealed = byTag.get(toHex(tagOf(token)))
    return sealed && unseal(hash('match-key', token), sealed)
  }
}
