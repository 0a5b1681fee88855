/** The curve on the calling thread, which it blocks. For benchmarks and tests, never for a node. */
import { defaultCurve } from './addon.ts'
import { blstCurve } from './blst.ts'
import type { Curve, CurveName } from './curve.ts'
import { initMcl, mclCurve } from './mcl.ts'

export async function localCurve(name: CurveName = defaultCurve()): Promise<Curve> {
  if (name === 'native') return blstCurve()
  await initMcl()
  return mclCurve
}
