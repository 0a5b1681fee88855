/** What goes into a document's filter, what a query looks for, and the exact test that drops false positives. */
import { ASCII, fold, foldCase } from '../../base/folding.ts'
import { LIMITS } from '../../base/limits.ts'
import { expand, parseQuery, queryError, satisfies, termsOf, type Query } from '../../base/query.ts'
import { quoted } from '../../base/text.ts'
import { earlierStemsOf, stemsOf, wordsIn } from '../../store/words.ts'
import { textOf, type Document } from './document.ts'
import type { Piece } from './views.ts'

/** Stems that must come one after the other, as in a phrase. With `cell`, they must be one whole cell of a column. */
interface Run {
  stems: string[]
  cell?: string | undefined
  /** The same as 0.1.0 spells it, where that differs. */
  earlier?: Run
}
export type Wanted = Query<Run>

const EXCERPT = { before: 80, length: 320 }
/** A longer value is found by its first words, which saves encrypting a term for every sentence in a table. */
const SHORT_VALUE_WORDS = 4

const TODAY = { fold, stemsOf }
const EARLIER = { fold: foldCase, stemsOf: earlierStemsOf }

/** No word holds a tab, so a cell's term is never a word, and never another column's. */
const cellTerm = (column: string, value: string, spelling = TODAY): string =>
  [column, value].map((text) => spelling.fold(text).trim().replace(/\s+/g, ' ')).join('\t')

/** In both spellings, so that a searcher who runs 0.1.0 finds what it did. */
export function termsIn({ body }: Document): Set<string> {
  const terms = new Set<string>()
  for (const [column, value] of typeof body === 'string' ? [[undefined, body] as const] : body)
    for (const spelling of ASCII.test(value) && ASCII.test(column ?? '') ? [TODAY] : [TODAY, EARLIER]) {
      const stems = spelling.stemsOf(value)
      for (const stem of stems) terms.add(stem)
      if (column !== undefined && stems.length <= SHORT_VALUE_WORDS)
        terms.add(cellTerm(column, value, spelling))
    }
  return terms
}

function termsFor({ stems, cell }: Run): string[] {
  if (cell === undefined) return stems
  return stems.length <= SHORT_VALUE_WORDS ? [cell] : stems.slice(0, 2 * SHORT_VALUE_WORDS)
}

/** An archive that 0.1.0 built has only the earlier one. */
const spellingsOf = (run: Run): string[][] => (run.earlier ? [run, run.earlier] : [run]).map(termsFor)

export function readQuery(text: string): Wanted {
  let total = 0
  return expand(parseQuery(text), ({ column, text, at }) => {
    const [today, earlier] = [TODAY, EARLIER].map((spelling) => ({
      stems: spelling.stemsOf(text),
      cell: column === undefined ? undefined : cellTerm(column, text, spelling),
    })) as [Run, Run]
    const differs = termsFor(earlier).length > 0 && termsFor(earlier).join() !== termsFor(today).join()
    const run = differs ? { ...today, earlier } : today
    const { length } = spellingsOf(run).flat()
    if (length === 0) throw queryError(at, `${quoted(text)} has no letter or digit to search for.`)
    if ((total += length) > LIMITS.queryTerms)
      throw queryError(at, `a query has at most ${LIMITS.queryTerms} words.`)
    return { term: run }
  })
}

/** The distinct terms, and the query over their numbers. Filters know no order, so a run becomes an AND. */
export function toFormula(wanted: Wanted): { terms: string[]; formula: Query<number> } {
  const terms = [...new Set(termsOf(wanted).flatMap(spellingsOf).flat())]
  const formula = expand(wanted, (run): Query<number> => {
    const any = spellingsOf(run).map((all) => ({ all: all.map((term) => ({ term: terms.indexOf(term) })) }))
    return any.length > 1 ? { any } : (any[0] as Query<number>)
  })
  return { terms, formula }
}

export function matches(wanted: Wanted, { body }: Document): boolean {
  const cells = typeof body === 'string' ? [] : body
  const texts = typeof body === 'string' ? [stemsOf(body)] : body.map(([, value]) => stemsOf(value))
  return satisfies(wanted, ({ stems, cell }) =>
    cell === undefined
      ? texts.some((words) => words.some((_, at) => stems.every((stem, step) => words[at + step] === stem)))
      : cells.some(([column, value]) => cellTerm(column, value) === cell),
  )
}

/** The text around the first hit, cut into pieces that are hits or not. */
export function excerpt(wanted: Wanted, document: Document): Piece[] {
  const text = textOf(document)
  const stems = new Set(termsOf(wanted).flatMap((run) => run.stems))
  const pieces: Piece[] = []
  let [done, end] = [0, Infinity]
  for (const { 0: word, index } of wordsIn(text)) {
    if (index >= end) break
    if (!stemsOf(word).some((stem) => stems.has(stem))) continue
    let lead = text.slice(done, index)
    if (pieces.length === 0) {
      if (lead.length > EXCERPT.before) lead = `…${lead.slice(-EXCERPT.before).replace(/^\S*\s/, '')}`
      end = index - lead.length + EXCERPT.length
    }
    pieces.push({ text: lead.toWellFormed(), hit: false }, { text: word, hit: true })
    done = index + word.length
  }
  if (pieces.length === 0) end = EXCERPT.length
  const tail = end < text.length ? `${text.slice(done, end).replace(/\s\S*$/, '')}…` : text.slice(done)
  return [...pieces, { text: tail.toWellFormed(), hit: false }].filter((piece) => piece.text !== '')
}
