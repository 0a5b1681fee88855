/**
 * The node speaks English, to scripts and people alike. This recognises the messages that a sentence of its was
 * made from, and puts their translations together around the same values.
 */
import { IntlMessageFormat } from 'intl-messageformat'
import { RIGHT_TO_LEFT, type Catalogue, type Language } from './languages.ts'

/** `{1}` is a number or another message, and `{name1}` is somebody's own text. */
export const PLACEHOLDER = /\{((?:name)?\d+)\}/

/** A value takes quoted text whole, so that nothing in it is mistaken for the node's words. */
const QUOTED = String.raw`"(?:\\.|[^"\\])*"`
const VALUE = `((?:${QUOTED}|[^"])*?)`
/** The node joins messages at the end of a sentence, at a colon, and beside a quoted name. */
const QUOTED_OR_JOINT = new RegExp(`${QUOTED}|((?<=[.?"]) |: | (?="))`, 'g')
const COUNT = /^(0|[1-9]\d{0,14}|[1-9]\d{0,2}(,\d{3})+)$/

/** A peer can choose the words of a refusal, so the work that one text may cause is bounded. */
const LONGEST = 1000
const MOST_PIECES = 200

/** A shorter message, such as "The {1}", fits almost any text, so it counts only around a known phrase. */
const FEWEST_LETTERS = 8

interface Pattern {
  words: string[]
  names: string[]
  translation: string
}

interface Reading {
  text: string
  /** How many characters were recognised. The reading that explains the most is the right one. */
  known: number
}

function patternOf([message, translation]: [string, string]): Pattern {
  const pieces = message.split(PLACEHOLDER)
  return {
    words: pieces.filter((_, at) => at % 2 === 0),
    names: pieces.filter((_, at) => at % 2 === 1),
    translation,
  }
}

function valuesIn(text: string, { words }: Pattern): string[] | undefined {
  if (!text.startsWith(words[0] ?? '') || !text.endsWith(words.at(-1) ?? '')) return undefined
  if (!words.every((word) => text.includes(word))) return undefined
  const literals = words.map((word) => word.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'))
  return new RegExp(`^${literals.join(VALUE)}$`).exec(text)?.slice(1)
}

/** Returns a function that translates what it recognises, and leaves the rest as it is. */
export function sentenceTranslator(language: Language, catalogue: Catalogue): (text: string) => string {
  const patterns = Object.entries(catalogue).map(patternOf)
  const isRightToLeft = RIGHT_TO_LEFT.includes(language)

  /** Amid right-to-left words, a path or a Latin name would be reordered unless it is isolated. */
  const verbatim = (value: string): string =>
    isRightToLeft && value ? `\u2068${value.replace(/[\u202a-\u202e\u2066-\u2069]/g, '')}\u2069` : value

  function fill(pattern: Pattern, values: string[], seen: Map<string, Reading>): Reading {
    let known = pattern.words.join('').length
    const isVague = known < FEWEST_LETTERS
    const entries = pattern.names.map((name, at): [string, string | number] => {
      const value = values[at] ?? ''
      if (name.startsWith('name')) return [name, verbatim(value)]
      if (COUNT.test(value)) return [name, Number(value.replaceAll(',', ''))]
      const inner = read(value, seen)
      known += isVague && (inner.known === 0 || value.endsWith('.')) ? -Infinity : inner.known
      return [name, inner.known > 0 ? inner.text : verbatim(value)]
    })
    const format = new IntlMessageFormat(pattern.translation, language, undefined, { ignoreTag: true })
    return { text: String(format.format(Object.fromEntries(entries))), known }
  }

  function* readings(text: string, seen: Map<string, Reading>): Generator<Reading> {
    for (const pattern of patterns) {
      const values = valuesIn(text, pattern)
      if (values) yield fill(pattern, values, seen)
    }
    for (const { 1: joint, index } of text.matchAll(QUOTED_OR_JOINT)) {
      if (!joint) continue
      const [first, rest] = [read(text.slice(0, index), seen), read(text.slice(index + joint.length), seen)]
      yield { text: `${first.text}${joint}${rest.text}`, known: first.known + rest.known }
    }
  }

  function read(text: string, seen: Map<string, Reading>): Reading {
    let best = seen.get(text) ?? { text, known: 0 }
    if (seen.has(text) || seen.size >= MOST_PIECES) return best
    seen.set(text, best)
    for (const reading of readings(text, seen)) if (reading.known > best.known) best = reading
    seen.set(text, best)
    return best
  }

  return (text) => (text.length > LONGEST ? text : read(text, new Map()).text)
}
