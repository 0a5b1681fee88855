import { firstSpoken, isLanguage, languageOf, type Language } from '../../locales/languages.ts'

export type LanguageChoice = Language | 'system'

// It is kept outside the encrypted store, because the welcome and unlock screens need it.
const saved = localStorage.getItem('language')
export const languageChoice: LanguageChoice = isLanguage(saved) ? saved : 'system'
export const language = languageChoice === 'system' ? firstSpoken(navigator.languages) : languageChoice

/** Dates and numbers follow the system's region, if the system has one for this language. */
export const locale =
  navigator.languages.find(
    (tag) => /^[a-z]{2}(-[A-Z]{2}|-\d{3})?$/.test(tag) && languageOf(tag) === language,
  ) ?? language

/** Many words are looked up once, as their module loads, so the page starts again. */
export function chooseLanguage(choice: LanguageChoice): void {
  if (choice === languageChoice) return
  localStorage.setItem('language', choice)
  location.reload()
}
