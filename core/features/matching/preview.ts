import { readTable } from '../../base/files/table.ts'
import { decodeText } from '../../base/files/text.ts'
import type { PreviewView } from './views.ts'

const [SAMPLE_LINES, LINE_LENGTH, HEAD_LINES] = [5, 120, 200]

export const isVcard = (text: string): boolean => /^[^\S\n]*BEGIN:VCARD/im.test(text)

/** Enough of a file for a person to see whether its encoding is right, and to pick columns. */
export function previewFile(file: Uint8Array, chosen: string | undefined): PreviewView {
  const { text, encoding, sure } = decodeText(file, chosen)
  const lines = text.split('\n')
  const telling = lines.values().filter((line) => /\P{ASCII}/u.test(line))
  const sample = new Set([...telling.take(SAMPLE_LINES), ...lines.slice(0, SAMPLE_LINES)])
  // The head may not end inside a quoted cell, so it grows until its quotation marks pair up.
  let head = lines.slice(0, HEAD_LINES).join('\n')
  for (const line of lines.slice(HEAD_LINES, 2 * HEAD_LINES)) {
    if (head.split('"').length % 2 === 0) head += `\n${line}`
  }
  return {
    encoding,
    sure,
    columns: isVcard(head) ? [] : readTable(head).columns,
    sample: [...sample]
      .slice(0, SAMPLE_LINES)
      .sort((a, b) => lines.indexOf(a) - lines.indexOf(b))
      .map((line) => line.slice(0, LINE_LENGTH)),
  }
}
