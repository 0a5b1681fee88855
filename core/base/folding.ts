/** Spellings that people take for the same, in search and in mentions. It also runs in the window. */

/** Accents and vowel points, which people leave out when they type. Other marks are part of the word. */
const OPTIONAL_MARKS =
  /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u0670|\u0640|\p{Default_Ignorable_Code_Point}/gu
const PLAIN: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', æ: 'ae', œ: 'oe', ς: 'σ' }
/** Arabic, Persian and Urdu keyboards give different letters for one shape. */
const ALIKE: Record<string, string> = { ك: 'ک', ي: 'ی', ى: 'ی', ة: 'ه', ہ: 'ه', ھ: 'ه', ە: 'ه', ٱ: 'ا' }
export const ASCII = /^[ -~\t\n\r]*$/

/** The inside of a character class, for the scripts that put no space between words. */
export const UNSPACED = `${['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan'].map((script) => `\\p{sc=${script}}`).join('')}ー`
/** A pattern, for the flag `v`, of a character that continues a word in a script with spaces. */
export const IN_WORD = `[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}]]`
/** A pattern for the flag `v`. Joiners and the middle dot belong inside words, and digits alone make no tag. */
export const HASHTAG = String.raw`(?<!${IN_WORD}|[&\/#])[#＃](?=[\p{N}_]*\p{L})[\p{L}\p{M}\p{N}_]+(?:[\u200c\u200d·・་][\p{L}\p{M}\p{N}_]+)*`

/** Without case or accents. Archives keep words in this form, so it must not change. */
export function foldCase(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase()
  const folded = text.normalize('NFKD').toUpperCase().toLowerCase().replace(OPTIONAL_MARKS, '')
  return folded.normalize('NFC').replace(/[øłđðþæœς]/g, (letter) => PLAIN[letter] ?? letter)
}

/** Unicode keeps the digits of each script in a run from 0 to 9, and some runs follow each other. */
export function asciiDigits(text: string): string {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    let value = 0
    while (/\p{Nd}/u.test(String.fromCodePoint((digit.codePointAt(0) ?? 0) - value - 1))) value++
    return String(value % 10)
  })
}

/** As `foldCase`, and with one form for look-alike letters, digits and apostrophes. */
export function fold(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase()
  const letters = foldCase(
    text
      .replace(/[’‘‛ʼʻʹ′´＇׳]/g, "'")
      .normalize('NFKD')
      .replace(/[كيىةہھەٱ]/g, (letter) => ALIKE[letter] ?? letter),
  )
  return asciiDigits(letters)
}
