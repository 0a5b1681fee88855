/** The messages in the code, and how a language's catalogues compare with them. */
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { IntlMessageFormat } from 'intl-messageformat'
import type { Catalogue } from '../languages.ts'
import { PLACEHOLDER } from '../sentences.ts'
import { nodeMessages } from './node-messages.ts'
import { markedMessages, ROOT, sourcesAt, type Message } from './sources.ts'

/** Each part has catalogues of its own, so that a process loads only the words that it shows. */
export const PARTS = ['window', 'node', 'desktop'] as const
export type Part = (typeof PARTS)[number]

type Element = ReturnType<IntlMessageFormat['getAst']>[number]

export function messagesOf(part: Part): Message[] {
  const found =
    part === 'node'
      ? sourcesAt('{core,app/host,app/main}/**/*.ts').flatMap(nodeMessages)
      : sourcesAt(part === 'window' ? 'app/ui/**/*.{ts,tsx}' : 'app/main/**/*.ts').flatMap(markedMessages)
  return [...Map.groupBy(found, ({ message }) => message).values()].flatMap(([first]) => first ?? [])
}

const pathOf = (part: Part, language: string): string => join(ROOT, 'app/locales', part, `${language}.json`)

export function readCatalogue(part: Part, language: string): Catalogue {
  return JSON.parse(readFileSync(pathOf(part, language), 'utf8')) as Catalogue
}

export function writeCatalogue(part: Part, language: string, catalogue: Catalogue): void {
  writeFileSync(pathOf(part, language), `${JSON.stringify(catalogue, null, 2)}\n`)
}

function namesIn(elements: Element[]): string[] {
  return elements.flatMap((element) => {
    if ('options' in element) {
      return [element.value, ...Object.values(element.options).flatMap(({ value }) => namesIn(value))]
    }
    if ('children' in element) return [`<${element.value}>`, ...namesIn(element.children)]
    const isText = Number(element.type) === 0
    return 'value' in element && !isText ? [element.value] : []
  })
}

const listed = (names: string[]): string => [...new Set(names)].sort().join(', ') || 'none'

/** Says what is wrong with a translation, if anything is. */
export function faultOf(part: Part, message: string, translation: unknown): string | undefined {
  if (typeof translation !== 'string' || translation.trim() === '') return 'is empty'
  const placeholders = (text: string): string =>
    listed(namesIn(new IntlMessageFormat(text, 'en', undefined, { ignoreTag: part === 'node' }).getAst()))
  try {
    const wanted =
      part === 'node' ? listed(message.split(PLACEHOLDER).filter((_, at) => at % 2)) : placeholders(message)
    const found = placeholders(translation)
    return found === wanted ? undefined : `has other placeholders (${found}) than its source (${wanted})`
  } catch (error) {
    return `is not valid ICU (${(error as Error).message})`
  }
}

/** One line for each message that a catalogue lacks, and for each entry that is stale or faulty. */
export function problemsOf(part: Part, messages: Message[], catalogue: Catalogue): string[] {
  const wanted = new Set(messages.map(({ message }) => message))
  return [...new Set([...Object.keys(catalogue), ...wanted])].flatMap((message) => {
    const line = (problem: string): string => `${JSON.stringify(message)} ${problem}`
    if (!wanted.has(message)) return line('is stale')
    if (!Object.hasOwn(catalogue, message)) return line('lacks a translation')
    const fault = faultOf(part, message, catalogue[message])
    return fault ? line(fault) : []
  })
}

/** The catalogue with the sound ones of `given` added, sorted, and without what is stale. */
export function merged(part: Part, messages: Message[], catalogue: Catalogue, given: Catalogue): Catalogue {
  const entries = messages
    .map(({ message }) => message)
    .sort()
    .flatMap((message): [string, string][] => {
      const sound = [given[message], catalogue[message]].find((each) => !faultOf(part, message, each))
      return sound ? [[message, sound]] : []
    })
  return Object.fromEntries(entries)
}
