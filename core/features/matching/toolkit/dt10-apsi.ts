/**
 * DT10-APSI (PSST, appendix A.3), among the squares modulo a product of two safe primes. Everything is squared,
 * or the Jacobi symbols of a request would tell of its elements. P is the product of all sigma_i^2.
 *
 *   Authority  sigma = H(c)^d
 *   Client     X = P g^Rc,  y_i = (P / sigma_i^2) g^R_i
 *   Server     Z = g^(e Rs),  y'_i = y_i^(e Rs).  An element's key is (X^e / H(s)^2)^Rs
 *   Client     y'_i Z^Rc / Z^R_i
 *
 * Rc, R_i and Rs are even, with 256 random bits.
 */
import type { Pool } from '../../../../wasm/pool.ts'
import { hash, randomBytes } from '../../../base/crypto.ts'
import { spread } from '../../../base/workers.ts'
import { checkSize, exactly, part, type Claim, type Keys, type Parts, type Protocol } from './protocol.ts'
import { newPrime, privateKeyOf, rootsUnder, RsaGroup, toBytes, toNumber } from './rsa.ts'
import { compute } from './workers.ts'

/** Even, so that raising a stranger's value to it drops any part of order two and gives away no bit. */
const newExponent = (): Uint8Array => toBytes(2n * toNumber(randomBytes(32))).slice(-33)
const square = (group: RsaGroup, value: bigint): bigint => group.times(value, value)
/** All but a negligible share of the squares generate them. */
const generator = (group: RsaGroup): bigint => square(group, group.hash('rsa-generator', new Uint8Array()))
const tokenOf = (element: Uint8Array, key: bigint): Uint8Array => hash('apsi-token', element, toBytes(key))

export const apsiSteps = {
  apsiSign(secret: Parts, elements: Uint8Array[]): Parts {
    const group = new RsaGroup(part(secret, 0))
    return elements.map((element) => group.hash('apsi-element', element)).map(rootsUnder(part(secret, 1)))
  },
  /** X, and each P / sigma_i^2. A claim with no signature gets a random one, which the server cannot tell. */
  apsiProducts(modulus: Uint8Array, rc: Uint8Array, claims: Claim[]): { x: Uint8Array; rests: bigint[] } {
    const group = new RsaGroup(modulus)
    const squares = claims.map(({ signature }) =>
      square(group, signature ? group.read(signature) : group.random()),
    )
    const product = squares.reduce(group.times, 1n)
    const rests = group.inverses(squares).map((inverse) => group.times(product, inverse))
    return { x: toBytes(group.times(product, group.power(generator(group), rc))), rests }
  },
  apsiBlind(modulus: Uint8Array, items: { rest: bigint; r: Uint8Array }[]): Parts {
    const group = new RsaGroup(modulus)
    const g = generator(group)
    return items.map(({ rest, r }) => toBytes(group.times(rest, group.power(g, r))))
  },
  apsiRaise(secret: Parts, values: Parts): Parts {
    const group = new RsaGroup(part(secret, 0))
    return values.map((value) => toBytes(group.power(group.toTheE(group.read(value)), part(secret, 1))))
  },
  apsiKeys(secret: Parts, x: Uint8Array, elements: Uint8Array[]): Uint8Array[] {
    const group = new RsaGroup(part(secret, 0))
    const xe = group.toTheE(group.read(x))
    const hashes = elements.map((element) => square(group, group.hash('apsi-element', element)))
    return group
      .inverses(hashes)
      .map((inverse, at) =>
        tokenOf(part(elements, at), group.power(group.times(xe, inverse), part(secret, 1))),
      )
  },
  apsiUnblind(
    { modulus, z, rc }: Record<'modulus' | 'z' | 'rc', Uint8Array>,
    items: Record<'element' | 'r' | 'y', Uint8Array>[],
  ): Uint8Array[] {
    const group = new RsaGroup(modulus)
    const [zRc, overZ] = [group.power(group.read(z), rc), part(group.inverses([group.read(z)]), 0)]
    return items.map(({ element, r, y }) =>
      tokenOf(element, group.times(group.times(group.read(y), zRc), group.power(overZ, r))),
    )
  },
}

/** Both must be safe primes. */
export function authorityOf(p: bigint, q: bigint): Keys {
  return { secret: [toBytes(p * q), privateKeyOf(p, q)], params: [toBytes(p * q)] }
}

export const dt10Apsi = (pool: Pool): Protocol => ({
  predistributes: false,
  authority: {
    create: async () =>
      authorityOf(...(await Promise.all([newPrime({ safe: true }), newPrime({ safe: true })]))),
    sign: (secret, elements) => spread(elements, (run) => compute(pool, 'apsiSign', secret, run)),
  },
  setup: (authority = []) =>
    Promise.resolve({ secret: [part(authority, 0), newExponent()], params: authority }),
  async request(params, claims) {
    checkSize(claims.length)
    const [modulus, rc] = [part(params, 0), newExponent()]
    const { x, rests } = await compute(pool, 'apsiProducts', modulus, rc, claims)
    const items = rests.map((rest) => ({ rest, r: newExponent() }))
    const ys = await spread(items, (run) => compute(pool, 'apsiBlind', modulus, run))
    return { state: [rc, ...items.map(({ r }) => r)], request: [x, ...ys] }
  },
  async respond(secret, request) {
    checkSize(request.length - 1)
    const group = new RsaGroup(part(secret, 0))
    group.read(part(request, 0))
    return spread([toBytes(generator(group)), ...request.slice(1)], (run) =>
      compute(pool, 'apsiRaise', secret, run),
    )
  },
  serverTokens: (secret, elements, request = []) =>
    spread(elements, (run) => compute(pool, 'apsiKeys', secret, part(request, 0), run)),
  async clientTokens(params, claims, state, response) {
    const z = part(exactly(claims.length + 1, response), 0)
    const common = { modulus: part(params, 0), z, rc: part(state, 0) }
    const items = claims.map(({ element }, at) => ({
      element,
      r: part(state, at + 1),
      y: part(response, at + 1),
    }))
    return spread(items, (run) => compute(pool, 'apsiUnblind', common, run))
  },
})
