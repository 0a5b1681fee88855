/**
 * JL10, as the OPRF of RFC 9497 in its base mode with ristretto255-SHA512.
 *
 *   Client  y = r H(c), with a fresh r for each element
 *   Server  z = k y.  An element's token is Finalize(s, k H(s))
 *   Client  Finalize(c, z / r)
 */
import { hash } from 'node:crypto'
import type { Pool } from '../../../../wasm/pool.ts'
import { pointFromUniform, scalars, times, type Point, type Scalar } from '../../../../wasm/ristretto.ts'
import { concat, utf8 } from '../../../base/bytes.ts'
import { spread } from '../../../base/workers.ts'
import { inverses } from './inverses.ts'
import { checkSize, exactly, invalidElement, part, type Protocol } from './protocol.ts'
import { compute } from './workers.ts'

// These strings are the RFC's, so they are not among our labels.
const DOMAIN = utf8('HashToGroup-OPRFV1-\0-ristretto255-SHA512')
const DOMAIN_SUFFIX = concat(DOMAIN, Uint8Array.of(DOMAIN.length))
const FINALIZE = utf8('Finalize')
const ZERO_BLOCK = new Uint8Array(128)

const sha512 = (...parts: Uint8Array[]): Uint8Array => hash('sha512', concat(...parts), 'buffer')

function lengthOf({ length }: Uint8Array): Uint8Array {
  checkSize(length, 0xffff)
  return Uint8Array.of(length >> 8, length & 255)
}

/** RFC 9380's expand_message_xmd, which for 64 bytes is two hashes. */
function hashToGroup(input: Uint8Array): Point {
  const first = sha512(ZERO_BLOCK, input, Uint8Array.of(0, 64, 0), DOMAIN_SUFFIX)
  return pointFromUniform(sha512(first, Uint8Array.of(1), DOMAIN_SUFFIX))
}

const finalize = (input: Uint8Array, point: Point): Uint8Array =>
  sha512(lengthOf(input), input, lengthOf(point), point, FINALIZE)

/** libsodium refuses a wrong length, a non-canonical encoding and the identity. */
export function timesTheirs(scalar: Scalar, point: Uint8Array): Point {
  try {
    return times(scalar, point)
  } catch {
    throw invalidElement()
  }
}

export const jl10Steps = {
  oprfBlind: (items: { input: Uint8Array; blind: Scalar }[]): Point[] =>
    items.map(({ input, blind }) => times(blind, hashToGroup(input))),
  raise: (key: Scalar, points: Uint8Array[]): Point[] => points.map((point) => timesTheirs(key, point)),
  oprfEvaluate: (key: Scalar, inputs: Uint8Array[]): Uint8Array[] =>
    inputs.map((input) => finalize(input, times(key, hashToGroup(input)))),
  oprfFinalize(items: { input: Uint8Array; blind: Scalar; point: Uint8Array }[]): Uint8Array[] {
    const blinds = items.map(({ blind }) => blind)
    const unblinds = inverses(blinds, scalars.multiply, scalars.invert)
    return items.map(({ input, point }, at) => finalize(input, timesTheirs(part(unblinds, at), point)))
  },
}

export const jl10 = (pool: Pool): Protocol => ({
  predistributes: true,
  setup: () => Promise.resolve({ secret: [scalars.random()], params: [] }),
  async request(_, claims) {
    checkSize(claims.length)
    const items = claims.map(({ element }) => ({ input: element, blind: scalars.random() }))
    const request = await spread(items, (run) => compute(pool, 'oprfBlind', run))
    return { state: items.map(({ blind }) => blind), request }
  },
  async respond(secret, request) {
    checkSize(request.length)
    return spread(request, (run) => compute(pool, 'raise', part(secret, 0), run))
  },
  serverTokens: (secret, elements) =>
    spread(elements, (run) => compute(pool, 'oprfEvaluate', part(secret, 0), run)),
  async clientTokens(_, claims, state, response) {
    const items = exactly(claims.length, response).map((point, at) => ({
      input: part(claims, at).element,
      blind: part(state, at),
      point,
    }))
    return spread(items, (run) => compute(pool, 'oprfFinalize', run))
  },
})
