/** The engine's operations on mcl-wasm, as the pool's threads load them. */
import { operationsOn } from './engine.ts'
import * as apsi from './ibe-apsi.ts'
import { initMcl, mclCurve } from './mcl.ts'

await initMcl()

export default { ...operationsOn(mclCurve), ...apsi }
