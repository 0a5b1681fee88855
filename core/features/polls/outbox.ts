/** Our own submissions. Each is on disk before it is sent, and is sent again unchanged until the proxy has answered, or has been away for a month. */
import pLimit from 'p-limit'
import { z } from 'zod'
import { bytes32, format } from '../../base/codec.ts'
import { batches } from '../../base/collections.ts'
import { KithError, type ErrorCode } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Job } from '../../jobs/job.ts'
import type { Calls } from '../../roles/operator.ts'
import { TallyClient } from '../../roles/tally/client.ts'
import type { Observation } from '../../roles/tally/protocol.ts'
import { idOfTally, terms, type Terms } from '../../roles/tally/terms.ts'
import { submission } from '../../roles/tally/wire.ts'
import { compute } from '../../roles/tally/workers.ts'
import { isPending } from '../helpers/errands.ts'
import { helper } from '../helpers/helpers.ts'
import type { Services } from './module.ts'
import { hasBoard } from './tallies.ts'

/** The tally that a submission is for. `agreement` is its issuer's key, and `servers` are there if it has a board. */
const target = z.object({ terms, agreement: bytes32, servers: z.array(helper).max(2).optional() })
export type Target = z.infer<typeof target>
const TARGET = format('waiting submission', 1, target)
const SUBMISSION = format('submission', 1, submission)
/** Refusals that are final. After any other error the submission is tried again. */
const FINAL: ErrorCode[] = ['already-voted', 'not-eligible', 'tally-closed', 'not-found']

const TOPIC = 'vote/'

/**
 * `left`: it is in the proxy's inbox. `sent`: the proxy has accepted it. `told`: the person has also heard so.
 * `unreachable`: we have given up.
 */
export type State = 'waiting' | 'left' | 'sent' | 'told' | ErrorCode
type Row = Observation & { state: State; errand: Uint8Array; submission: Uint8Array | null }

export class Outbox extends Part<Services> {
  readonly #inTurn = pLimit(1)

  constructor(services: Services) {
    super(services)
    const { store, helperErrands, tallyBoards, jobs, events } = services
    const resume = (): void => (jobs.endRests(), jobs.poke())
    const move = (topic: string, state: State): void => {
      if (!topic.startsWith(TOPIC)) return
      const sql = "UPDATE tally_outbox SET state = ? WHERE tally = ? AND state = 'left'"
      store.run(sql, state, topic.slice(TOPIC.length))
      events.changed('tallies')
      resume()
    }
    helperErrands.answered.on(({ topic }) => move(topic, 'waiting'))
    helperErrands.expired.on((topic) => move(topic, 'unreachable'))
    tallyBoards.ready.on(() => this.waiting().length > 0 && resume())
  }

  /** Whether a submission is still on this device alone. */
  isHere(tally: string, state: State): boolean {
    return (
      state === 'waiting' ||
      (state === 'left' && this.services.helperErrands.whereIs(TOPIC + tally) === 'here')
    )
  }

  /** The ballots with a board that we have voted in. */
  withBoards(): Terms[] {
    return this.services.store
      .column<Uint8Array>('SELECT errand FROM tally_outbox WHERE length(key) = 0')
      .map((errand) => TARGET.decode(errand))
      .flatMap(({ terms, servers = [] }) => (hasBoard(servers) ? terms : []))
  }

  find(tally: string, key: Uint8Array): Pick<Row, 'value' | 'state'> | undefined {
    return this.services.store.get(
      'SELECT value, state FROM tally_outbox WHERE tally = ? AND key = ?',
      tally,
      key,
    )
  }

  /** A key is submitted once. Only someone who was not yet on the roll, or never got through, may try again. */
  put(to: Target, { key, value }: Observation): void {
    const { store, jobs, events } = this.services
    const tally = idOfTally(to.terms)
    const before = this.find(tally, key)
    if (before && before.state !== 'not-eligible' && before.state !== 'unreachable') return
    const sql = "REPLACE INTO tally_outbox VALUES (?, ?, ?, 'waiting', ?, NULL)"
    store.durably(() => store.run(sql, tally, key, value, TARGET.encode(to)))
    jobs.poke()
    events.changed('tallies')
  }

  /** For someone who is waiting to hear: fails with the proxy's refusal, or with `pending`. */
  async deliver(to: Target, observation: Observation, what: string): Promise<{ held: boolean }> {
    const tally = idOfTally(to.terms)
    this.put(to, observation)
    if (this.find(tally, observation.key)?.state === 'left')
      await this.services.helperErrands.pull(TOPIC + tally)
    const held = await this.send(tally).catch((cause: unknown) => {
      if (!(cause instanceof KithError) || FINAL.includes(cause.code)) throw cause
      const message = `Your ${what} is saved here, and goes out by itself. ${cause.message}`
      throw new KithError('pending', message, { cause })
    })
    const { state } = this.find(tally, observation.key) ?? {}
    if (state === 'left' && !this.isHere(tally, state)) return { held: true }
    if (state === 'left')
      throw new KithError(
        'pending',
        `Your ${what} is saved here, and goes out by itself when another device is in reach.`,
      )
    if (state !== 'sent' && state !== 'told')
      throw new KithError(state as ErrorCode, `The proxy has refused your ${what} (${state}).`)
    this.#mark(tally, observation.key, 'told')
    return { held }
  }

  waiting(): Job[] {
    const sql = "SELECT tally AS key, count(*) AS count FROM tally_outbox WHERE state = 'waiting' GROUP BY 1"
    return this.services.store
      .all<Pick<Job, 'key' | 'count'>>(sql)
      .map((job) => ({ ...job, version: String(job.count), title: 'Your vote, like or report' }))
  }

  giveUp(tally: string): void {
    const sql =
      "UPDATE tally_outbox SET state = 'unreachable', submission = NULL WHERE tally = ? AND state = 'waiting'"
    this.services.store.run(sql, tally)
  }

  send(tally: string): Promise<boolean> {
    const { store, helperErrands, jobs, events } = this.services
    return this.#inTurn(async () => {
      const waiting = store.all<Row>(
        "SELECT * FROM tally_outbox WHERE tally = ? AND state = 'waiting'",
        tally,
      )
      let held = false
      for (const rows of batches(waiting, LIMITS.tallySubmissionsAtOnce)) {
        const settle = (state: State): void => {
          store.durably(() => rows.forEach(({ key }) => this.#mark(tally, key, state)))
          events.changed('tallies')
          jobs.poke()
        }
        const { servers: helpers = [] } = TARGET.decode((rows[0] as Row).errand)
        try {
          // Under this device's own peer key, the pseudonym would hide nothing.
          held = await helperErrands.run({ topic: TOPIC + tally, helpers, as: 'nobody' }, (line) =>
            this.#submit(line, rows),
          )
          settle('sent')
        } catch (error) {
          if (
            isPending(error) &&
            rows.every((row) => row.submission) &&
            helperErrands.whereIs(TOPIC + tally)
          ) {
            settle('left')
            continue
          }
          if (error instanceof KithError && FINAL.includes(error.code)) settle(error.code)
          throw error
        }
      }
      return held
    })
  }

  async #submit(line: Calls, rows: Row[]): Promise<boolean> {
    const { identity, store, pool, tallyBoards } = this.services
    const { terms, agreement, servers = [] } = TARGET.decode((rows[0] as Row).errand)
    const client = new TallyClient(line, terms)
    const unmade = rows.filter((row) => !row.submission)
    if (unmade.length > 0) {
      const credential = { seed: identity.signingSeed, shared: identity.agreer.agree(agreement) }
      if (hasBoard(servers) && !tallyBoards.keys(terms)) await tallyBoards.pull(terms)
      // A ballot's proxy has no public key, so the counter's are all that a voter needs.
      const pinned = tallyBoards.keys(terms)
      if (!pinned && servers[0]?.inbox && servers[1]?.inbox)
        throw new KithError('pending', "The poll opens once a friend's computer that counts it has been on.")
      const keys = await (pinned
        ? compute(pool, 'combine', terms, pinned)
        : client.keys(pool, await compute(pool, 'pseudonym', client.id, credential)))
      const made = await compute(pool, 'submitAs', terms, keys, credential, unmade)
      const sql = 'UPDATE tally_outbox SET submission = ? WHERE tally = ? AND key = ?'
      store.durably(() =>
        made.forEach((each, n) => {
          const row = unmade[n] as Row
          store.run(sql, (row.submission = SUBMISSION.encode(each)), client.id, row.key)
        }),
      )
    }
    return (await client.submit(rows.map((row) => SUBMISSION.decode(row.submission as Uint8Array)))).held
  }

  #mark(tally: string, key: Uint8Array, state: State): void {
    const sql =
      'UPDATE tally_outbox SET state = ?, submission = iif(?, submission, NULL) WHERE tally = ? AND key = ?'
    this.services.store.run(sql, state, Number(state === 'left'), tally, key)
  }
}
