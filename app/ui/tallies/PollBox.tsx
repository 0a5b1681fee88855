import { useMutation, useQuery } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { Radio, RadioGroup } from 'react-aria-components'
import type { PollView } from '../../../core/features/polls/views.ts'
import { helperName } from '../archives/HelperChoice.tsx'
import { Button } from '../kit/Button.tsx'
import { confirm } from '../kit/dialogs.tsx'
import { Await, Note, Problem } from '../kit/states.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { PostView } from '../lib/types.ts'
import { Bars } from './Bars.tsx'

const ASK_AGAIN_MS = 60_000

function Servers({ poll: { proxies, mixers, counters, authorIsProxy } }: { poll: PollView }): ReactNode {
  const [proxy = '', mixer = '', counter = ''] = [proxies, mixers, counters].map((stage) =>
    intl.formatList(stage.map(helperName)),
  )
  return (
    <p className="hint">
      {mixers.length === 0
        ? t(
            'Proxy: {proxy}. Counter: {counter}. Votes are secret unless they collude, which they must not.',
            { proxy, counter },
          )
        : t(
            'Proxy: {proxy}. Mixed by: {mixer}. Counter: {counter}. Votes are secret unless all of them collude, which they must not.',
            { proxy, mixer, counter },
          )}{' '}
      {authorIsProxy && t('The author runs the proxy, and so can tell who votes.')}
    </p>
  )
}

function Results({ poll: { options, counts, voters, threshold, mean } }: { poll: PollView }): ReactNode {
  if (!counts)
    return (
      <Note>
        {t(
          'Closed with no result. It needed {threshold, plural, one {# voter} other {# voters}}, and had {voters}.',
          { threshold, voters },
        )}
      </Note>
    )
  const rows = options.map((option) => ({ key: option, name: option, count: counts[option] ?? 0 }))
  return (
    <>
      <Bars label={t('Results')} whole={rows.reduce((sum, { count }) => sum + count, 0)} rows={rows} />
      <p className="muted">
        {t('Closed, with {voters, plural, one {# voter} other {# voters}}.', { voters })}{' '}
        {mean !== null &&
          t('The average is {mean}.', { mean: intl.formatNumber(mean, { maximumFractionDigits: 1 }) })}
      </p>
    </>
  )
}

function standingOf({ vote }: PollView, held: boolean): string | undefined {
  if (!vote) return undefined
  if (vote.waiting) return t('The proxy is away. Your vote is saved, and goes out when it is back.')
  if (vote.refusal === 'unreachable')
    return t('The proxy stayed away for a month, so your vote was not sent.')
  if (vote.refusal === 'already-voted') return t('You have already voted, on another device.')
  if (vote.refusal === 'not-eligible')
    return t('Only those who were in its audience when it was asked, and still are, can vote.')
  if (vote.refusal) return t('This poll takes no more votes, so yours was not counted.')
  return held ? t('Your vote is in. It waits at the proxy for a helper that is away.') : t('Your vote is in.')
}

function Uncounted({ poll: { vote } }: { poll: PollView }): ReactNode {
  if (vote?.waiting) return <Note caution>{t('The poll closed before the proxy confirmed your vote.')}</Note>
  if (!vote?.refusal || vote.refusal === 'already-voted') return null
  return (
    <Note caution>
      {vote.refusal === 'tally-closed'
        ? t('Your vote arrived after the close, and was not counted.')
        : t('Your vote was not counted.')}
    </Note>
  )
}

function Ballot({ poll, own, isAway }: { poll: PollView; own: boolean; isAway: boolean }): ReactNode {
  const { id, voters, threshold, ends } = poll
  // A vote that was given up can be cast again.
  const vote = poll.vote?.refusal === 'unreachable' ? null : poll.vote
  const [choice, setChoice] = useState<string | null>(null)
  const cast = useMutation({ mutationFn: (option: string) => call('polls.vote', { poll: id, option }) })
  const standing = cast.isPending ? undefined : standingOf(poll, cast.data?.held ?? false)
  const close = (): void =>
    confirm(
      t('Close this poll?'),
      voters < threshold
        ? t('Nobody can vote afterwards. Unless {threshold} have voted by now, there will be no result.', {
            threshold,
          })
        : t('Nobody can vote afterwards, and everyone sees the same result.'),
      t('Close the poll'),
      () => call('polls.close', { poll: id }),
    )
  return (
    <>
      <RadioGroup
        className={poll.rating ? 'poll-choices rating' : 'poll-choices'}
        aria-label={poll.rating ? t('Your rating') : t('Your vote')}
        value={vote ? (vote.refusal ? null : vote.option) : choice}
        onChange={setChoice}
        isReadOnly={vote !== null}
      >
        {poll.options.map((option) => (
          <Radio key={option} value={option} className="poll-choice">
            <bdi>{option}</bdi>
          </Radio>
        ))}
      </RadioGroup>
      {cast.error && !vote && <Problem error={cast.error} />}
      <div role="status">
        {standing && <Note caution={poll.vote?.waiting || poll.vote?.refusal !== null}>{standing}</Note>}
      </div>
      <div className="row">
        {(!vote || cast.isPending) && (
          <Button
            kind="primary"
            className="small"
            isDisabled={choice === null}
            isPending={cast.isPending}
            onPress={() => choice && cast.mutate(choice)}
          >
            {t('Vote')}
          </Button>
        )}
        {own && (
          <Button className="small" onPress={close}>
            {t('Close the poll')}
          </Button>
        )}
        <span className="hint grow">
          {!vote && t('A vote cannot be changed.')}{' '}
          {t('Results come at the close, if at least {threshold} have voted.', { threshold })}{' '}
          {isAway
            ? t('Its helpers do not answer, so Kith cannot say how many have.')
            : poll.votersKnown && t('So far: {voters}.', { voters })}{' '}
          {ends &&
            t('It closes on {date}.', {
              date: intl.formatDate(ends, { dateStyle: 'medium', timeStyle: 'short' }),
            })}
        </span>
      </div>
    </>
  )
}

export function PollBox({ post }: { post: PostView }): ReactNode {
  const query = useKith('polls.get', { poll: post.id })
  // What this finds arrives as a change. The servers send no news by themselves.
  const asking = useQuery({
    queryKey: ['ask about a poll', post.id, query.data?.vote?.waiting],
    queryFn: () => call('polls.get', { poll: post.id, pull: true }),
    enabled: query.data?.closed === false,
    refetchInterval: ASK_AGAIN_MS,
  })
  return (
    <div className="poll">
      <Await query={query}>
        {(poll) => (
          <>
            {poll.closed ? (
              <Results poll={poll} />
            ) : (
              <Ballot poll={poll} own={post.own !== null} isAway={asking.isError} />
            )}
            {poll.closed && <Uncounted poll={poll} />}
            <Servers poll={poll} />
          </>
        )}
      </Await>
    </div>
  )
}
