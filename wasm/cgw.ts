/**
 * Chen, Gong and Wee, "Improved inner-product encryption with adaptive security and full
 * attribute-hiding" (Asiacrypt 2018), first scheme, under SXDH. `[v]1` is v times the generator of G1.
 * These equations have not been checked against the paper's text: see docs/predicate-encryption.md.
 *
 *   Setup   random A (1x2), kappa (2), B (3), and U, W_1..W_n (2x3)
 *   Encap   c = s A;  C_0 = [c]1;  C_i = [c (x_i U + W_i)]1;  Z = [c . kappa]T
 *   KeyGen  t = r B;  K_0 = [kappa + (sum y_i W_i) t]2;  K_1 = [t]2
 *   Decap   Z = e(C_0, K_0) / e(sum y_i C_i, K_1)
 *
 *   ciphertext  C_0, C_1..C_n   3n + 2 points of G1   1,536 bytes at n = 10
 *   key         K_0, K_1        5 points of G2        480 bytes
 */
import type { Curve } from './curve.ts'
import { at, dot, Fr, randomScalar, scale, times } from './scalars.ts'
import type { Master, Scheme } from './scheme.ts'

const HEIGHT = 2
/** Any width decrypts, but hiding the policy depends on this one. */
const WIDTH = 3

/** A list of rows. */
type Matrix = bigint[][]

const column = <T>(matrix: T[][], j: number): T[] => matrix.map((row) => at(row, j))

function setup(length: number, draw: () => bigint): Master {
  const drawMatrix = (): Matrix => times(HEIGHT, () => times(WIDTH, draw))
  const A = times(HEIGHT, draw)
  const kappa = times(HEIGHT, draw)
  const B = times(WIDTH, draw)
  const U = drawMatrix()
  const W = times(length, drawMatrix)

  // U and W are only ever used through these products.
  const timesA = (matrix: Matrix): bigint[] => times(WIDTH, (j) => dot(A, column(matrix, j)))
  const AU = timesA(U)
  const AW = W.map(timesA)
  const WB = W.map((Wi) => Wi.map((row) => dot(row, B)))

  return {
    encapsulate(x) {
      const s = randomScalar()
      const c = scale(A, s)
      const C = AW.flatMap((AWi, i) => scale(AU, at(x, i)).map((term, j) => Fr.add(term, at(AWi, j))))
      return { ciphertext: [...c, ...scale(C, s)], z: dot(c, kappa) }
    },
    issue(y) {
      const r = randomScalar()
      const K0 = kappa.map((k, row) => Fr.add(k, Fr.mul(r, dot(y, column(WB, row)))))
      return [...K0, ...scale(B, r)]
    },
  }
}

function combine<G1>(curve: Curve<G1>, ciphertext: G1[], y: bigint[]): G1[] {
  const C = y.map((_, i) => ciphertext.slice(HEIGHT + i * WIDTH, HEIGHT + (i + 1) * WIDTH))
  // Negative weights turn the division of Decap into a product.
  const weights = y.map((entry) => Fr.neg(entry))
  return [...ciphertext.slice(0, HEIGHT), ...times(WIDTH, (j) => curve.weightedSum(column(C, j), weights))]
}

export const cgw: Scheme = { setup, combine }
