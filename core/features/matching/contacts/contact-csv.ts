/** The address books that Google, Outlook and Thunderbird save as CSV. A column is known by what it holds, or else by its name. */
import type { CountryCode } from 'libphonenumber-js'
import { KithError } from '../../../base/errors.ts'
import { asciiDigits } from '../../../base/folding.ts'
import { quoted } from '../../../base/text.ts'
import { readTable } from '../../../base/files/table.ts'
import type { ColumnView } from '../views.ts'
import { readPhone } from './phones.ts'
import type { RawContact } from './vcard.ts'

// Names tell the parts of a person's name apart, and vouch for a column whose values are odd. Other languages do without.
const WHOLE_NAME =
  /^((display|full|contact) )?name$|^(anzeigename|nom a afficher|nom complet|nombre mostrado|naam)$/
const NAME_PARTS = [
  /^((first|given) ?name|vorname|prenom|nombre|nome|primeiro nome|voornaam)$/,
  /^((middle|additional) ?name|weitere vornamen|deuxieme prenom|segundo nombre|secondo nome|segundo nome|tussenvoegsel)$/,
  /^((last|family) ?name|surname|nachname|nom|nom de famille|apellidos?|cognome|sobrenome|achternaam)$/,
]
const OTHER_NAME =
  /^(nickname|company|organi[sz]ation( 1)?( name)?|firma|societe|organizacion|societa|empresa|bedrijf)$/
const EMAIL = /mail(?!ing)|messagerie|courriel|correo|posta elettronica/
const PHONE = /phone|telef|\btel\b|mobil|movil|cell|celular|fax|pager|handy|portable|^callback$/
/** Columns that describe an address or a number, and are not one. */
const ABOUT =
  /\b(type?|tipo|label|display|phonetic|affiche|complet|mostrar|visualizzato)\b|angezeigt|anzeige|weergave|mailtyp/

const plain = (header: string): string =>
  header
    .normalize('NFD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()

const SAMPLE = 500
const EMAILS_APART = /:::|[;\n]|,(?<=@\S{1,255},)/
const PHONES_APART = /:::|\n|[;,]\s(?=[+(\d])/
const DATE_OR_POSTCODE =
  /^\d{1,4}([./-])\d{1,2}\1\d{1,4}$|^\d{5}-\d{3,4}$|^\d{3}-\d{4}$|^(19|20)\d\d[01]\d[0-3]\d$|^-?\d{1,3}[.,]\d+$/
/** Names come first in every program's export, in at most so many columns. */
const NAME_COLUMNS = 3

const isEmail = (cell: string): boolean =>
  /^([^<>@]{0,100}<)?[^\s@<>()]+@[^\s@<>()]+\.[^\s@<>()]+>?$/.test(
    cell.split(EMAILS_APART)[0]?.trim().slice(0, 320) ?? '',
  )

/** Dates, postcodes and customer numbers are digits too, so a plain run of them must be a real number. */
function isPhone(cell: string, region: CountryCode | undefined): boolean {
  const first = asciiDigits(
    cell
      .split(PHONES_APART)[0]
      ?.replace(/^'|\p{Cf}/gu, '')
      .trim() ?? '',
  )
  if (!/^[+(]*\d[\d\s()./\p{Pd}]{6,30}$/u.test(first) || DATE_OR_POSTCODE.test(first)) return false
  return (
    /^[+(0]/.test(first) ||
    (first.replace(/\D/g, '').length >= 8 && readPhone(first, region)?.doubt !== 'incomplete')
  )
}

const isName = (cell: string): boolean => cell.length <= 100 && /\p{L}/u.test(cell) && !cell.includes('@')

/** Of the leading columns of words, the one that holds the first as a part, or else the first two or three. */
function namesByPlace(
  samples: string[][],
  rows: string[][],
  taken: number[],
): { whole: number[]; parts: number[] } {
  const isWords = (at: number): boolean =>
    !taken.includes(at) && (samples[at]?.length ?? 0) > 0 && samples[at]?.every(isName) === true
  const first = samples.findIndex((_, at) => isWords(at))
  const run: number[] = []
  for (
    let at = first;
    at >= 0 && at < first + NAME_COLUMNS && (isWords(at) || samples[at]?.length === 0);
    at++
  )
    if (isWords(at)) run.push(at)
  const holds = (at: number, part: number): boolean =>
    rows.some((cells) => cells[part] && cells[at]?.includes(cells[part]))
  const whole = run.filter((at) => run.some((part) => part !== at && holds(at, part))).slice(0, 1)
  return { whole, parts: run.filter((at) => !whole.includes(at)) }
}

export function readContactTable(
  text: string,
  region: CountryCode | undefined,
): { raws: RawContact[]; warnings: string[]; columns: ColumnView[] } {
  const isReachable = (cell: string): boolean => isEmail(cell) || isPhone(cell, region)
  const withHeader = readTable(text)
  const { columns, rows, skipped, warnings } = withHeader.columns.some(isReachable)
    ? readTable(text, { header: false })
    : withHeader
  const headers = columns.map(plain)
  const samples = columns.map((_, at) =>
    rows
      .values()
      .map(({ cells }) => cells[at] ?? '')
      .filter(Boolean)
      .take(SAMPLE)
      .toArray(),
  )
  const named = (pattern: RegExp): number[] =>
    headers.flatMap((header, at) =>
      pattern.test(header) && (pattern === WHOLE_NAME || !ABOUT.test(header)) ? at : [],
    )
  const holding = (fits: (cell: string) => boolean): number[] =>
    samples.flatMap((cells, at) =>
      cells.length > 0 && 2 * cells.filter(fits).length >= cells.length ? at : [],
    )
  const [emailsHeld, phonesHeld] = [holding(isEmail), holding((cell) => isPhone(cell, region))]
  const either = (held: number[], pattern: RegExp, others: number[]): number[] =>
    [...new Set([...held, ...named(pattern).filter((at) => !others.includes(at))])].sort((a, b) => a - b)
  const [emails, phones] = [either(emailsHeld, EMAIL, phonesHeld), either(phonesHeld, PHONE, emailsHeld)]
  if (emails.length + phones.length === 0) {
    const found = quoted(columns.join(', '))
    throw new KithError(
      'file',
      `None of its columns (${found}) holds e-mail addresses or phone numbers. Check the file, or export as vCard.`,
    )
  }
  const byName = { whole: named(WHOLE_NAME), parts: NAME_PARTS.flatMap(named) }
  const other = named(OTHER_NAME)
  const { whole, parts } =
    byName.whole.length + byName.parts.length > 0
      ? byName
      : namesByPlace(
          samples,
          rows.slice(0, SAMPLE).map(({ cells }) => cells),
          [...emails, ...phones, ...other],
        )
  const uses = { email: emails, phone: phones, name: [...whole, ...parts, ...other] }
  const understood = columns.flatMap((name, at): ColumnView | [] => {
    const as = (['email', 'phone', 'name'] as const).find((use) => uses[use].includes(at)) ?? 'left-out'
    if (as === 'left-out' && samples[at]?.some(isReachable))
      warnings.push(
        `The column ${quoted(name)} was left out, although some of it looks like addresses or numbers.`,
      )
    return samples[at]?.length ? { name, as } : []
  })
  const contacts = rows.map(({ line, cells }): RawContact => {
    const filled = (places: number[]): string[] => places.flatMap((at) => cells[at] || [])
    const split = (places: number[], by: RegExp): string[] => filled(places).flatMap((cell) => cell.split(by))
    // Beside a first name and nothing else, a column called "Name" holds the family name.
    const isFamily = parts.length === 1 && !filled(whole)[0]?.includes(filled(parts)[0] ?? '')
    const name = isFamily ? filled([...parts, ...whole]).join(' ') : filled(whole)[0]
    return {
      item: `line ${line}`,
      name: name || filled(parts).join(' ') || (filled(other)[0] ?? ''),
      emails: split(emails, EMAILS_APART),
      phones: split(phones, PHONES_APART),
    }
  })
  const unread = skipped.map(({ line, reason }) => ({
    item: `line ${line}`,
    name: '',
    emails: [],
    phones: [],
    fault: reason,
  }))
  return { raws: [...contacts, ...unread], warnings, columns: understood }
}
