import type { Preset } from '../../../core/roles/archive/presets.ts'
import type { Settings } from '../../../core/roles/archive/settings.ts'
import { t } from '../lib/i18n.ts'

export const PRESET_WORDS: Record<Preset, { name: string; learns: string }> = {
  standard: {
    name: t('Standard'),
    learns: t(
      'It is kept on two other computers. One learns who searches. The other learns which sealed documents match, and which are alike. You learn nothing, and can be offline.',
    ),
  },
  strict: {
    name: t('Strict'),
    learns: t(
      'As Standard, but likeness is hidden, and each document has its own key. You must be online to give keys out, and learn who asks for roughly how many.',
    ),
  },
  simple: {
    name: t('Simple'),
    learns: t(
      'It is kept on one other computer, which learns both who searches and which sealed documents match. You can be offline.',
    ),
  },
}

/** What a preset sets, so that the single switches can show it. */
export function switchesOf(preset: Preset): Settings {
  const strict = preset === 'strict'
  return {
    hashes: strict ? 'each' : 'shared',
    router: preset !== 'simple',
    privateRetrieval: strict,
    dummyKeys: true,
  }
}
