import { useQuery } from '@tanstack/react-query'
import { useState, type ReactNode } from 'react'
import type { CountView } from '../../../core/features/polls/views.ts'
import { AgreeingForm } from '../helpers/AgreeingForm.tsx'
import { HelperChoice } from '../helpers/HelperChoice.tsx'
import { Button } from '../kit/Button.tsx'
import { closeDialog, confirm, showDialog } from '../kit/dialogs.tsx'
import { Field, Tick } from '../kit/fields.tsx'
import { Offer } from '../kit/Offer.tsx'
import { Await, Problem } from '../kit/states.tsx'
import { act } from '../kit/toasts.tsx'
import { intl, t } from '../lib/i18n.ts'
import { call } from '../lib/node.ts'
import { useKith } from '../lib/queries.ts'
import type { GroupView } from '../lib/types.ts'
import { OutsideLink } from '../text/links.tsx'
import { Bars } from './Bars.tsx'
import { CountServers } from './CountServers.tsx'
import { MOST_PEOPLE, wholeNumber } from './numbers.ts'

type Kind = 'trends' | 'reports'
const MOST_TRENDS = 10
const HOW_MANY = t('How many different members it takes')
const EXCERPT = 200
const ASK_AGAIN_MS = 60_000

function Start({ group, kind }: { group: string; kind: Kind }): ReactNode {
  const [threshold, setThreshold] = useState('3')
  const [proxy, setProxy] = useState('')
  const [counter, setCounter] = useState('')
  const servers = { proxy: proxy.trim() || undefined, counter: counter.trim() || undefined }
  return (
    <AgreeingForm
      action={t('Start')}
      submit={(agreed) =>
        call('counts.start', {
          group,
          kind,
          threshold: wholeNumber(threshold, HOW_MANY, 2, MOST_PEOPLE),
          ...servers,
          agreed,
        }).then(closeDialog)
      }
    >
      <p className="muted">
        {kind === 'trends'
          ? t(
              'Each week, the group sees the hashtags and links that enough members liked. Members choose whether to take part.',
            )
          : t('You see a post once enough members have reported it, and are not told who they are.')}
      </p>
      <Field label={HOW_MANY} type="number" value={threshold} onChange={setThreshold} />
      <details className="tally-more">
        <summary>{t('Choose who counts')}</summary>
        <div className="stack">
          <HelperChoice role="proxy" value={proxy} onChange={setProxy} />
          <HelperChoice role="counter" value={counter} onChange={setCounter} />
        </div>
      </details>
    </AgreeingForm>
  )
}

/** Asks the counter for news, which arrives as a change. */
function News({ group, kind, count }: { group: string; kind: Kind; count: CountView }): ReactNode {
  const { error, refetch } = useQuery({
    queryKey: ['ask the counter', kind, group, count],
    queryFn: () => call(`${kind}.list`, { group, pull: true }),
    gcTime: 0,
    refetchInterval: ASK_AGAIN_MS,
  })
  return (
    <>
      {error && <Problem error={error} retry={refetch} />}
      <CountServers proxies={[count.proxy]} counters={[count.counter]} />
    </>
  )
}

function Trends({
  group,
  count,
  shares,
}: {
  group: GroupView
  count: CountView
  shares: boolean
}): ReactNode {
  const date = intl.formatDate(count.ends ?? undefined, { dateStyle: 'medium', timeStyle: 'short' })
  return (
    <section className="card section" aria-label={t('Trends')}>
      <h2>{t('Trends')}</h2>
      <Await query={useKith('trends.list', { group: group.id })}>
        {(trends) =>
          trends[0] ? (
            <Bars
              label={t('Members who liked each, in the last period')}
              whole={trends[0].count}
              rows={trends.slice(0, MOST_TRENDS).map((trend) => ({
                ...trend,
                name: <OutsideLink href={trend.key}>{trend.key}</OutsideLink>,
              }))}
            />
          ) : (
            <p className="muted">{t('No trends yet.')}</p>
          )
        }
      </Await>
      {group.member && (
        <Tick
          label={t('Count the hashtags and links of posts that I react to')}
          hint={t('One shows only if {threshold} members liked it in a period. This one ends on {date}.', {
            threshold: count.threshold,
            date,
          })}
          isSelected={shares}
          onChange={(next) => act(call('trends.share', { group: group.id, shares: next }))}
        />
      )}
      <News group={group.id} kind="trends" count={count} />
    </section>
  )
}

function Reports({ group, count }: { group: string; count: CountView }): ReactNode {
  const remove = (post: string): void =>
    confirm(
      t('Remove this post from the group?'),
      t('It leaves every member’s device, with its comments. Someone may have kept a copy.'),
      t('Remove'),
      () => call('groups.removePost', { group, post }),
    )
  return (
    <section className="card section" aria-label={t('Reports')}>
      <h2>{t('Reports')}</h2>
      <Await query={useKith('reports.list', { group })}>
        {(reports) =>
          reports.length === 0 ? (
            <p className="muted">
              {t('Nothing to look at. A post shows here once {threshold} members have reported it.', {
                threshold: count.threshold,
              })}
            </p>
          ) : (
            reports.map(({ post, text, count }) => (
              <div className="row" key={post}>
                <div className="grow">
                  <p dir="auto">{text?.slice(0, EXCERPT) ?? t('A post that you cannot read')}</p>
                  <p className="hint">{t('Reported by {count, number} members', { count })}</p>
                </div>
                <Button onPress={() => act(call('reports.dismiss', { group, post }))}>{t('Keep')}</Button>
                <Button onPress={() => remove(post)}>{t('Remove')}</Button>
              </div>
            ))
          )
        }
      </Await>
      <News group={group} kind="reports" count={count} />
    </section>
  )
}

const isFounder = ({ own, founder }: GroupView): boolean => own !== null && founder.relation === 'me'

export function GroupCounts({ group }: { group: GroupView }): ReactNode {
  const counts = useKith('counts.get', { group: group.id }).data
  return (
    <>
      {counts?.trends && <Trends group={group} count={counts.trends} shares={counts.sharesLikes} />}
      {counts?.reports && isFounder(group) && <Reports group={group.id} count={counts.reports} />}
    </>
  )
}

/** For the founder: what trends and reports are, and their switches. */
export function CountOffers({ group }: { group: GroupView }): ReactNode {
  const counts = useKith('counts.get', { group: group.id }).data
  if (!counts || !isFounder(group)) return null
  const toggle = (kind: Kind, start: string, stop: string): ReactNode => {
    const turnOff = (): void =>
      confirm(stop, t('What has been counted so far is no longer shown.'), t('Stop'), () =>
        call('counts.stop', { group: group.id, kind }),
      )
    return (
      <Button
        className="small"
        onPress={counts[kind] ? turnOff : () => showDialog(start, <Start group={group.id} kind={kind} />)}
      >
        {counts[kind] ? stop : start}
      </Button>
    )
  }
  return (
    <>
      <Offer
        title={t('Trends')}
        detail={t('Each week, show which hashtags and links several members liked, but not who liked them.')}
      >
        {toggle('trends', t('Count trends'), t('Stop counting trends'))}
        {counts.trends && (
          <Button
            className="small"
            onPress={() => act(call('trends.close', { group: group.id }), t('A new period has begun.'))}
          >
            {t('End this period now')}
          </Button>
        )}
      </Offer>
      <Offer
        title={t('Reports')}
        detail={t('Let members report a post. You see it once several have, and are not told who they are.')}
      >
        {toggle('reports', t('Take reports'), t('Stop taking reports'))}
      </Offer>
    </>
  )
}
