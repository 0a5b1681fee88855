/** Phone numbers, spelled so that two people's copies of one are equal. */
import {
  getCountries,
  getCountryCallingCode,
  isSupportedCountry,
  parsePhoneNumberFromString,
  type CountryCode,
} from 'libphonenumber-js'
import { KithError } from '../../../base/errors.ts'
import { asciiDigits } from '../../../base/folding.ts'
import { quoted } from '../../../base/text.ts'

const KEYPAD = '22233344455566677778889999'

/** `assumed`: its country came from the region. `incomplete`: it has none, and so matches only the same digits. */
export interface Phone {
  phone: string
  doubt?: 'assumed' | 'incomplete'
}

const valid = (text: string, region?: CountryCode): string | undefined => {
  const parsed = parsePhoneNumberFromString(text, { defaultCountry: region, extract: false })
  return parsed?.isValid() ? parsed.number : undefined
}

/** As in +1 800 FLOWERS. Other letters are a label, such as "home". */
function spelled(written: string, region: CountryCode | undefined): string | undefined {
  if (
    !/^\+?\d[\d\s().-]*[A-Z][A-Z\d\s.-]{2,}$/.test(written) ||
    valid(written.replace(/[A-Z].*/, ''), region)
  )
    return undefined
  return valid(
    written.replace(/[A-Z]/g, (letter) => KEYPAD.charAt(letter.charCodeAt(0) - 65)),
    region,
  )
}

/** An extension is left off. */
export function readPhone(text: string, region: CountryCode | undefined): Phone | undefined {
  // A spreadsheet that wrote 4.9151E+12 has lost the digits.
  if (/\dE\+?\d/i.test(text)) return undefined
  const [bare = ''] = asciiDigits(text.normalize('NFKC'))
    .replace(/\p{Cf}/gu, '')
    .replace(/^\s*(tel:|')/i, '')
    .split(/[;,#]|(?:ext|x)\.?\s*\d/i)
  const context = /;phone-context=(\+[\d.-]+)/i.exec(text)?.[1] ?? ''
  const written = (context + bare)
    .trim()
    .replace(/^\(?00/, '+')
    .replace(/^\(\+/, '+')
  const [isNational, digits] = [!written.startsWith('+'), written.replace(/\D/g, '')]
  const assumed = isNational ? ({ doubt: 'assumed' } as const) : {}
  const word = spelled(written, region)
  if (word) return { phone: word, ...assumed }
  const parsed = parsePhoneNumberFromString(written, region)
  // Spreadsheets and messengers drop the plus.
  const withPlus = isNational && digits.length > 10 ? valid(`+${digits}`) : undefined
  const lacksZero = digits.length > 11 && parsed?.formatNational().startsWith('0')
  if (
    withPlus &&
    (!parsed?.isValid() || lacksZero || (region && digits.startsWith(getCountryCallingCode(region))))
  )
    return { phone: withPlus }
  // A leading zero or a short number that is not valid here is more likely from elsewhere.
  if (parsed && (parsed.isValid() || (parsed.isPossible() && (!isNational || /^[1-9]\d{7}/.test(digits)))))
    return { phone: parsed.number, ...assumed }
  return digits.length >= 3 && digits.length <= 17
    ? { phone: (isNational ? '' : '+') + digits, doubt: 'incomplete' }
    : undefined
}

/** Many people run their computer in American English, so its time zone says more than its language. */
function systemRegion(): string | undefined {
  const { timeZone, locale } = Intl.DateTimeFormat().resolvedOptions()
  const isHere = (region: string): boolean =>
    !!(new Intl.Locale('und', { region }) as Intl.Locale & { getTimeZones(): string[] | undefined })
      .getTimeZones()
      ?.includes(timeZone)
  return (
    /_([A-Z]{2})/.exec(process.env.LC_TELEPHONE ?? '')?.[1] ??
    getCountries().find(isHere) ??
    new Intl.Locale(locale).region
  )
}

export function regionOf(chosen: string | undefined): CountryCode | undefined {
  const region = chosen?.toUpperCase() ?? systemRegion() ?? ''
  if (isSupportedCountry(region)) return region
  if (chosen === undefined) return undefined
  throw new KithError('usage', `${quoted(chosen)} is not a country code. Give two letters, such as GB or DE.`)
}
