import { CalendarCheck, CalendarX, Pencil } from 'lucide-react'
import { showEventEditor } from '../events/entrances.tsx'
import { confirm } from '../kit/dialogs.tsx'
import type { Action } from '../kit/menus.tsx'
import { act } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import { call } from '../lib/node.ts'
import type { EventView } from '../lib/types.ts'

/** What the menu of your own post gains when it is an event. */
export function eventActions(event: EventView): Action[] {
  const set = (cancelled: boolean): Promise<void> =>
    call('events.update', { event: event.id, cancelled }).then(warnOfOutdated)
  if (event.cancelled)
    return [{ label: t('Put it back on'), icon: CalendarCheck, run: () => act(set(false)) }]
  const cancel = (): void =>
    confirm(
      t('Call this event off?'),
      t('Every guest who has not said no is told, when their Kith is next open.'),
      t('Call it off'),
      () => set(true),
    )
  return [
    { label: t('Change'), icon: Pencil, run: () => showEventEditor(event) },
    { label: t('Call it off'), icon: CalendarX, run: cancel },
  ]
}
