/** Which spellings of a value a directory takes for the same. */
import { fold } from '../../../base/folding.ts'
import { nameKey } from '../../../base/text.ts'

/** Named in each edition's card. Tables and signatures hold what `foldedKey` gives, so a change to it needs a new number. */
export const FOLDING = 1

const LEAST_PHONE_DIGITS = 6
const PHONE = /^\(?\+?[ (]*\d[\d ()./\p{Pd}]*$/u
/** Decimals, dates and IP addresses, whose punctuation tells one from another. */
const NOT_PHONES = [
  /^[^.]*\.[^.]*$/,
  /^\d\d?([-./])\d\d?\1(\d\d|19\d\d|20\d\d)$/,
  /^(19|20)\d\d([-./])\d\d?\2\d\d?$/,
  /^\d{1,3}(\.\d{1,3}){3}$/,
]

/** Without case, accents or look-alikes, and a phone number as its digits alone, after any plus. */
export function foldedKey(value: string): string {
  const key = nameKey(fold(value))
  if (!PHONE.test(key) || NOT_PHONES.some((pattern) => pattern.test(key))) return key
  // The zero in "+44 (0)20" is not dialled.
  const bare = key.replace(/^(\(?\+\d{1,3}\)? ?)\(0\)/, '$1').replace(/[^+\d]/g, '')
  return bare.replace('+', '').length >= LEAST_PHONE_DIGITS ? bare : key
}

/**
 * The ways in which an edition has filed its values, the most forgiving first. Every edition has `nameKey`, which is
 * all that 0.1.0 knows, and all that we can use of an edition with a later folding than ours.
 */
export function keysOf({ folding }: { folding?: number | undefined }): [Key, ...Key[]] {
  return folding === FOLDING ? [foldedKey, nameKey] : [nameKey]
}

export type Key = (value: string) => string
