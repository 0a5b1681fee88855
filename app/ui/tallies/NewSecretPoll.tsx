import './tallies.css'
import { ListChecks, Star } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { AgreeingForm } from '../helpers/AgreeingForm.tsx'
import { HelperChoice } from '../helpers/HelperChoice.tsx'
import { AudiencePicker } from '../audience/AudiencePicker.tsx'
import { builtIn } from '../audience/expression.ts'
import { closeDialog } from '../kit/dialogs.tsx'
import { Field, Segments } from '../kit/fields.tsx'
import { Note } from '../kit/states.tsx'
import { tell } from '../kit/toasts.tsx'
import { t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { linesOf, MOST_HOURS, MOST_PEOPLE, wholeNumber } from './numbers.ts'

const KINDS = [
  { value: 'choice', label: t('One choice'), icon: <ListChecks /> },
  { value: 'rating', label: t('Rating from 1 to 5'), icon: <Star /> },
]

const [FEWEST, HOURS] = [t('Fewest voters for a result'), t('Hours until it closes')]

type Bound = { value: string; onChange: (value: string) => void }

interface Props {
  group: string | undefined
  audience: string
  /** These two are shared with the form of an open poll, so that switching loses nothing. */
  question: Bound
  lines: Bound
  onDone: () => void
}

export function NewSecretPoll({ group, audience, question, lines, onDone }: Props): ReactNode {
  const to = builtIn(audience) === 'public' ? 'friends' : audience
  const [form, setForm] = useState({
    ...{ kind: 'choice', to, threshold: '3', hours: '' },
    ...{ proxy: '', mixer: '', counter: '' },
  })
  const bind = (name: keyof typeof form): Bound => ({
    value: form[name],
    onChange: (value) => setForm((before) => ({ ...before, [name]: value })),
  })
  const rating = form.kind === 'rating'
  const options = rating ? [] : linesOf(lines.value)
  const submit = async (agreed: boolean): Promise<void> => {
    const { eligible, threshold } = await call('polls.create', {
      ...{ question: question.value, rating, options, group, to: form.to, agreed },
      threshold: wholeNumber(form.threshold, FEWEST, 1, MOST_PEOPLE),
      ...{ proxies: linesOf(form.proxy), mixers: linesOf(form.mixer), counters: linesOf(form.counter) },
      hours: form.hours === '' ? undefined : wholeNumber(form.hours, HOURS, 1, MOST_HOURS),
    })
    onDone()
    closeDialog()
    if (eligible < threshold)
      tell(
        t('This poll can have no result: it needs {threshold} voters, and {eligible} can vote.', {
          threshold,
          eligible,
        }),
      )
  }
  return (
    <AgreeingForm
      audience={form.to}
      action={t('Ask')}
      ready={question.value.trim() !== '' && (rating || options.length > 1)}
      submit={submit}
    >
      <Field label={t('Question')} autoFocus {...question} />
      <Segments label={t('Kind of poll')} options={KINDS} {...bind('kind')} />
      {!rating && <Field label={t('Options, one on each line')} rows={3} {...lines} />}
      {!group && <AudiencePicker neverPublic to={form.to} onChange={bind('to').onChange} />}
      <div className="tally-pair">
        <Field label={FEWEST} type="number" {...bind('threshold')} />
        <Field label={HOURS} placeholder={t('When you close it')} type="number" {...bind('hours')} />
      </div>
      <Note>{t('With fewer voters no result is shown, because it could give away who chose what.')}</Note>
      <details className="tally-more">
        <summary>{t('Choose who counts')}</summary>
        <div className="stack">
          <HelperChoice role="proxy" {...bind('proxy')} />
          <HelperChoice role="counter" {...bind('counter')} />
          <HelperChoice
            role="proxy"
            label={t('A third, who would have to collude too')}
            placeholder={t('None')}
            {...bind('mixer')}
          />
        </div>
      </details>
    </AgreeingForm>
  )
}
