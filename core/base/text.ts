import { KithError } from './errors.ts'
import { LIMITS } from './limits.ts'

/** The form in which names are compared: case, spacing and Unicode spelling do not count. */
export function nameKey(name: string): string {
  return name.normalize('NFKC').trim().replace(/\s+/g, ' ').toUpperCase().toLowerCase()
}

/** Whether any character shows. Marks need a letter to stand on, and the blank Braille cell passes for a symbol. */
const hasInk = (text: string): boolean =>
  /[^\p{Z}\p{Cc}\p{Cf}\p{M}\p{Default_Ignorable_Code_Point}\u2800]/u.test(text)

/** `what` reads as the start of a sentence: "A circle's name". */
export function checkName(name: string, what: string): string {
  const tidy = name.toWellFormed().trim().replace(/\s+/g, ' ')
  if (tidy === '') throw new KithError('bad-name', `${what} cannot be empty. Type one and try again.`)
  if (!hasInk(tidy))
    throw new KithError('bad-name', `${what} has nothing that can be seen. Type a letter or a sign.`)
  return checkLength(tidy, LIMITS.name, what)
}

export function checkLength(text: string, max: number, what: string): string {
  if (text.length <= max) return text
  const [has, most] = [text.length, max].map((n) => n.toLocaleString('en'))
  throw new KithError('too-large', `${what} has ${has} characters, and the limit is ${most}. Shorten it.`)
}

/** Someone's text inside a one-line message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 70 ? `${text.slice(0, 69).toWellFormed()}…` : text)
}

/** Something that a person wrote. It is kept exactly as it is. */
export function checkText(text: string, max: number, what: string, { mayBeEmpty = false } = {}): string {
  if (text.trim() === '' && !mayBeEmpty)
    throw new KithError('empty', `${what} is empty. Write something first.`)
  return checkLength(text, max, what)
}

/** Refuses a file of more than `most` bytes. */
export function checkSize(name: string, bytes: number, most: number): void {
  if (bytes <= most) return
  const [has, limit] = [bytes, most].map((each) => `${Math.ceil(each / 2 ** 20).toLocaleString('en')} MB`)
  throw new KithError(
    'too-large',
    `${quoted(name)} is ${has}, and the limit is ${limit}. Choose a smaller file.`,
  )
}
