/** Each language by its own name for itself. All but English are model-translated. */
export const LANGUAGES = { en: 'English', de: 'Deutsch', es: 'Español', ar: 'العربية' }

export type Language = keyof typeof LANGUAGES

export const RIGHT_TO_LEFT: Language[] = ['ar']

/** From an English message to its translation. */
export type Catalogue = Record<string, string>

export function isLanguage(value: unknown): value is Language {
  return typeof value === 'string' && Object.hasOwn(LANGUAGES, value)
}

export function languageOf(tag: string): Language | undefined {
  return tag.split('-', 1).find(isLanguage)
}

/** The first of the system's languages that Kith speaks. */
export function firstSpoken(tags: readonly string[]): Language {
  return tags.map(languageOf).find(Boolean) ?? 'en'
}
