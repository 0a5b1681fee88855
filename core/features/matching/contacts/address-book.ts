/** An address book's file into contacts, spelled so that two people's copies of an address are equal. */
import { isSupportedCountry, parsePhoneNumberFromString, type CountryCode } from 'libphonenumber-js'
import { domainToASCII } from 'node:url'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { quoted } from '../../../base/text.ts'
import { decodeText, encodingWarning } from '../../../base/files/text.ts'
import { isVcard } from '../preview.ts'
import type { AddressView, Skipped } from '../views.ts'
import { readContactTable } from './contact-csv.ts'
import { readVcards } from './vcard.ts'

const LONGEST_VALUE = 320

export interface AddressBook {
  contacts: AddressView[]
  skipped: Skipped[]
  warnings: string[]
}

function normalEmail(text: string): string | undefined {
  const bare = (/<([^<>]+)>/.exec(text)?.[1] ?? text).trim().replace(/^mailto:/i, '')
  const [, user, domain = ''] = /^([^\s@]+)@([^\s@]+?)\.?$/.exec(bare.normalize('NFKC').toLowerCase()) ?? []
  const ascii = domainToASCII(domain)
  return user && ascii.includes('.') ? `${user}@${ascii}` : undefined
}

/** `national` is set when the country came from `region`. An extension is left off. */
function normalPhone(
  text: string,
  region: CountryCode | undefined,
): { phone: string; national: boolean } | undefined {
  const [bare = ''] = text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .replace(/^\s*(tel:|')/i, '')
    .split(/[;,#]|(?:ext|x)\.?\s*\d/i)
  // A spreadsheet that wrote 4.9151E+12 has lost the digits.
  if (/\dE\+?\d/i.test(text)) return undefined
  const context = /;phone-context=(\+[\d.-]+)/i.exec(text)?.[1] ?? ''
  const written = (context + bare)
    .trim()
    .replace(/^\(?00/, '+')
    .replace(/^\(\+/, '+')
  const national = !written.startsWith('+')
  const digits = written.replace(/\D/g, '')
  const parsed = parsePhoneNumberFromString(written, region)
  // A leading zero or a short number that is not valid here is more likely from elsewhere.
  const fits =
    parsed && (parsed.isValid() || (parsed.isPossible() && (!national || /^[1-9]\d{7}/.test(digits))))
  if (fits) return { phone: parsed.number, national }
  return digits.length >= 3 && digits.length <= 17
    ? { phone: (national ? '' : '+') + digits, national: false }
    : undefined
}

function regionOf(chosen: string | undefined): CountryCode | undefined {
  const region =
    chosen?.toUpperCase() ?? new Intl.Locale(Intl.DateTimeFormat().resolvedOptions().locale).region ?? ''
  if (isSupportedCountry(region)) return region
  if (chosen === undefined) return undefined
  throw new KithError('usage', `${quoted(chosen)} is not a country code. Give two letters, such as GB or DE.`)
}

export function readAddressBook(
  file: Uint8Array,
  choices: { encoding?: string | undefined; region?: string | undefined },
): AddressBook {
  const region = regionOf(choices.region)
  const decoded = decodeText(file, choices.encoding)
  const { raws, warnings } = isVcard(decoded.text)
    ? { raws: readVcards(decoded.text), warnings: [] }
    : readContactTable(decoded.text)
  if (raws.length > LIMITS.contacts)
    throw new KithError(
      'too-large',
      `It has ${raws.length} contacts, and the limit is ${LIMITS.contacts}. Export fewer.`,
    )
  const book: AddressBook = {
    contacts: [],
    skipped: [],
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
      const found = normalPhone(text, region)
      if (found?.national) assumed++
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
