/** A message's English text is also its id. A translation is `locales/LANGUAGE.json`, from English to that language. */
import { Children, type ReactNode } from 'react'
import { createIntl } from 'react-intl'

const catalogues = import.meta.glob<Record<string, string>>('../locales/*.json', { import: 'default' })
const catalogueOf = (tag: string): (typeof catalogues)[string] | undefined =>
  catalogues[`../locales/${tag}.json`] ?? catalogues[`../locales/${tag.split('-')[0]}.json`]

export const locale =
  navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag) || catalogueOf(tag)) ?? 'en'

export const intl = createIntl({
  locale,
  defaultLocale: locale,
  messages: (await catalogueOf(locale)?.()) ?? {},
})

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
