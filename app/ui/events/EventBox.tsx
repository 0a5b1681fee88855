import './events.css'
import { CalendarDays, Download, MapPin } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { Segments } from '../kit/fields.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import { call, withShell } from '../lib/node.ts'
import type { Answer, EventView } from '../lib/types.ts'
import { RichText } from '../text/RichText.tsx'

const ANSWERS: { value: Answer; label: string }[] = [
  { value: 'yes', label: t('Going') },
  { value: 'maybe', label: t('Maybe') },
  { value: 'no', label: t('Not going') },
]

async function save(event: string): Promise<void> {
  const { name, text } = await call('events.file', { event })
  await withShell((shell) => shell.saveFile(name, new TextEncoder().encode(text)))
}

export function EventBox({ event, isPreview }: { event: EventView; isPreview: boolean }): ReactNode {
  const { id, title, at, place, details, cancelled, mine } = event
  const when = {
    weekday: 'long',
    day: 'numeric',
    month: 'long',
    year: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
    timeZoneName: 'short',
  } as const
  return (
    <section className="event" aria-label={t('Event')} data-cancelled={cancelled || undefined}>
      <div className="row tight">
        <h2 dir="auto">{title}</h2>
        {cancelled && <span className="tag caution">{t('Cancelled')}</span>}
      </div>
      <p className="event-fact">
        <CalendarDays />
        <time dateTime={at}>{intl.formatDate(at, when)}</time>
      </p>
      {place && (
        <p className="event-fact">
          <MapPin />
          <bdi>{place}</bdi>
        </p>
      )}
      <RichText text={details} folded />
      {!isPreview && (
        <>
          {!cancelled && (
            <Segments
              label={t('Are you going?')}
              options={ANSWERS}
              value={mine}
              onChange={(answer) => act(call('events.answer', { event: id, answer }))}
            />
          )}
          <ul className="hint" aria-label={t('Answers')}>
            {ANSWERS.filter(({ value }) => event[value].length > 0).map(({ value, label }) => (
              <li key={value}>
                <strong>
                  {t('{answer} ({count, number}):', { answer: label, count: event[value].length })}
                </strong>{' '}
                {names(event[value], 200)}
              </li>
            ))}
          </ul>
          <div className="row">
            <Button className="small" icon={Download} onPress={() => act(save(id))}>
              {t('Save to my calendar')}
            </Button>
          </div>
        </>
      )}
    </section>
  )
}
