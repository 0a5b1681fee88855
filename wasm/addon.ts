/** Loads the addon that app/launcher/native.js builds from blst/. */
import { join } from 'node:path'
import type { CurveName } from './curve.ts'

/** blst/src/curve.rs says what the bytes are. `undefined` means that the input was refused. */
export type Addon = Record<
  'inG1' | 'inG2' | 'inGT' | 'readOnCurve' | 'readG1' | 'readG2' | 'weightedSum' | 'pair',
  (first: Uint8Array, second?: Uint8Array) => Uint8Array | undefined
>

/** This file runs from wasm/ as source, and from dist/ once bundled. A package keeps addons beside its archive. */
const PATH = join(
  import.meta.dirname.replace(/app\.asar(?=[\\/]dist$)/, 'app.asar.unpacked'),
  `../dist/native/blst-${process.platform}-${process.arch}.node`,
)

let loaded: Addon | undefined

/** `undefined` if it is switched off, not built yet, or built for another system. Each call tries again. */
export function loadAddon(): Addon | undefined {
  if (process.env.KITH_NATIVE === '0') return undefined
  if (loaded) return loaded
  const module = { exports: {} as Addon }
  try {
    process.dlopen(module, PATH)
  } catch {
    return undefined
  }
  return (loaded = module.exports)
}

/** The fastest curve that there is now. */
export function defaultCurve(): CurveName {
  return loadAddon() ? 'native' : 'wasm'
}
