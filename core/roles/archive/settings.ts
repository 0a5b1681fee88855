import { z } from 'zod'

/** The paper's switches. */
export const settings = z.object({
  /** `shared` allows bit-sliced storage. `each` gives every document hashes of its own, which hides likeness. */
  hashes: z.enum(['shared', 'each']),
  router: z.boolean(),
  privateRetrieval: z.boolean(),
  /** With private retrieval, hides from the owner how many documents matched. */
  dummyKeys: z.boolean(),
})
export type Settings = z.infer<typeof settings>

export const PRESET_NAMES = ['standard', 'strict', 'simple'] as const
export type Preset = (typeof PRESET_NAMES)[number]

export const PRESETS: Record<Preset, Settings> = {
  standard: { hashes: 'shared', router: true, privateRetrieval: false, dummyKeys: true },
  strict: { hashes: 'each', router: true, privateRetrieval: true, dummyKeys: true },
  simple: { hashes: 'shared', router: false, privateRetrieval: false, dummyKeys: true },
}

export function presetOf(chosen: Settings): Preset | null {
  const switches = Object.keys(settings.shape) as (keyof Settings)[]
  return PRESET_NAMES.find((name) => switches.every((each) => PRESETS[name][each] === chosen[each])) ?? null
}
