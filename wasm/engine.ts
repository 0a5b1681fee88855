/** Every operation on the pairing curve. They block, so a node runs them on its `Pool`. */
import type { Curve } from './curve.ts'
import { ibbeOn } from './ibbe.ts'
import type * as apsi from './ibe-apsi.ts'
import { kemOn, type Kem } from './kem.ts'

/** Those that run on either curve. */
export type Operations = Kem & { ibbeDecrypt: ReturnType<typeof ibbeOn> }
type All = Operations & typeof apsi

/** The operations, wherever they run. A node's engine is its `Pool`. */
export type Engine = {
  [Name in keyof All]: (...args: Parameters<All[Name]>) => Promise<ReturnType<All[Name]>>
}

/** Most urgent first. */
export function operationsOn(curve: Curve): Operations {
  const { encapsulate, issue, decapsulate } = kemOn(curve)
  return { encapsulate, issue, ibbeDecrypt: ibbeOn(curve), decapsulate }
}
