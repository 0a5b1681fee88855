/** What mcl-wasm compiles but does not wrap. None of it is in the public types, so its version is pinned. */
import mcl, { type Fr, type G1, type G2, type GT } from 'mcl-wasm'

/** A place in WebAssembly memory. */
type Address = number
type Binary = (out: Address, x: Address, y: Address) => void

interface Internals {
  stackSave(): Address
  stackRestore(top: Address): void
  sallocCopy(words: Uint32Array): Address
  sallocArray(values: Uint32Array[]): Address
  copyFromHeap32(words: Uint32Array, from: Address): void
  callOp2(operation: Binary, out: Uint32Array, x: Uint32Array, y: Uint32Array): void
  _mclBnG1_mulCT: Binary
  _mclBnG2_mulCT: Binary
  _mclBn_millerLoopVec(out: Address, g1: Address, g2: Address, count: number): void
}

const internals = (): Internals => (mcl as unknown as { mod: Internals }).mod

/** A wrapper's value lives on the JavaScript heap, in the layout that the compiled functions expect. */
const words = (value: Fr | G1 | G2 | GT): Uint32Array => (value as unknown as { a_: Uint32Array }).a_

/** Despite its name, mcl's `mulCT` is not constant-time: a short scalar takes less time. */
export function secretTimes<Point extends G1 | G2>(point: Point, secret: Fr): Point {
  const wasm = internals()
  const [product, multiply] =
    point instanceof mcl.G1 ? [new mcl.G1(), wasm._mclBnG1_mulCT] : [new mcl.G2(), wasm._mclBnG2_mulCT]
  wasm.callOp2(multiply, words(product), words(point), words(secret))
  return product as Point
}

/** The product of the pairs' Miller loops, which share their squarings. */
export function millerLoops(left: G1[], right: G2[]): GT {
  if (left.length !== right.length) throw new RangeError('A pairing takes one point of each group.')
  const [wasm, product] = [internals(), new mcl.GT()]
  const top = wasm.stackSave()
  try {
    const out = wasm.sallocCopy(words(product))
    const [g1, g2] = [wasm.sallocArray(left.map(words)), wasm.sallocArray(right.map(words))]
    wasm._mclBn_millerLoopVec(out, g1, g2, left.length)
    wasm.copyFromHeap32(words(product), out)
  } finally {
    wasm.stackRestore(top)
  }
  return product
}
