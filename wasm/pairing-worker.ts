/** The engine's operations, as the pool's threads load them. */
import { initCurve } from './curve.ts'

await initCurve()

export { operations as default } from './engine.ts'
