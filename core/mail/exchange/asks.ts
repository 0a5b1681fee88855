import { toHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { peerOf } from '../../network/address.ts'
import { DELIVER, LETTER, openLetter, type Kind, type Letter, type Party } from './letter.ts'
import type { Services } from './module.ts'

/** After this long without a direct answer, the request goes to their inbox as well. */
const DIRECT_MS = 4 * SECOND
const POLL_MS = SECOND / 4
/** Answers are longer than requests, and must fit in one message too. */
const DIRECT_BYTES = LIMITS.roleMessageBytes / 4

export interface Question {
  person: PersonId
  kind: Kind
  /** Asking again under the same topic collects the answer to the earlier request. */
  topic: string
  /** How long to wait for an answer through the inbox, in ms. */
  wait: number
  /** What to tell the person when there is none yet, after the other's name. */
  pending: string
  /** Keep an answer that came by mail until `forget`, because using it may fail and asking again may take days. */
  keep?: boolean
}

export type Topic = Pick<Question, 'person' | 'kind' | 'topic'>

/** `state` is what the asker needs to read the answer. */
interface Prepared {
  state: Uint8Array
  request: Uint8Array
}

interface Answered {
  state: Uint8Array
  answer: Uint8Array
  /** Keeps an answer that came directly too, until `forget`. */
  keep: () => void
}
type Row = Prepared & { id: string; answer: Uint8Array | null }

/** Asks another person's node: directly where it can be reached, and otherwise through their inbox. */
export class Asks extends Part<Services> {
  readonly #running = new Map<string, Promise<Answered>>()

  /** Fails with `pending` when the request is queued. */
  ask(question: Question, prepare: () => Promise<Prepared>): Promise<Answered> {
    const topic = `${question.kind}/${question.topic}`
    const key = `${question.person}/${topic}`
    const asking =
      this.#running.get(key) ??
      this.#ask({ ...question, topic }, prepare).finally(() => this.#running.delete(key))
    this.#running.set(key, asking)
    return asking
  }

  /** Where a queued request stands. `undefined` means that there is none. */
  standing({ person, kind, topic }: Topic): 'waiting' | 'answered' | undefined {
    const { store, clock } = this.services
    const sql = `SELECT iif(answer IS NULL, 'waiting', 'answered') FROM match_asks WHERE person = ? AND topic = ? AND at >= ?`
    const since = clock.now() - LIMITS.matchLifetimeMs
    return store.column<'waiting' | 'answered'>(sql, person, `${kind}/${topic}`, since)[0]
  }

  forget({ person, kind, topic }: Topic): void {
    this.services.store.run(
      'DELETE FROM match_asks WHERE person = ? AND topic = ?',
      person,
      `${kind}/${topic}`,
    )
  }

  async #ask(question: Question, prepare: () => Promise<Prepared>): Promise<Answered> {
    const { store, people, letters, answers, events, tasks, clock } = this.services
    const { person, kind, topic } = question
    const name = quoted(people.view(person).name)
    const to = letters.party(person)
    if (!to)
      throw new KithError(
        'unknown-person',
        `${name} is not your friend, and has not asked to be. Send an invite.`,
      )
    store.run('DELETE FROM match_asks WHERE at < ?', clock.now() - LIMITS.matchLifetimeMs)
    const saved = (): Row | undefined =>
      store.get('SELECT * FROM match_asks WHERE person = ? AND topic = ?', person, topic)
    if (saved()?.answer === null) await answers.pull()
    const queued = saved()
    const { id, state, request } = queued ?? { id: toHex(randomBytes(16)), ...(await prepare()) }

    let direct: Letter | 'held' | undefined
    if (!queued?.answer && request.length <= DIRECT_BYTES) {
      const calling = tasks.track(this.#call(to, letters.seal(to, { id, kind, body: request }), id))
      await clock.atMost(
        DIRECT_MS,
        calling.then((reply) => (direct = reply)),
      )
    }
    const arrived = (): Letter | undefined => {
      if (typeof direct === 'object') return direct
      const answer = saved()?.answer
      return answer ? LETTER.decode(answer) : undefined
    }
    if (!queued && !arrived()) {
      const values = [person, topic, id, clock.now(), state, request]
      await letters.post(to, { id, kind, body: request }, () =>
        store.run('REPLACE INTO match_asks VALUES (?, ?, ?, ?, ?, ?, NULL)', ...values),
      )
      events.changed('matching')
    }
    const end = clock.monotonic() + question.wait
    while (!arrived() && direct !== 'held' && clock.monotonic() < end && !tasks.stopped) {
      await clock.sleep(POLL_MS)
      await answers.pull()
    }

    const forget = (): number => store.run('DELETE FROM match_asks WHERE person = ? AND id = ?', person, id)
    const letter = arrived()
    const answer =
      letter &&
      (await letters.contents(letter).catch((error: unknown) => {
        if (!(error instanceof KithError)) throw error
        forget()
        throw new KithError(error.code, `${name} did not answer this: ${error.message}`)
      }))
    if (!answer) throw new KithError('pending', `${name} ${question.pending}`)
    if (!question.keep || typeof direct === 'object') forget()
    const keep = (): void => {
      const values = [person, topic, id, clock.now(), state, request, LETTER.encode(letter)]
      store.run('INSERT OR IGNORE INTO match_asks VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
    }
    return { state, answer, keep }
  }

  /** `held` means that their node has the request, and waits for its owner's consent. */
  async #call(to: Party, sealed: Uint8Array, id: string): Promise<Letter | 'held' | undefined> {
    const { identity, roles, people, walls, letters } = this.services
    // Their key file says where they listen.
    if (letters.addresses(to.id).length === 0 && people.isFriend(to.id)) await walls.pull([to.id])
    // Each device should hear the request once, and any of its addresses finds it.
    for (const [address = ''] of Map.groupBy(letters.addresses(to.id), peerOf).values()) {
      try {
        const { from, letter } = openLetter(identity, await roles.line.call(address, DELIVER, sealed))
        if (from.id !== to.id || !letters.isGenuine(from) || letter.id !== id || letter.kind) continue
        letters.noteAddresses(to.id, [...new Set([address, ...letter.addresses])].slice(0, LIMITS.addresses))
        return 'code' in letter.body && letter.body.code === 'pending' ? 'held' : letter
      } catch {
        // Try their next device. If none answers, the request goes to their inbox.
      }
    }
    return undefined
  }
}
