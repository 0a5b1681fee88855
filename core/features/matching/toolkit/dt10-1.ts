/**
 * DT10-1 (PSST, appendix A.1) in ristretto255, with S the sum of H(c) over the client's set.
 *
 *   Client  X = S + Rc G,  y_i = S - H(c_i) + R_i G
 *   Server  Z = Rs G,  y'_i = Rs y_i.  An element's key is Rs (X - H(s))
 *   Client  y'_i + (Rc - R_i) Z
 */
import type { Pool } from '../../../../wasm/pool.ts'
import type { Point, Scalar } from '../../../../wasm/ristretto.ts'
import { hashToPoint, isPoint, minus, plus, scalars, timesBase } from '../../../../wasm/ristretto.ts'
import { hash, labelled } from '../../../base/crypto.ts'
import { spread } from '../../../base/workers.ts'
import { timesTheirs } from './jl10.ts'
import { checkSize, exactly, invalidElement, part, type Protocol } from './protocol.ts'
import { compute } from './workers.ts'

const pointOf = (element: Uint8Array): Point => hashToPoint(labelled('dt10-element', [element]))
const tokenOf = (element: Uint8Array, key: Point): Uint8Array => hash('dt10-token', element, key)

function checked(point: Uint8Array): Point {
  if (isPoint(point)) return point
  throw invalidElement()
}

export const dt10Steps = {
  dt10Hash: (elements: Uint8Array[]): Point[] => elements.map(pointOf),
  dt10Sum: (points: Point[]): Point => points.reduce(plus),
  /** With `gap` = Rc - R_i, which is as uniform as R_i, y_i is X - H(c_i) - gap G. */
  dt10Blind: (x: Point, items: { point: Point; gap: Scalar }[]): Point[] =>
    items.map(({ point, gap }) => minus(minus(x, point), timesBase(gap))),
  dt10Keys: (rs: Scalar, x: Point, elements: Uint8Array[]): Uint8Array[] =>
    elements.map((element) => tokenOf(element, timesTheirs(rs, minus(x, pointOf(element))))),
  dt10Unblind: (z: Point, items: { element: Uint8Array; gap: Scalar; y: Uint8Array }[]): Uint8Array[] =>
    items.map(({ element, gap, y }) => tokenOf(element, plus(checked(y), timesTheirs(gap, z)))),
}

export const dt10One = (pool: Pool): Protocol => ({
  predistributes: false,
  setup: () => Promise.resolve({ secret: [scalars.random()], params: [] }),
  async request(_, claims) {
    checkSize(claims.length)
    const elements = claims.map(({ element }) => element)
    const points = await spread(elements, (run) => compute(pool, 'dt10Hash', run))
    const x = await compute(pool, 'dt10Sum', [timesBase(scalars.random()), ...points])
    const items = points.map((point) => ({ point, gap: scalars.random() }))
    const ys = await spread(items, (run) => compute(pool, 'dt10Blind', x, run))
    return { state: items.map(({ gap }) => gap), request: [x, ...ys] }
  },
  async respond(secret, request) {
    checkSize(request.length - 1)
    checked(part(request, 0))
    const rs = part(secret, 0)
    return [timesBase(rs), ...(await spread(request.slice(1), (run) => compute(pool, 'raise', rs, run)))]
  },
  async serverTokens(secret, elements, request = []) {
    const x = checked(part(request, 0))
    return spread(elements, (run) => compute(pool, 'dt10Keys', part(secret, 0), x, run))
  },
  async clientTokens(_, claims, state, response) {
    const z = checked(part(exactly(claims.length + 1, response), 0))
    const items = claims.map(({ element }, at) => ({
      element,
      gap: part(state, at),
      y: part(response, at + 1),
    }))
    return spread(items, (run) => compute(pool, 'dt10Unblind', z, run))
  },
})
