/** Every operation on the pairing curve. Importing more than types from here loads mcl-wasm. */
import { initCurve } from './curve.ts'
import { ibbeDecrypt } from './ibbe.ts'
import { apsiClientTokens, apsiPublic, apsiServerTokens, apsiSign } from './ibe-apsi.ts'
import { decapsulate, encapsulate, issue } from './kem.ts'

/** Most urgent first. They block, and need `initCurve`. */
export const operations = {
  encapsulate,
  issue,
  ibbeDecrypt,
  decapsulate,
  apsiPublic,
  apsiSign,
  apsiClientTokens,
  apsiServerTokens,
}
type Operations = typeof operations

/** The operations, wherever they run. A node's engine is its `Pool`. */
export type Engine = {
  [Name in keyof Operations]: (...args: Parameters<Operations[Name]>) => Promise<ReturnType<Operations[Name]>>
}

/** Runs on the calling thread, and blocks it. For benchmarks and tests, never for a node. */
export const localEngine = Object.fromEntries(
  Object.entries<(...args: never[]) => unknown>(operations).map(([name, operation]) => [
    name,
    (...args: never[]) => initCurve().then(() => operation(...args)),
  ]),
) as Engine
