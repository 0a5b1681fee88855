import type { ReactNode } from 'react'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { useFormDraft } from '../lib/form-draft.ts'
import { DialogForm } from '../kit/dialogs.tsx'
import { Field } from '../kit/fields.tsx'
import { t } from '../lib/i18n.ts'
import { warnOfOutdated } from '../kit/outdated.ts'
import { call } from '../lib/node.ts'
import type { Destination, EventView } from '../lib/types.ts'

/** As a `datetime-local` field wants it. */
function localTime(time: string): string {
  const date = new Date(time)
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
}

/** Makes an event in `place`, or changes `event`. */
export function EventForm({ place = {}, event }: { place?: Destination; event?: EventView }): ReactNode {
  const { form, bind, clear } = useFormDraft(`event/${event?.id ?? place.chat ?? place.group ?? ''}`, {
    ...{ title: event?.title ?? '', at: event ? localTime(event.at) : '' },
    ...{ place: event?.place ?? '', details: event?.details ?? '', to: place.to ?? 'friends' },
  })
  const submit = async (): Promise<void> => {
    // A time that was not touched is not sent, because this field drops its seconds.
    const at = event && form.at === localTime(event.at) ? event.at : new Date(form.at).toISOString()
    const plan = { ...form, at }
    warnOfOutdated(
      await (event
        ? call('events.update', { ...plan, event: event.id })
        : call('events.create', { ...place, ...plan })),
    )
    clear()
  }
  return (
    <DialogForm
      action={event ? t('Save') : t('Invite')}
      ready={form.title.trim() !== '' && form.at !== '' && form.to !== ''}
      submit={submit}
    >
      <Field label={t('What is happening?')} autoFocus {...bind('title')} />
      <Field
        label={t('When')}
        type="datetime-local"
        hint={t('In your own time zone. Each guest sees it in theirs.')}
        {...bind('at')}
      />
      <Field label={t('Where')} {...bind('place')} />
      <Field label={t('Anything else')} rows={2} {...bind('details')} />
      {place.to !== undefined && <AudiencePicker to={form.to} onChange={bind('to').onChange} />}
      <p className="hint">
        {event
          ? t('Guests are told of a new time or place.')
          : t('Every guest sees who has answered, and what.')}
      </p>
    </DialogForm>
  )
}
