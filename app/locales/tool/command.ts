/** `npm run translate`. The guide's Translating section describes it. */
import { readFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { isLanguage, LANGUAGES, type Catalogue } from '../languages.ts'
import {
  faultOf,
  merged,
  messagesOf,
  PARTS,
  problemsOf,
  readCatalogue,
  writeCatalogue,
} from './catalogues.ts'

const TRANSLATED = Object.keys(LANGUAGES).filter((language) => language !== 'en')
const USAGE = `Use "missing LANGUAGE", "merge LANGUAGE [FILE...]" or "check [LANGUAGE]". The languages are ${TRANSLATED.join(', ')}.`
const MOST_SHOWN = 10

function printMissing(language: string): string[] {
  const lines = PARTS.flatMap((part) => {
    const catalogue = readCatalogue(part, language)
    return messagesOf(part)
      .filter(({ message }) => faultOf(part, message, catalogue[message]))
      .map((found): [string, string] => [found.message, `\n${JSON.stringify(found)}`])
  })
  console.log(`[${[...new Map(lines).values()].join(',')}\n]`)
  return []
}

function merge(language: string, files: string[]): string[] {
  const given: Catalogue = {}
  // npm runs a script in the checkout's root, wherever the command was typed.
  const typedIn = process.env.INIT_CWD ?? '.'
  for (const file of files) Object.assign(given, JSON.parse(readFileSync(resolve(typedIn, file), 'utf8')))
  const parts = PARTS.map((part) => ({ part, messages: messagesOf(part) }))
  for (const { part, messages } of parts) {
    writeCatalogue(part, language, merged(part, messages, readCatalogue(part, language), given))
  }
  return Object.entries(given).flatMap(([message, translation]) => {
    const home = parts.find(({ messages }) => messages.some((each) => each.message === message))
    const fault = home ? faultOf(home.part, message, translation) : 'is not a message'
    return fault ? `Left out: ${JSON.stringify(message)} ${fault}` : []
  })
}

function check(languages: string[]): string[] {
  return PARTS.flatMap((part) => {
    const messages = messagesOf(part)
    return languages.flatMap((language) => {
      const problems = problemsOf(part, messages, readCatalogue(part, language))
      const more = problems.splice(MOST_SHOWN).length
      const lines = more > 0 ? [...problems, `and ${more} more`] : problems
      return lines.map((line) => `app/locales/${part}/${language}.json: ${line}`)
    })
  })
}

function problemsFrom([mode, language, ...files]: string[]): string[] {
  if (mode === 'check' && language === undefined) return check(TRANSLATED)
  if (!isLanguage(language) || language === 'en') throw new Error(USAGE)
  if (mode === 'check') return check([language])
  if (mode === 'missing') return printMissing(language)
  if (mode === 'merge') return merge(language, files)
  throw new Error(USAGE)
}

export function translate(args: string[]): void {
  for (const problem of problemsFrom(args)) {
    console.error(problem)
    process.exitCode = 1
  }
}
