/** Files into documents: one for a text, one for each message of a mailbox, one for each row of a table. */
import { extname } from 'node:path'
import { batches } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { readTable, type Table } from '../../base/files/table.ts'
import { decodeText, encodingWarning } from '../../base/files/text.ts'
import { pack, textOf, titled, type Document } from './document.ts'
import { DAMAGED, isMailbox, mayHideDeletedMail, readMailbox } from './mailbox.ts'
import { termsIn } from './terms.ts'
import type { Remark } from './views.ts'

export interface SourceFile {
  name: string
  data: Uint8Array
}

export interface ReadOptions {
  encoding?: string | undefined
  /** Whether tables start with the names of their columns. Left out, Kith judges by the first row. */
  header?: boolean | undefined
}

/** One batch's documents, as JSON. */
export interface Source {
  documents: number
  json: string
}

export interface Read {
  sources: Source[]
  skipped: Remark[]
  warnings: Remark[]
}

type Content = Pick<Document, 'title' | 'body' | 'time'>
type Remarks = Omit<Read, 'sources'>

const TABLES = ['.csv', '.tsv']
/** These hold text too, but searching their markup would only mislead. */
const UNSUPPORTED = /^(%PDF-|\{\\rtf|PK\x03\x04)/ // eslint-disable-line no-control-regex
/** What sealing and the smallest filter add to a document. */
const DOCUMENT_OVERHEAD = 100

export const weightOf = (document: Document): number =>
  Buffer.byteLength(textOf(document)) + DOCUMENT_OVERHEAD

/** Names of columns may be numbers, such as years, or sentences, as in a survey, but hardly both. */
function startsWithData({ columns }: Table): boolean {
  return columns.some((name) => /^[\d.,]+$/.test(name)) && columns.some((name) => name.split(' ').length > 4)
}

function rowsOf(
  name: string,
  text: string,
  header: boolean | undefined,
  { skipped, warnings }: Remarks,
): Content[] {
  let table = readTable(text, { header: header ?? true })
  if (header === undefined && startsWithData(table)) {
    table = readTable(text, { header: false })
    warnings.push({
      item: name,
      reason: 'Its first row looks like data, so its columns are called "column 1" and so on.',
    })
  }
  for (const { line, reason } of table.skipped) skipped.push({ item: `${name}, line ${line}`, reason })
  return table.rows.map(({ cells }, row) => ({
    title: `${name}, row ${row + 1}`,
    body: table.columns.flatMap((column, at): [string, string][] => (cells[at] ? [[column, cells[at]]] : [])),
  }))
}

async function contentsOf(
  { name, data }: SourceFile,
  options: ReadOptions,
  remarks: Remarks,
): Promise<Content[]> {
  if (UNSUPPORTED.test(String.fromCharCode(...data.subarray(0, 8)))) {
    throw new KithError('file', 'Kith reads text, Markdown, mbox and CSV. Save it as one of those.')
  }
  // Each message names its own encoding, so a mailbox is cut up as bytes.
  const isNamed = /\bmbox$/i.test(name)
  if (isMailbox(data, isNamed)) return readMailbox(name, data, remarks.skipped)
  const { text, ...found } = decodeText(data, options.encoding)
  const warning = encodingWarning(found)
  if (warning) remarks.warnings.push({ item: name, reason: warning })
  if (isMailbox(Buffer.from(text.slice(0, 65_536)), isNamed))
    return readMailbox(name, Buffer.from(text), remarks.skipped)
  if (TABLES.includes(extname(name).toLowerCase())) return rowsOf(name, text, options.header, remarks)
  if (isNamed && mayHideDeletedMail(text)) throw new KithError('file', DAMAGED)
  if (/\.mbox$/i.test(name) && text.trim() !== '') {
    const reason = 'It does not start with a "From " line, so it was read as one text.'
    remarks.warnings.push({ item: name, reason })
  }
  return text.trim() === '' ? [] : [{ title: name, body: text.trimEnd() }]
}

function isTooLong(document: Document, weight: number): boolean {
  if (weight <= LIMITS.archiveTerms) return false
  return (
    weight > LIMITS.archiveDocumentBytes / 2 ||
    pack(document).length > LIMITS.archivePackedBytes ||
    termsIn(document).size > LIMITS.archiveTerms
  )
}

export async function readFiles(files: SourceFile[], options: ReadOptions): Promise<Read> {
  const remarks: Remarks = { skipped: [], warnings: [] }
  const kept: { document: Document; weight: number }[] = []
  for (const file of files) {
    try {
      const contents = await contentsOf(file, options, remarks)
      if (contents.length === 0 && remarks.skipped.at(-1)?.item !== file.name)
        remarks.skipped.push({ item: file.name, reason: 'It has nothing to search.' })
      for (const content of contents) {
        const document = {
          ...content,
          title: titled(content.title),
          id: String(kept.length + 1),
          rank: kept.length,
        }
        const weight = weightOf(document)
        if (!isTooLong(document, weight)) kept.push({ document, weight })
        else
          remarks.skipped.push({ item: document.title, reason: 'It is too long for one document. Split it.' })
      }
    } catch (error) {
      if (!(error instanceof KithError) || error.code === 'usage') throw error
      remarks.skipped.push({ item: file.name, reason: error.message })
    }
  }
  if (kept.length > LIMITS.archiveDocuments) {
    const [has, most] = [kept.length, LIMITS.archiveDocuments].map((n) => n.toLocaleString('en'))
    throw new KithError(
      'too-large',
      `That is ${has} documents, and a collection holds ${most}. Make several.`,
    )
  }
  const runs = batches(kept, LIMITS.archiveBatchDocuments, LIMITS.archiveBatchBytes, ({ weight }) => weight)
  const sources = runs.map((run) => ({
    documents: run.length,
    json: JSON.stringify(run.map(({ document }) => document)),
  }))
  return { sources, ...remarks }
}
