/** The engine's operations on blst, as the pool's threads load them. */
import { blstCurve } from './blst.ts'
import { operationsOn } from './engine.ts'

export default operationsOn(blstCurve())
