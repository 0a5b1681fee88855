/** The language of menus, dialogs and notifications. The page chooses it, and it is noted for the next start. */
import { app } from 'electron'
import { IntlMessageFormat } from 'intl-messageformat'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { firstSpoken, isLanguage, type Catalogue, type Language } from '../locales/languages.ts'
import { sentenceTranslator } from '../locales/sentences.ts'

let language: Language = 'en'
let catalogue: Catalogue = {}
let translateSentence = (text: string): string => text
const builders: (() => void)[] = []

const notePath = (): string => join(app.getPath('userData'), 'language')

export function t(message: string, values?: Record<string, string | number>): string {
  return String(new IntlMessageFormat(catalogue[message] ?? message, language).format(values))
}

/** Translates what the node has said in English. */
export const fromNode = (text: string): string => translateSentence(text)

/** Builds something that has words in it, now and whenever the language changes. */
export function inEachLanguage(build: () => void): void {
  builders.push(build)
  build()
}

async function load(next: Language): Promise<void> {
  const [own, node] = (
    next === 'en'
      ? []
      : await Promise.all([import(`../locales/desktop/${next}.json`), import(`../locales/node/${next}.json`)])
  ) as { default: Catalogue }[]
  language = next
  catalogue = own?.default ?? {}
  translateSentence = sentenceTranslator(next, node?.default ?? {})
  for (const build of builders) build()
}

export async function restoreLanguage(): Promise<void> {
  const noted = await readFile(notePath(), 'utf8').catch(() => undefined)
  await load(isLanguage(noted) ? noted : firstSpoken([app.getLocale()]))
}

export async function setLanguage(next: unknown): Promise<void> {
  if (!isLanguage(next) || next === language) return
  await load(next)
  // Without the note, the next start only has the wrong menus until its page has loaded.
  await writeFile(notePath(), next).catch(() => undefined)
}
