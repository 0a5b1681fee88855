/** Named choices of the switches. The command line lists them, so this file loads no schema. */
import type { Settings } from './settings.ts'

export const PRESET_NAMES = ['standard', 'strict', 'simple'] as const
export type Preset = (typeof PRESET_NAMES)[number]

export const PRESETS: Record<Preset, Settings> = {
  standard: { hashes: 'shared', router: true, privateRetrieval: false, dummyKeys: true },
  strict: { hashes: 'each', router: true, privateRetrieval: true, dummyKeys: true },
  simple: { hashes: 'shared', router: false, privateRetrieval: false, dummyKeys: true },
}

export function presetOf(chosen: Settings): Preset | null {
  const switches = Object.keys(PRESETS.standard) as (keyof Settings)[]
  return PRESET_NAMES.find((name) => switches.every((each) => PRESETS[name][each] === chosen[each])) ?? null
}
