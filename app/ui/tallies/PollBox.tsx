import { useMutation, useQuery } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import { Radio, RadioGroup } from 'react-aria-components'
import type { PollView } from '../../../core/features/polls/views.ts'
import { Button } from '../kit/Button.tsx'
import { confirm } from '../kit/dialogs.tsx'
import { Await, Note, Problem } from '../kit/states.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import { href } from '../lib/router.ts'
import type { PostView } from '../lib/types.ts'
import { Bars } from './Bars.tsx'
import { CountServers } from './CountServers.tsx'
import { Stranded } from './Rerun.tsx'

const ASK_AGAIN_MS = 60_000

function Results({ poll: { options, counts, voters, threshold, mean } }: { poll: PollView }): ReactNode {
  if (!counts)
    return (
      <Note>
        {t(
          '{voters, plural, =0 {Nobody voted} one {Only one person voted} other {Only # people voted}}. The result is shown from {threshold} voters on, because with fewer it could give away who chose what.',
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
  if (vote.waiting) return t('Your vote is saved here, and goes out by itself when Kith can pass it on.')
  if (vote.left)
    return t(
      'Your vote has been sent, and is picked up when a friend’s computer is next on. You can close Kith.',
    )
  if (vote.refusal === 'unreachable')
    return t('The computer that takes the votes stayed away, so yours was not counted.')
  if (vote.refusal === 'already-voted') return t('You have already voted, on another device.')
  if (vote.refusal === 'not-eligible')
    return t('Only those who were in its audience when it was asked, and still are, can vote.')
  if (vote.refusal) return t('This poll takes no more votes, so yours was not counted.')
  return held
    ? t('Your vote is in. One of the computers that count it is away just now.')
    : t('Your vote is in.')
}

function Uncounted({ poll: { vote } }: { poll: PollView }): ReactNode {
  if (vote?.waiting || vote?.left)
    return (
      <Note caution>
        {t('The poll closed before your vote was confirmed, so it may not have been counted.')}
      </Note>
    )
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
        ? t(
            'Nobody can vote afterwards. Kith has heard of {voters, plural, one {# vote} other {# votes}}, and with fewer than {threshold} no result is shown.',
            {
              threshold,
              voters,
            },
          )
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
            ? t('Kith cannot find out just now how many have.')
            : poll.votersKnown &&
              t('So far: at least {voters}.', { voters: Math.max(voters, Number(vote?.left ?? false)) })}{' '}
          {ends &&
            t('It closes on {date}.', {
              date: intl.formatDate(ends, { dateStyle: 'medium', timeStyle: 'short' }),
            })}
        </span>
      </div>
    </>
  )
}

function Stage({ poll, own, isAway }: { poll: PollView; own: boolean; isAway: boolean }): ReactNode {
  if (poll.closed)
    return (
      <>
        <Results poll={poll} />
        <Uncounted poll={poll} />
      </>
    )
  if (poll.rerun)
    return (
      <Note>
        {t('This poll could not be counted, and has been asked again.')}{' '}
        <a href={href('post', poll.rerun)}>{t('Go to the new poll')}</a>
      </Note>
    )
  if (poll.stranded) return <Stranded poll={poll} />
  if (poll.counting)
    return (
      <Note>
        {t('Voting has ended. The result shows here once the two computers that count it have been on.')}
      </Note>
    )
  return <Ballot poll={poll} own={own} isAway={isAway} />
}

export function PollBox({ post }: { post: PostView }): ReactNode {
  const query = useKith('polls.get', { poll: post.id })
  // What this finds arrives as a change. The servers send no news by themselves.
  const asking = useQuery({
    queryKey: ['ask about a poll', post.id, query.data?.vote?.waiting],
    queryFn: () => call('polls.get', { poll: post.id, pull: true }),
    enabled: query.data?.closed === false && query.data.rerun === null,
    refetchInterval: ASK_AGAIN_MS,
  })
  return (
    <div className="poll">
      <Await query={query}>
        {(poll) => (
          <>
            <Stage poll={poll} own={post.own !== null} isAway={asking.isError} />
            {poll.authorIsProxy && (
              <p className="hint">
                {t('The author’s computer takes the votes, so they can tell who votes, but not how.')}
              </p>
            )}
            <CountServers proxies={poll.proxies} mixers={poll.mixers} counters={poll.counters} />
          </>
        )}
      </Await>
    </div>
  )
}
