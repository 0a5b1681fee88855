/**
 * One sigma protocol, made non-interactive by hashing its whole statement. It shows that its maker knows the
 * logarithm of each of `heads`, and that `ciphertext` holds one of `messages` under randomness that they know.
 * The second part is a disjunction of Chaum-Pedersen proofs, after Cramer, Damgård and Schoenmakers.
 */
import type { Point, Scalar } from '../../../wasm/ristretto.ts'
import { minus, SCALAR_BYTES, scalars, times, timesBase } from '../../../wasm/ristretto.ts'
import { concat, equal } from '../../base/bytes.ts'
import { labelled } from '../../base/crypto.ts'
import { nth, split, type Ciphertext } from './elgamal.ts'

interface Membership {
  key: Point
  ciphertext: Ciphertext
  messages: Point[]
}

export interface Statement {
  /** What the proof is bound to, so that it cannot be used anywhere else. */
  context: Uint8Array[]
  heads: Point[]
  among?: Membership
}

export interface Witness {
  logarithms: Scalar[]
  among?: { index: number; r: Scalar }
}

const ZERO = new Uint8Array(SCALAR_BYTES)
const sum = (list: Scalar[]): Scalar => list.reduce(scalars.add, ZERO)
/** libsodium ignores a scalar's top bit when it multiplies and not when it adds, which a forger could use. */
const isCanonical = (scalar: Scalar): boolean => equal(scalars.fromUniform(concat(scalar, ZERO)), scalar)

function challenge({ context, heads, among }: Statement, commitments: Point[]): Scalar {
  const membership = among ? [among.key, ...among.ciphertext, ...among.messages] : []
  const lists = [heads, membership, commitments].map((points) => concat(...points))
  return scalars.fromHash(labelled('tally-proof', [...lists, ...context]))
}

function branches({ key, ciphertext, messages }: Membership, cs: Scalar[], zs: Scalar[]): Point[] {
  return messages.flatMap((message, n) => {
    const [c, z] = [nth(cs, n), nth(zs, n)]
    return [
      minus(timesBase(z), times(c, nth(ciphertext, 0))),
      minus(times(z, key), times(c, minus(nth(ciphertext, 1), message))),
    ]
  })
}

/** The proof is the challenge, or its share for each message; a response for each message; and one for each head. */
export function prove(statement: Statement, { logarithms, among }: Witness): Uint8Array {
  const random = (): Scalar[] => (statement.among?.messages ?? []).map(scalars.random)
  const [cs, zs, nonces] = [random(), random(), logarithms.map(scalars.random)]
  // The true branch is simulated like the others and then corrected, so the work is the same for every value.
  const simulated = statement.among ? branches(statement.among, cs, zs) : []
  const c = challenge(statement, [...simulated, ...nonces.map(timesBase)])
  if (among) {
    const correction = scalars.subtract(c, sum(cs))
    cs[among.index] = scalars.add(nth(cs, among.index), correction)
    zs[among.index] = scalars.add(nth(zs, among.index), scalars.multiply(correction, among.r))
  }
  const responses = nonces.map((nonce, n) => scalars.add(nonce, scalars.multiply(c, nth(logarithms, n))))
  return concat(...(among ? cs : [c]), ...zs, ...responses)
}

/** The caller has checked that the statement's points are elements. */
export function holds(statement: Statement, proof: Uint8Array): boolean {
  const { heads, among } = statement
  const size = among?.messages.length ?? 0
  if (proof.length !== SCALAR_BYTES * (Math.max(size, 1) + size + heads.length)) return false
  const responses = split(proof)
  if (!responses.every(isCanonical)) return false
  const [cs, zs] = [responses.splice(0, Math.max(size, 1)), responses.splice(0, size)]
  const c = sum(cs)
  try {
    const known = heads.map((head, n) => minus(timesBase(nth(responses, n)), times(c, head)))
    return equal(c, challenge(statement, [...(among ? branches(among, cs, zs) : []), ...known]))
  } catch {
    // libsodium refuses a product that is the identity, which no honest proof leads to.
    return false
  }
}
