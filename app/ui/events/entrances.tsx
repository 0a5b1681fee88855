/** Where other screens lead to events. The rest loads when it is first shown. */
import { CalendarPlus } from 'lucide-react'
import { lazy, Suspense, type ReactNode } from 'react'
import { IconButton } from '../kit/Button.tsx'
import { showDialog } from '../kit/dialogs.tsx'
import { Loading } from '../kit/states.tsx'
import { t } from '../lib/i18n.ts'
import type { Destination, EventView } from '../lib/types.ts'

const EventForm = lazy(async () => ({ default: (await import('./EventForm.tsx')).EventForm }))
const EventBox = lazy(async () => ({ default: (await import('./EventBox.tsx')).EventBox }))

export function EventButton({ place }: { place: Destination }): ReactNode {
  const open = (): void => showDialog(t('New event'), <EventForm place={place} />, 'wide')
  return <IconButton label={t('New event')} icon={CalendarPlus} onPress={open} />
}

export function showEventEditor(event: EventView): void {
  showDialog(t('Change the event'), <EventForm event={event} />, 'wide')
}

export function Event(props: { event: EventView; isPreview: boolean }): ReactNode {
  return (
    <Suspense fallback={<Loading />}>
      <EventBox {...props} />
    </Suspense>
  )
}
