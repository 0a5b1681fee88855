import { z } from 'zod'
import { instant } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { quoted } from '../../base/text.ts'

const PARTS = /^(\d{4}-\d\d-\d\d)(?:T|\s+)(\d?\d):(\d\d)(:\d\d(?:\.\d+)?)?\s*(Z|[+-]\d\d:?\d\d)?$/

/** A date and a time of day, in this computer's zone unless it names an offset. Other orders of day and month are ambiguous. */
export function readTime(text: string): number {
  const [, day, hour = '', minute, second = ':00', offset = ''] = PARTS.exec(text.trim().toUpperCase()) ?? []
  const local = `${day}T${hour.padStart(2, '0')}:${minute}${second}`
  const time = z.iso.datetime({ local: true }).safeParse(local).success ? Date.parse(local + offset) : NaN
  if (!instant.safeParse(time).success)
    throw new KithError(
      'usage',
      `${quoted(text)} is not a date and a time. Write it as 2027-03-14 09:30, or with a zone as 2027-03-14T09:30+01:00.`,
    )
  if (offset || new Date(time).getHours() === Number(hour)) return time
  throw new KithError(
    'usage',
    `${quoted(text)} does not happen here, because the clocks go forward then. Choose another time.`,
  )
}
