import { KithError, toKithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { coalesced } from '../../base/tasks.ts'
import type { PersonId } from '../../identity/id.ts'
import { DELIVER, LETTER, openLetter, REFUSALS, type Kind, type Letter, type Party } from './letter.ts'
import type { Services } from './module.ts'

type Handler = (person: PersonId, request: Uint8Array) => Promise<Uint8Array>

/** Answers friends' requests, whether they come directly or through our inbox. */
export class Answers extends Part<Services> {
  /** Reads the inbox, and answers what can be answered. */
  readonly pull = coalesced(() => this.#pull())
  readonly #handlers = new Map<Kind, { run: Handler; ready: (person: PersonId) => boolean }>()

  constructor(services: Services) {
    super(services)
    services.roles.host.handle(DELIVER, (bytes) => this.#direct(bytes), 10)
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

  #filed(): { from: Party; letter: Letter }[] {
    const { store, people, letters } = this.services
    return store
      .all<Party & { letter: Uint8Array }>(
        'SELECT person AS id, agreement, letter FROM match_letters WHERE NOT answered',
      )
      .filter((from) => people.isFriend(from.id) && letters.isGenuine(from))
      .map((from) => ({ from, letter: LETTER.decode(from.letter) }))
  }

  async #pull(): Promise<void> {
    const { store, letters, events, clock } = this.services
    await letters.pull(this.pull)
    store.run('DELETE FROM match_letters WHERE at < ?', clock.now() - LIMITS.matchLifetimeMs)
    for (const { from, letter } of this.#filed()) {
      const body = await this.#answer(from.id, letter)
      if (body) await this.#reply(from, letter, body)
      events.changed('matching')
    }
  }

  #reply(to: Party, { id }: Letter, body: Letter['body']): Promise<void> {
    const { store, letters, events } = this.services
    return letters.post(to, { id, body }, () => {
      store.run('UPDATE match_letters SET answered = 1 WHERE person = ? AND id = ?', to.id, id)
      events.changed('matching')
    })
  }

  async #direct(bytes: Uint8Array): Promise<Uint8Array> {
    const { identity, people, letters } = this.services
    const opened = unlessRefused(() => openLetter(identity, bytes))
    // Every cause gets the same refusal. Otherwise anyone could write in a person's name to learn if they are our friend.
    // A letter whose body is a blob was written for the inbox, and may have been copied from there.
    if (
      !(opened?.letter.body instanceof Uint8Array) ||
      !people.isFriend(opened.from.id) ||
      !letters.isGenuine(opened.from)
    )
      throw new KithError('refused', 'It answers only its friends.')
    const { from, letter } = opened
    const body = (await this.#answer(from.id, letter)) ?? { code: 'pending' as const, message: '' }
    return letters.seal(from, { id: letter.id, body })
  }

  /** `undefined` means not yet. */
  async #answer(person: PersonId, letter: Letter): Promise<Letter['body'] | undefined> {
    const { letters, tasks } = this.services
    const handler = letter.kind && this.#handlers.get(letter.kind)
    if (!handler?.ready(person)) return undefined
    try {
      const request = await letters.contents(letter)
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
