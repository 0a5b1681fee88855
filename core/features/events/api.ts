import { z } from 'zod'
import { pull, route, type Published } from '../../base/route.ts'
import { plainFileName } from '../../spaces/attachment.ts'
import type { Outdated, Sent } from '../../spaces/space.ts'
import { draft } from '../../store/drafts.ts'
import { addressed, chooseSpace } from '../groups/destination.ts'
import type { EventView } from '../posts/views.ts'
import { ANSWERS } from './calendar.ts'
import type { Services } from './module.ts'

/** An event's id, which is that of its post, or a start of it that matches only one. */
const event = z.string()
const text = z.string().optional()

export const eventsApi = {
  /** `at` is a date and a time, as in `2027-03-14 09:30`, in this computer's zone unless it ends in an offset or Z. */
  'events.create': route(
    {
      title: z.string(),
      at: z.string(),
      place: z.string().default(''),
      details: z.string().default(''),
      ...addressed,
      draft,
    },
    (s: Services, i): Promise<Sent & Outdated> =>
      s.drafts.send(i.draft, async () => s.calendar.create(await chooseSpace(s, i), i)),
  ),
  /** Changes only what is given. */
  'events.update': route(
    { event, title: text, at: text, place: text, details: text, cancelled: z.boolean().optional() },
    (s: Services, i): Promise<Sent & Outdated> => s.calendar.update(i.event, i),
  ),
  'events.get': route({ event, pull }, async (s: Services, i): Promise<EventView> =>
    s.calendar.view(await s.threads.read(i.event, i.pull)),
  ),
  /** Those that have not begun and are still on, the soonest first. */
  'events.list': route({}, (s: Services): EventView[] => s.calendar.coming()),
  /** A later answer replaces an earlier one. */
  'events.answer': route(
    { event, answer: z.enum(ANSWERS) },
    async (s: Services, i): Promise<EventView & Published> => {
      const { id } = await s.threads.read(i.event, !s.posts.has(i.event))
      const published = await s.calendar.answer(id, i.answer)
      return { ...s.calendar.view(s.posts.find(id)), ...published }
    },
  ),
  /** As an iCalendar file. A calendar that is given it again after a change updates its entry. */
  'events.file': route({ event, pull }, async (s: Services, i): Promise<{ name: string; text: string }> => {
    const row = await s.threads.read(i.event, i.pull)
    const [view, { toCalendarFile }] = [s.calendar.view(row), await import('./file.ts')]
    return {
      name: plainFileName(`${view.title.replaceAll(/[/\\]/g, '-')}.ics`),
      text: toCalendarFile(view, row.revision, s.clock.now()),
    }
  }),
}
