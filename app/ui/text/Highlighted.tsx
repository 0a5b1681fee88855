import { createContext, use, type ReactNode } from 'react'
import { fold } from '../lib/i18n.ts'

const WORD = /([\p{L}\p{N}\p{M}]+)/u
/** A run of these has no spaces to say where a word starts. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u

/** What is being searched for, as it was typed. */
export const Sought = createContext('')

/** Marks the words of `text` that start with a word of the search. */
export function Highlighted({ text }: { text: string }): ReactNode {
  const sought = use(Sought)
    .split(WORD)
    .filter((word, at) => at % 2 === 1 && word !== 'AND' && word !== 'OR')
  if (sought.length === 0) return text
  const unspaced = sought.filter((word) => UNSPACED.test(word))
  const starts = sought.map(fold)
  const parts = text.split(unspaced.length > 0 ? new RegExp(`(${unspaced.join('|')})`, 'u') : /(?!)/)
  return parts
    .flatMap((part) => part.split(WORD))
    .map((part, at) =>
      starts.some((start) => fold(part).startsWith(start)) ? <mark key={at}>{part}</mark> : part,
    )
}
