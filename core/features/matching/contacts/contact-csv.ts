/** The address books that Google, Outlook and Thunderbird save as CSV, known by their column names. */
import { KithError } from '../../../base/errors.ts'
import { quoted } from '../../../base/text.ts'
import { readTable } from '../../../base/files/table.ts'
import type { RawContact } from './vcard.ts'

// Outlook translates its headers: here into German, French, Spanish, Italian, Portuguese and Dutch.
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

export function readContactTable(text: string): { raws: RawContact[]; warnings: string[] } {
  const { columns, rows, skipped, warnings } = readTable(text)
  const headers = columns.map(plain)
  const named = (pattern: RegExp): number[] =>
    headers.flatMap((header, at) =>
      pattern.test(header) && (pattern === WHOLE_NAME || !ABOUT.test(header)) ? at : [],
    )
  const [emails, phones] = [named(EMAIL), named(PHONE)]
  if (emails.length + phones.length === 0) {
    const found = quoted(columns.join(', '))
    throw new KithError(
      'file',
      `None of its columns (${found}) is known to hold e-mail addresses or phone numbers. Call them Email and Phone, or export as vCard.`,
    )
  }
  const [whole, parts, other] = [named(WHOLE_NAME), NAME_PARTS.flatMap(named), named(OTHER_NAME)]
  const contacts = rows.map(({ line, cells }): RawContact => {
    const filled = (places: number[]): string[] => places.flatMap((at) => cells[at] || [])
    const split = (places: number[], by: RegExp): string[] => filled(places).flatMap((cell) => cell.split(by))
    // Beside a first name and nothing else, a column called "Name" holds the family name.
    const isFamily = parts.length === 1 && !filled(whole)[0]?.includes(filled(parts)[0] ?? '')
    const name = isFamily ? filled([...parts, ...whole]).join(' ') : filled(whole)[0]
    return {
      item: `line ${line}`,
      name: name || filled(parts).join(' ') || (filled(other)[0] ?? ''),
      emails: split(emails, /:::|[;\n]|,(?<=@\S{1,255},)/),
      phones: split(phones, /:::|\n|[;,]\s(?=[+(\d])/),
    }
  })
  const unread = skipped.map(({ line, reason }) => ({
    item: `line ${line}`,
    name: '',
    emails: [],
    phones: [],
    fault: reason,
  }))
  return { raws: [...contacts, ...unread], warnings }
}
