/**
 * What the five protocols have in common: the server derives a token for each of its elements, and the client
 * for each of its own. Two tokens are equal exactly when the elements are. transfer.ts builds on that.
 */
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'

/** A list of group elements, or of secrets. */
export type Parts = Uint8Array[]

/** One of the client's elements. An authorised protocol matches it only with the authority's signature. */
export interface Claim {
  element: Uint8Array
  signature?: Uint8Array | undefined
}

export interface Keys {
  secret: Parts
  /** Public. */
  params: Parts
}

export interface Authority {
  create(): Promise<Keys>
  sign(secret: Parts, elements: Uint8Array[]): Promise<Uint8Array[]>
}

export interface Protocol {
  /** The server's tokens do not depend on the request. Otherwise its keys must serve one request only. */
  predistributes: boolean
  authority?: Authority
  /** The server's keys. An authorised protocol needs the authority's `params`. */
  setup(authority?: Parts): Promise<Keys>
  /** `state` stays with the client. */
  request(params: Parts, claims: Claim[]): Promise<{ state: Parts; request: Parts }>
  respond(secret: Parts, request: Parts): Promise<Parts>
  serverTokens(secret: Parts, elements: Uint8Array[], request?: Parts): Promise<Uint8Array[]>
  clientTokens(params: Parts, claims: Claim[], state: Parts, response: Parts): Promise<Uint8Array[]>
}

export function invalidElement(): KithError {
  return new KithError('malformed', 'The other side sent an invalid group element.')
}

export function part<T>(parts: readonly T[], index: number): T {
  const found = parts[index]
  if (found === undefined) throw new KithError('malformed', 'A matching message is cut short.')
  return found
}

export function exactly(count: number, parts: Parts): Parts {
  if (parts.length === count) return parts
  throw new KithError('malformed', `A matching message has ${parts.length} parts, where ${count} belong.`)
}

export function checkSize(size: number, most: number = LIMITS.matchElements): void {
  if (size > most) throw new KithError('too-large', `The set has ${size} elements, and the limit is ${most}.`)
}
