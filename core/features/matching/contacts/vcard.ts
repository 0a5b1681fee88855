/** vCard 2.1, 3.0 and 4.0, as far as names, e-mail addresses and phone numbers go. */
import { decodeText } from '../../../base/files/text.ts'
import { unlessRefused } from '../../../base/errors.ts'

/** A card or a row, with its values as they were written. */
export interface RawContact {
  /** Where it is in the file, for a person. */
  item: string
  name: string
  emails: string[]
  phones: string[]
  /** Why it cannot be used. */
  fault?: string
}

const WANTED = new Set(['FN', 'N', 'ORG', 'EMAIL', 'TEL'])
/** A group such as `item1.`, the name, and parameters, in which a quoted colon does not count. */
const PROPERTY = /^(?:[\w-]+\.)?([\w-]+)((?:;(?:"[^"]*"|[^":;])*)*):/

/** Joins folded lines, and the soft breaks of quoted-printable. */
function unfold(text: string): { line: number; text: string }[] {
  const lines: { line: number; text: string }[] = []
  let [quotedPrintable, softBreak] = [false, false]
  for (const [index, piece] of text.split('\n').entries()) {
    const last = lines.at(-1)
    const continues = last && !/^\s*(BEGIN|END):VCARD\s*$/i.test(piece) && (softBreak || /^[ \t]/.test(piece))
    if (!continues) quotedPrintable = /^[^:]*QUOTED-PRINTABLE/i.test(piece)
    // Mailers and editors may leave spaces after a soft break.
    const breaks: boolean = quotedPrintable && piece.trimEnd().endsWith('=')
    const content = breaks ? piece.trimEnd().slice(0, -1) : piece
    if (continues) last.text += softBreak ? content : content.slice(1)
    else lines.push({ line: index + 1, text: content.trimStart() })
    softBreak = breaks
  }
  return lines
}

function decodeValue(value: string, parameters: string): string {
  if (!/QUOTED-PRINTABLE/i.test(parameters)) return value
  const charset = /CHARSET="?([\w-]+)/i.exec(parameters)?.[1]
  // Whole runs of ASCII are decoded together, because a character's second byte may be written as a letter.
  return value.replace(/\p{ASCII}+/gu, (run) => {
    const latin = run.replace(/=([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    const read = (as?: string): string | undefined =>
      unlessRefused(() => decodeText(Buffer.from(latin, 'latin1'), as).text)
    return read(charset) ?? read() ?? run
  })
}

const unescape = (value: string): string =>
  value.replace(/\\(.)/g, (_, sign: string) => (/n/i.test(sign) ? ' ' : sign))

function components(value = ''): string[] {
  const pieces = ['']
  for (const [piece] of value.matchAll(/\\.|./gs))
    pieces.push(piece === ';' ? '' : `${pieces.pop()}${piece === ',' ? ' ' : piece}`)
  return pieces.map(unescape)
}

function contactOf(item: string, values: Map<string, string[]>): RawContact {
  const all = (name: string): string[] => values.get(name) ?? []
  const [family, given, middle, prefix, suffix] = components(all('N')[0])
  const names = [
    ...all('FN').map(unescape),
    [prefix, given, middle, family, suffix].join(' '),
    components(all('ORG')[0])[0],
  ]
  const name = names.find((each) => each?.trim()) ?? ''
  return { item, name, emails: all('EMAIL').map(unescape), phones: all('TEL').map(unescape) }
}

export function readVcards(text: string): RawContact[] {
  const contacts: RawContact[] = []
  let card: { item: string; values: Map<string, string[]> } | undefined
  const close = (fault?: string): void => {
    if (card) contacts.push({ ...contactOf(card.item, card.values), ...(fault && { fault }) })
    card = undefined
  }
  const unfinished = 'It has no END:VCARD line, so it may be cut short.'
  // Files that were joined keep their byte order marks.
  for (const { line, text: content } of unfold(text.replaceAll('\ufeff', ''))) {
    const [start = '', property = '', parameters = ''] = PROPERTY.exec(content.slice(0, 1000)) ?? []
    const [name, value] = [property.toUpperCase(), content.slice(start.length)]
    const isEdge = /^VCARD\s*$/i.test(value)
    if (name === 'BEGIN' && isEdge) {
      close(unfinished)
      card = { item: `card at line ${line}`, values: new Map() }
    } else if (name === 'END' && isEdge) {
      if (!card)
        contacts.push({
          ...contactOf(`card before line ${line}`, new Map()),
          fault: 'It has no BEGIN:VCARD line.',
        })
      close()
    } else if (card && WANTED.has(name)) {
      const values = card.values.get(name) ?? []
      values.push(decodeValue(value, parameters))
      card.values.set(name, values)
    }
  }
  close(unfinished)
  return contacts
}
