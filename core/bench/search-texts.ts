/** Texts and queries for `bench search`. */
import { wordsOf } from '../store/words.ts'
import { Random } from '../sim/random.ts'

const SYLLABLES = [...'bdfgkmnprtvz'].flatMap((consonant) => [...'aou'].map((vowel) => consonant + vowel))
/** With these, 50,000 texts have about as many words, and as many different ones, as that many short comments. */
const [LEAST_WORDS, MOST_WORDS, ZIPF_EXPONENT, ZIPF_SHIFT, VOCABULARY] = [3, 24, 1.35, 9, 40_000]
/** People do not search for the commonest words, such as "the". The benchmark times one of those apart. */
const STOP_WORDS = 100

function spell(rank: number): string {
  const last = SYLLABLES[rank % SYLLABLES.length] as string
  return rank < SYLLABLES.length ? last : spell(Math.floor(rank / SYLLABLES.length)) + last
}

export function inventTexts(count: number): string[] {
  const random = new Random('texts')
  const [top, bottom] = [ZIPF_SHIFT, VOCABULARY].map((rank) => rank ** (1 - ZIPF_EXPONENT)) as [
    number,
    number,
  ]
  const word = (): string =>
    spell(Math.floor((top - random.next() * (top - bottom)) ** (1 / (1 - ZIPF_EXPONENT))) - ZIPF_SHIFT + 1)
  return Array.from({ length: count }, () =>
    Array.from({ length: LEAST_WORDS + random.below(MOST_WORDS - LEAST_WORDS + 1) }, word).join(' '),
  )
}

/** One word, AND, OR and both, in turn. Words are drawn from the texts, so a frequent one is drawn more often. */
export function inventQueries(texts: string[], count: number): { queries: string[]; commonest: string } {
  const random = new Random('queries')
  const worded = texts.map((text) => wordsOf(text).filter((word) => /^[a-z]+$/.test(word)))
  const ranked = [...Map.groupBy(worded.flat(), (word) => word)].sort((a, b) => b[1].length - a[1].length)
  const stop = new Set(ranked.slice(0, STOP_WORDS).map(([word]) => word))
  const usable = worded
    .map((words) => words.filter((word) => !stop.has(word)))
    .filter(({ length }) => length > 1)
  const queries = Array.from({ length: count }, (_, at) => {
    const [[a, b], c] = [random.shuffled(random.pick(usable)), random.pick(random.pick(usable))]
    return [`${a}`, `${a} AND ${b}`, `${a} OR ${c}`, `${a} AND (${b} OR ${c})`][at % 4] as string
  })
  return { queries, commonest: ranked[0]?.[0] ?? '' }
}
