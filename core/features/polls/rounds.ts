/** A group's counts, as its administrator announces them among the helpers of the signed header. */
import { fromHex, utf8 } from '../../base/bytes.ts'
import { hash } from '../../base/crypto.ts'
import { keyOf } from '../../identity/id.ts'
import { terms, type Terms } from '../../roles/tally/terms.ts'
import type { Card, GroupId } from '../../spaces/group/card.ts'
import type { Header } from '../../spaces/group/header.ts'
import { helper, type Helper } from '../helpers/helpers.ts'
import { TOPIC_WIDTH } from './topics.ts'

export type Kind = 'trends' | 'reports'
/** `past` is the last period of trends that ended. */
export type Slot = Kind | 'past'

export interface Round {
  proxy: Helper
  counter: Helper
  /** In hex. */
  issuer: string
  threshold: number
  starts: number
  /** 0 for reports, which go on. */
  ends: number
}

const WRITTEN = /^1 ([0-9a-f]{64}) (\d{1,6}) (\d{1,15}) (\d{1,15})$/

export function readRound({ helpers }: Header, slot: Slot): Round | undefined {
  const [, issuer, ...numbers] = WRITTEN.exec(helpers[slot] ?? '') ?? []
  const [threshold = 0, starts = 0, ends = 0] = numbers.map(Number)
  const [proxy, counter] = [`${slot}/proxy`, `${slot}/counter`].map(
    (name) => helper.safeParse({ address: helpers[name], operator: helpers[`${name}/operator`] }).data,
  )
  return issuer && proxy && counter ? { proxy, counter, issuer, threshold, starts, ends } : undefined
}

export function withRound(
  helpers: Header['helpers'],
  slot: Slot,
  round: Round | undefined,
): Header['helpers'] {
  const others = Object.fromEntries(Object.entries(helpers).filter(([name]) => name.split('/')[0] !== slot))
  if (!round) return others
  const { issuer, threshold, starts, ends } = round
  const server = (role: 'proxy' | 'counter'): Header['helpers'] => {
    const { address, operator } = round[role]
    return { [`${slot}/${role}`]: address, ...(operator && { [`${slot}/${role}/operator`]: operator }) }
  }
  const written = `1 ${issuer} ${threshold} ${starts} ${ends}`
  return { ...others, [slot]: written, ...server('proxy'), ...server('counter') }
}

/** When the next period starts. It keeps to the schedule even if the administrator was away, so likes made meanwhile count. */
export function nextStart({ starts, ends }: Round, now: number): number {
  return now < ends ? now : now - ((now - ends) % (ends - starts))
}

export function bindingOf(group: GroupId, { admin, secret }: Card, kind: Kind, starts: number): Uint8Array {
  return hash('tally-group', fromHex(group), keyOf(admin), secret, utf8(kind), utf8(String(starts)))
}

/** `undefined` when they make no sound tally, as with one node in both roles. */
export function termsOf(group: GroupId, card: Card, kind: Kind, round: Round): Terms | undefined {
  const isReports = kind === 'reports'
  const rule = { type: 'threshold', least: round.threshold }
  return terms.safeParse({
    binding: bindingOf(group, card, kind, round.starts),
    steward: fromHex(round.issuer),
    stages: [[round.proxy.address], [round.counter.address]],
    domain: 1,
    keys: { type: 'released', width: isReports ? 1 : TOPIC_WIDTH, rule, rolling: isReports },
    quorum: round.threshold,
    restricted: isReports,
    ends: round.ends || undefined,
  }).data
}
