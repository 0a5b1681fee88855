import ical, { ICalEventStatus } from 'ical-generator'
import { HOUR } from '../../base/limits.ts'
import type { EventView } from '../posts/views.ts'

/** An event has no end, and a calendar needs one. */
const LENGTH_MS = HOUR

/** iCalendar has no way to write the other control characters. */
const plain = (text: string): string => text.replaceAll(/\r\n?/g, '\n').replaceAll(/[^\P{Cc}\n\t]/gu, '')

/** It names no guests, because a calendar often passes its entries on to a company's server. */
export function toCalendarFile(
  { id, title, at, place, details, cancelled }: EventView,
  revision: number,
  now: number,
): string {
  const calendar = ical({ prodId: { company: 'Kith', product: 'Kith' } })
  calendar.createEvent({
    id: `${id}@kith`,
    sequence: revision,
    stamp: new Date(now),
    start: new Date(at),
    end: new Date(Date.parse(at) + LENGTH_MS),
    summary: plain(title),
    location: place && plain(place),
    description: plain(details) || null,
    status: cancelled ? ICalEventStatus.CANCELLED : ICalEventStatus.CONFIRMED,
  })
  return `${calendar.toString()}\r\n`
}
