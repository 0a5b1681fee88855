/** A message's English text is also its id. Its translations are in `app/locales`. */
import { Children, type ReactNode } from 'react'
import { createIntl } from 'react-intl'
import type { Catalogue } from '../../locales/languages.ts'
import { sentenceTranslator } from '../../locales/sentences.ts'
import { language, locale } from './language.ts'

const catalogues = import.meta.glob<Catalogue>('../../locales/{window,node}/*.json', { import: 'default' })
/** English has no catalogues, so it waits for nothing. */
const load = async (part: string): Promise<Catalogue> =>
  (await catalogues[`../../locales/${part}/${language}.json`]?.()) ?? {}

const [messages, nodeMessages] = await Promise.all([load('window'), load('node')])

export const intl = createIntl({ locale, defaultLocale: locale, messages })

/** Translates what the node has said in English. Never give it text that a person wrote. */
export const fromNode = sentenceTranslator(language, nodeMessages)

export function t(message: string, values?: Record<string, string | number>): string {
  return intl.formatMessage({ id: message, defaultMessage: message }, values)
}

/** As `t`, for a message whose values are elements. */
export function rich(message: string, values: Record<string, ReactNode>): ReactNode {
  return Children.toArray(intl.formatMessage({ id: message, defaultMessage: message }, values))
}

/** What `<bdi>` does, for someone's name inside a plain string. */
export function isolate(text: string): string {
  return `\u2068${text.replace(/[\u202a-\u202e\u2066-\u2069]/g, '')}\u2069`
}

export function formatBytes(bytes: number): string {
  const [value, unit] =
    bytes < 1e6
      ? [bytes / 1e3, 'kilobyte']
      : bytes < 1e9
        ? [bytes / 1e6, 'megabyte']
        : [bytes / 1e9, 'gigabyte']
  const rounded = bytes > 0 ? Math.max(value, 0.1) : 0
  return intl.formatNumber(rounded, { style: 'unit', unit, maximumFractionDigits: 1 })
}

/** As in 1:05. */
export function formatDuration(ms: number): string {
  const seconds = Math.round(ms / 1000)
  return `${intl.formatNumber(Math.floor(seconds / 60))}:${intl.formatNumber(seconds % 60, { minimumIntegerDigits: 2 })}`
}

export { fold } from '../../../core/base/folding.ts'
