import './tallies.css'
import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from '../kit/Button.tsx'
import { confirm } from '../kit/dialogs.tsx'
import { Note } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { names } from '../lib/names.ts'
import { call } from '../lib/node.ts'
import type { OpenPollView } from '../lib/types.ts'

export function OpenPollBox({ poll, isOwn }: { poll: OpenPollView; isOwn: boolean }): ReactNode {
  const { id, options, votes, mine, several, closed, voters } = poll
  const toggle = (option: string): void => {
    const others = several ? mine.filter((each) => each !== option) : []
    act(call('openPolls.vote', { poll: id, options: mine.includes(option) ? others : [...others, option] }))
  }
  const close = (): void =>
    confirm(
      t('Close this poll?'),
      t('The votes that have reached you count, and nobody can change theirs.'),
      t('Close the poll'),
      () => call('openPolls.close', { poll: id }),
    )
  const state = closed
    ? t('Closed')
    : several
      ? t('Choose any. Everyone sees your vote.')
      : t('Choose one. Everyone sees your vote.')
  return (
    <div className="poll" role="group" aria-label={t('Open poll')}>
      <div className="poll-choices">
        {options.map((option, at) => {
          const people = votes[option] ?? []
          const isMine = mine.includes(option)
          return (
            <button
              key={at}
              type="button"
              className="poll-choice open"
              disabled={closed}
              aria-pressed={isMine}
              data-selected={isMine || undefined}
              onClick={() => toggle(option)}
            >
              <bdi>
                {option} {isMine && <Check />}
              </bdi>
              <strong>{intl.formatNumber(people.length)}</strong>
              <span className="bar" aria-hidden>
                <span style={{ inlineSize: `${(100 * people.length) / Math.max(1, voters)}%` }} />
              </span>
              {people.length > 0 && <span className="hint">{names(people, 50)}</span>}
            </button>
          )
        })}
      </div>
      {poll.missed && (
        <Note caution>{t('The poll was closed before your last vote reached its author.')}</Note>
      )}
      <div className="row">
        <span className="hint grow">
          {t('{count, plural, one {# voter} other {# voters}}', { count: voters })} · {state}
        </span>
        {isOwn && !closed && (
          <Button className="small" onPress={close}>
            {t('Close the poll')}
          </Button>
        )}
      </div>
    </div>
  )
}
