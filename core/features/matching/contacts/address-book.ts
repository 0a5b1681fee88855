/** An address book's file into contacts, spelled so that two people's copies of an address are equal. */
import { domainToASCII } from 'node:url'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { quoted } from '../../../base/text.ts'
import { decodeText, encodingWarning } from '../../../base/files/text.ts'
import { isVcard } from '../preview.ts'
import type { AddressView, ColumnView, Skipped } from '../views.ts'
import { readContactTable } from './contact-csv.ts'
import { readPhone, regionOf } from './phones.ts'
import { readVcards } from './vcard.ts'

const LONGEST_VALUE = 320
/** A number as short as the voicemail's has no country. */
const SERVICE_DIGITS = 4

export interface AddressBook {
  contacts: AddressView[]
  skipped: Skipped[]
  warnings: string[]
  columns: ColumnView[]
}

function normalEmail(text: string): string | undefined {
  const bare = (/<([^<>]+)>/.exec(text)?.[1] ?? text).trim().replace(/^mailto:/i, '')
  const [, user, domain = ''] = /^([^\s@]+)@([^\s@]+?)\.?$/.exec(bare.normalize('NFKC').toLowerCase()) ?? []
  const ascii = domainToASCII(domain)
  return user && ascii.includes('.') ? `${user}@${ascii}` : undefined
}

export function readAddressBook(
  file: Uint8Array,
  choices: { encoding?: string | undefined; region?: string | undefined },
): AddressBook {
  const region = regionOf(choices.region)
  const decoded = decodeText(file, choices.encoding)
  const { raws, warnings, columns } = isVcard(decoded.text)
    ? { raws: readVcards(decoded.text), warnings: [], columns: [] }
    : readContactTable(decoded.text, region)
  if (raws.length > LIMITS.contacts)
    throw new KithError(
      'too-large',
      `It has ${raws.length} contacts, and the limit is ${LIMITS.contacts}. Export fewer.`,
    )
  const book: AddressBook = {
    contacts: [],
    skipped: [],
    columns,
    warnings: [encodingWarning(decoded) ?? [], warnings].flat(),
  }
  let assumed = 0
  for (const raw of raws) {
    const name = raw.name.toWellFormed().normalize().replace(/\s+/g, ' ').trim().slice(0, LONGEST_VALUE)
    const item = name ? `${raw.item} (${name})` : raw.item
    const problems: string[] = []
    const usable = (
      values: string[],
      what: string,
      normal: (text: string) => string | undefined,
    ): string[] => {
      const kept = values
        .filter((value) => value.trim())
        .flatMap(
          (value) =>
            (value.length <= LONGEST_VALUE && normal(value)) ||
            (problems.push(`${quoted(value)} is not ${what}.`), []),
        )
      return [...new Set(kept)]
    }
    const emails = usable(raw.emails, 'an e-mail address', normalEmail)
    const phones = usable(raw.phones, 'a phone number', (text) => {
      const found = readPhone(text, region)
      if (found?.doubt === 'assumed') assumed++
      if (
        found?.doubt === 'incomplete' &&
        (found.phone.startsWith('+') || found.phone.length > SERVICE_DIGITS)
      )
        book.warnings.push(
          `${item}: ${quoted(text)} is not a whole number${region ? ` in ${region}` : ''}, so it may match nobody. Add its country code.`,
        )
      return found?.phone
    })
    const count = emails.length + phones.length
    const reason =
      raw.fault ??
      (count === 0 ? ['It has no e-mail address or phone number.', ...problems].join(' ') : undefined) ??
      (count > LIMITS.contactValues
        ? `It has more than ${LIMITS.contactValues} addresses and numbers.`
        : undefined)
    if (reason) book.skipped.push({ item, reason })
    else {
      book.contacts.push({ name, emails, phones })
      book.warnings.push(...problems.map((problem) => `${item}: ${problem} The rest was kept.`))
    }
  }
  if (assumed > 0 && choices.region === undefined)
    book.warnings.push(
      `Numbers without a country code were read as from ${region}. If that is wrong, import the file again with your region.`,
    )
  return book
}
