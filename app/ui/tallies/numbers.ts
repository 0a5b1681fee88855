import { t } from '../lib/i18n.ts'

/** The node would refuse it too, but in words meant for programmers. */
export function wholeNumber(text: string, label: string, least: number, most: number): number {
  const value = Number(text)
  if (Number.isInteger(value) && value >= least && value <= most) return value
  throw new Error(t('“{label}” takes a whole number from {least} to {most, number}.', { label, least, most }))
}

export const MOST_PEOPLE = 32_768
export const MOST_HOURS = 24 * 90

export const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || [])
