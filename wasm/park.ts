/**
 * Park, "Inner-product encryption under standard assumptions" (2011), the scheme of the PE-MAP paper.
 * `[v]1` is v times the generator of G1.
 *
 *   Setup   random Omega, alpha, d1, d2, th1, th2; for each i random w1, f1, f2, t1, h1, h2, and
 *           w2 = (Omega + d2 w1) / d1              t2 = (Omega + th2 t1) / th1
 *   Encap   random s1..s4;  CA = [s2]1;  CB = [Omega s1]1;  Z = [alpha s2]T;  for each i
 *           C1 = [w1 s1 + f1 s2 + d1 x_i s3]1      C3 = [t1 s1 + h1 s2 + th1 x_i s4]1
 *           C2 = [w2 s1 + f2 s2 + d2 x_i s3]1      C4 = [t2 s1 + h2 s2 + th2 x_i s4]1
 *   KeyGen  random l1, l2; for each i random r, phi, and
 *           k1 = l1 y_i w2 - d2 r                  k3 = l2 y_i t2 - th2 phi
 *           k2 = d1 r - l1 y_i w1                  k4 = th1 phi - l2 y_i t1
 *           kA = alpha - sum (f1 k1 + f2 k2 + h1 k3 + h2 k4);  kB = -sum (r + phi);  each as [k]2
 *   Decap   Z = the product of the 4n + 2 matching pairings
 *
 *   ciphertext  CA, CB, every C1 C2, every C3 C4   4n + 2 points of G1   2,016 bytes at n = 10
 *   key         kA, kB, every k1 k2, every k3 k4   4n + 2 points of G2   4,032 bytes at n = 10
 *
 * The right column is the left one under other names, so the code has one `Half` and uses it twice.
 */
import { at, dot, Fr, randomScalar, sum, times } from './scalars.ts'
import type { Master, Scheme } from './scheme.ts'

interface Half {
  d1: bigint
  d2: bigint
  entries: { w1: bigint; w2: bigint; f1: bigint; f2: bigint }[]
}

function drawHalf(length: number, omega: bigint, draw: () => bigint): Half {
  const d1 = draw()
  const d2 = draw()
  const inverse = Fr.inv(d1)
  const entries = times(length, () => {
    const w1 = draw()
    return { w1, w2: Fr.mul(Fr.add(omega, Fr.mul(d2, w1)), inverse), f1: draw(), f2: draw() }
  })
  return { d1, d2, entries }
}

function encapsulateHalf({ d1, d2, entries }: Half, x: bigint[], s1: bigint, s2: bigint): bigint[] {
  const s3 = randomScalar()
  return entries.flatMap(({ w1, w2, f1, f2 }, i) => {
    const s = [s1, s2, Fr.mul(at(x, i), s3)]
    return [dot([w1, f1, d1], s), dot([w2, f2, d2], s)]
  })
}

/** Each entry's k1 and k2, and what it takes from kA and kB. */
function issueHalf({ d1, d2, entries }: Half, y: bigint[]): { k: bigint[]; fk: bigint; r: bigint }[] {
  const l1 = randomScalar()
  return entries.map(({ w1, w2, f1, f2 }, i) => {
    const r = randomScalar()
    const ly = Fr.mul(l1, at(y, i))
    const k = [Fr.sub(Fr.mul(ly, w2), Fr.mul(d2, r)), Fr.sub(Fr.mul(d1, r), Fr.mul(ly, w1))]
    return { k, fk: dot([f1, f2], k), r }
  })
}

function setup(length: number, draw: () => bigint): Master {
  const omega = draw()
  const alpha = draw()
  const halves = times(2, () => drawHalf(length, omega, draw))
  return {
    encapsulate(x) {
      const s1 = randomScalar()
      const s2 = randomScalar()
      const C = halves.flatMap((half) => encapsulateHalf(half, x, s1, s2))
      return { ciphertext: [s2, Fr.mul(omega, s1), ...C], z: Fr.mul(alpha, s2) }
    },
    issue(y) {
      const parts = halves.flatMap((half) => issueHalf(half, y))
      const kA = Fr.sub(alpha, sum(parts.map(({ fk }) => fk)))
      const kB = Fr.neg(sum(parts.map(({ r }) => r)))
      return [kA, kB, ...parts.flatMap(({ k }) => k)]
    },
  }
}

export const park: Scheme = { setup, combine: (_curve, ciphertext) => ciphertext }
