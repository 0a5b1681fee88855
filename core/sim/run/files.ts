/** The files that a scenario can name: friendships, circles and texts. */
import { readFileSync, statSync } from 'node:fs'
import { KithError } from '../../base/errors.ts'
import { decodeText } from '../../base/files/text.ts'
import { LIMITS } from '../../base/limits.ts'
import { nameKey, quoted } from '../../base/text.ts'

const SEPARATORS = ['\t', ';', '|', ',']
/** A spreadsheet's errors, such as #REF!, are damage and not comments. */
const COMMENT = /^[#%](?!N\/A$|[A-Z/0]+[!?]$)/

interface Row {
  line: number
  cells: string[]
}

export function refuse(path: string, problem: string): never {
  throw new KithError('file', `${path}: ${problem}`)
}

export function readText(path: string, encoding?: string): string {
  const found = statSync(path, { throwIfNoEntry: false })
  if (!found?.isFile()) refuse(path, 'There is no such file. Check the path.')
  if (found.size > LIMITS.scenarioFileBytes) {
    refuse(path, `It is larger than ${LIMITS.scenarioFileBytes / 2 ** 20} MiB. Use a part of it.`)
  }
  try {
    return decodeText(readFileSync(path), encoding).text
  } catch (error) {
    return refuse(path, (error as Error).message)
  }
}

/** Spreadsheets may write 7 as 007 or 7.0. */
const personIn = (cell: string): string | undefined => /^0*(\d+)(\.0+)?$/.exec(cell)?.[1]

/** Rows from the first that `fits`. What stands above it is a title or a header, and so are its repeats. */
function readRows(
  path: string,
  encoding: string | undefined,
  what: string,
  fits: (cells: string[]) => boolean,
): Row[] {
  const rows = readText(path, encoding)
    .split('\n')
    .map((text, index) => ({
      line: index + 1,
      cells: text
        .split(SEPARATORS.find((separator) => text.includes(separator)) ?? /\s/)
        .map((cell) =>
          cell
            .trim()
            .replace(/^(["'])(.*)\1$/, '$2')
            .trim(),
        )
        .filter(Boolean),
    }))
    .filter(({ cells }) => cells.length > 0 && !COMMENT.test(cells[0] ?? ''))
  const first = rows.findIndex(({ cells }) => fits(cells))
  if (first < 0) refuse(path, `No line has ${what} and nothing else. Write people as plain whole numbers.`)
  // A line that ends in a person is damaged data, not a title.
  const isTitle = ({ cells }: Row): boolean => cells.every((cell) => personIn(cell) === undefined)
  const titles = new Set(
    rows
      .slice(0, first)
      .filter(isTitle)
      .map(({ cells }) => cells.join()),
  )
  const data = rows.filter(({ cells }) => !titles.has(cells.join()))
  const wrong = data.find(({ cells }) => !fits(cells))
  if (wrong) {
    refuse(
      path,
      `Line ${wrong.line} has ${quoted(wrong.cells.join(' '))}, and needs ${what}. Correct it, or start it with #.`,
    )
  }
  return data
}

/** Two people on each line. Repeats, either way round, count once, and nobody is their own friend. */
export function readEdges(path: string, encoding?: string): [string, string][] {
  const rows = readRows(path, encoding, 'two people', (cells) => cells.length === 2 && cells.every(personIn))
  const pairs = rows.map(({ cells }) => cells.map(personIn).sort() as [string, string])
  return [...new Map(pairs.filter(([a, b]) => a !== b).map((pair) => [pair.join(), pair])).values()]
}

/** A name and then its members on each line. Lines with one name, in any case, are one circle. */
export function readCircles(path: string, encoding?: string): Map<string, Set<string>> {
  const fits = (cells: string[]): boolean => cells.length > 1 && cells.slice(1).every(personIn)
  const circles = new Map<string, Set<string>>()
  for (const { cells } of readRows(path, encoding, 'a name and then its members', fits)) {
    const name = nameKey(cells[0] ?? '')
    const members = cells.slice(1).flatMap((cell) => personIn(cell) ?? [])
    circles.set(name, new Set([...(circles.get(name) ?? []), ...members]))
  }
  return circles
}

/** A post on each line, up to its first tab. */
export function readTexts(path: string, encoding?: string): string[] {
  const texts = readText(path, encoding)
    .split('\n')
    .map((line) => line.trim().split('\t')[0]?.trim() ?? '')
  const long = texts.findIndex((text) => text.length > LIMITS.postText)
  if (long >= 0) refuse(path, `Line ${long + 1} is longer than a post can be. Shorten it.`)
  if (!texts.some(Boolean)) refuse(path, 'It has no text. Write one post on each line.')
  return texts.filter(Boolean)
}
