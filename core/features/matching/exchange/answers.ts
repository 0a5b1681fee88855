import { toHex } from '../../../base/bytes.ts'
import { hash, randomBytes } from '../../../base/crypto.ts'
import { KithError, toKithError, unlessRefused } from '../../../base/errors.ts'
import { DAY, LIMITS } from '../../../base/limits.ts'
import { coalesced } from '../../../base/tasks.ts'
import type { PersonId } from '../../../identity/id.ts'
import type { Services } from '../module.ts'
import { checkSize } from '../toolkit/protocol.ts'
import { DELIVER, LETTER, openLetter, REFUSALS, type Kind, type Letter, type Party } from './letter.ts'

type Handler = (person: PersonId, request: Uint8Array) => Promise<Uint8Array>

/** Answers friends' requests, whichever way they come, and keeps count of how much each has asked. */
export class Answers {
  /** Reads the inbox, and answers what can be answered. */
  readonly pull = coalesced(() => this.#pull())
  readonly #services: Services
  readonly #handlers = new Map<Kind, { run: Handler; ready: (person: PersonId) => boolean }>()

  constructor(services: Services) {
    this.#services = services
    services.roles.host.handle(
      DELIVER,
      (bytes) => this.#direct(bytes),
      () => 10,
    )
  }

  /** A request waits until it is `ready`. A `KithError` that `run` throws goes to the asker. */
  handle(kind: Kind, run: Handler, ready: (person: PersonId) => boolean = () => true): void {
    this.#handlers.set(kind, { run, ready })
  }

  /** The friends whose request of this kind has not been answered. */
  waiting(kind: Kind): PersonId[] {
    return [...new Set(this.#filed().flatMap(({ from, letter }) => (letter.kind === kind ? from.id : [])))]
  }

  async decline(person: PersonId, kind: Kind): Promise<void> {
    for (const { from, letter } of this.#filed()) {
      if (from.id === person && letter.kind === kind)
        await this.#reply(from, letter, { code: 'refused', message: 'They would rather not compare.' })
    }
  }

  /** Counts a request against the day's allowance. Its first repeat is free, as it may come by both ways. */
  charge(
    person: PersonId,
    rate: keyof typeof LIMITS.matchRates,
    request: Uint8Array,
    elements: number,
  ): void {
    const { store, clock } = this.#services
    const { most, daily, least } = LIMITS.matchRates[rate]
    checkSize(elements, most)
    const digest = toHex(hash('match-request', request))
    store.transaction(() => {
      store.run('DELETE FROM match_charges WHERE at < ?', clock.now() - DAY)
      const sql = 'SELECT count(*) FROM match_charges WHERE person = ? AND rate = ? AND digest GLOB ?'
      const earlier = store.number(sql, person, rate, `${digest}/*`)
      const cost = earlier === 1 ? 0 : Math.max(least, elements)
      const values = [person, rate, `${digest}/${toHex(randomBytes(8))}`, clock.now(), cost]
      store.run('INSERT INTO match_charges VALUES (?, ?, ?, ?, ?)', ...values)
      if (
        store.number('SELECT sum(cost) FROM match_charges WHERE person = ? AND rate = ?', person, rate) >
        daily
      )
        throw new KithError('busy', 'You have asked them as much as a day allows. Try again tomorrow.')
    })
  }

  #filed(): { from: Party; letter: Letter }[] {
    const { store, people, mailbox } = this.#services
    return store
      .all<Party & { letter: Uint8Array }>(
        'SELECT person AS id, agreement, letter FROM match_letters WHERE NOT answered',
      )
      .filter((from) => people.isFriend(from.id) && mailbox.isGenuine(from))
      .map((from) => ({ from, letter: LETTER.decode(from.letter) }))
  }

  async #pull(): Promise<void> {
    const { store, mailbox, events, clock } = this.#services
    await mailbox.pull(this.pull)
    store.run('DELETE FROM match_letters WHERE at < ?', clock.now() - LIMITS.matchLifetimeMs)
    for (const { from, letter } of this.#filed()) {
      const body = await this.#answer(from.id, letter)
      if (body) await this.#reply(from, letter, body)
      events.changed('matching')
    }
  }

  #reply(to: Party, { id }: Letter, body: Letter['body']): Promise<void> {
    const { store, mailbox, events } = this.#services
    return mailbox.post(to, { id, body }, () => {
      store.run('UPDATE match_letters SET answered = 1 WHERE person = ? AND id = ?', to.id, id)
      events.changed('matching')
    })
  }

  async #direct(bytes: Uint8Array): Promise<Uint8Array> {
    const { identity, people, mailbox } = this.#services
    const opened = unlessRefused(() => openLetter(identity, bytes))
    // One refusal for every cause, or writing in someone's name would tell whether they are our friend.
    // A letter without its own body was written for the inbox, from which others can copy it.
    if (
      !(opened?.letter.body instanceof Uint8Array) ||
      !people.isFriend(opened.from.id) ||
      !mailbox.isGenuine(opened.from)
    )
      throw new KithError('refused', 'It answers only its friends.')
    const { from, letter } = opened
    const body = (await this.#answer(from.id, letter)) ?? { code: 'pending' as const, message: '' }
    return mailbox.seal(from, { id: letter.id, body })
  }

  /** `undefined` means not yet. */
  async #answer(person: PersonId, letter: Letter): Promise<Letter['body'] | undefined> {
    const { mailbox, tasks } = this.#services
    const handler = letter.kind && this.#handlers.get(letter.kind)
    if (!handler?.ready(person)) return undefined
    try {
      const request = await mailbox.contents(letter)
      return request && (await handler.run(person, request))
    } catch (error) {
      if (tasks.stopped) return undefined
      const code = REFUSALS.find((each) => each === toKithError(error).code)
      if (code) return { code, message: toKithError(error).message.slice(0, 400) }
      tasks.log(`answering a request to match: ${toKithError(error).message}`)
      return { code: 'refused', message: 'Their Kith could not answer. Try again later.' }
    }
  }
}
