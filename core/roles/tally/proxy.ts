/** The proxy, which knows which pseudonym submits and not what, and the mixers that may follow it. */
import { uint32, utf8 } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { hash } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { HOUR, SECOND } from '../../base/limits.ts'
import { coalesced } from '../../base/tasks.ts'
import { spread } from '../../base/workers.ts'
import { peerOf } from '../../network/address.ts'
import type { Asker } from '../host.ts'
import { asDevice, type Calls } from '../operator.ts'
import { OFFER } from '../procedure.ts'
import type { Hosting } from '../roles.ts'
import { Queue } from './queue.ts'
import { ringOf } from './ring.ts'
import {
  closedTally,
  requireFrom,
  requireIssuer,
  seedOf,
  sideOf,
  type Served,
  type ServedTallies,
} from './served.ts'
import { allowanceOf, leadOf, nodesOf, widthOf } from './terms.ts'
import type { Claim, Placed, Standing, Submission } from './wire.ts'
import { CHECK, CLOSE, ENROL, FINISH, GATHER, HAND, KEYS, REVEAL, STANDING, SUBMIT } from './wire.ts'
import { compute } from './workers.ts'

const RETRY_MS = 20 * SECOND
const PROBE_MS = 2 * SECOND
const PASS_MS = 30 * SECOND
const KEY_BYTES = 32
/** Each reader checks every notice, so beyond this many voters only every so many is pinned. */
const PINNED_EVERY = 64

export class Proxy {
  readonly #hosting: Hosting
  readonly #tallies: ServedTallies
  readonly #queue: Queue
  /** The ballots whose close is on their board, and whose votes still wait for the counter. */
  readonly #pinnedClose = new Set<string>()
  readonly #passes = new Map<string, () => Promise<void>>()

  constructor(hosting: Hosting, tallies: ServedTallies) {
    this.#hosting = hosting
    this.#tallies = tallies
    this.#queue = new Queue(hosting.store, tallies)
    const { host } = hosting.roles
    host.handle(KEYS, ({ tally }) => this.#first(tally).announcements)
    host.handle(
      ENROL,
      ({ tally, serial, roll, signature }) => this.#enrol(this.#first(tally), serial, roll, signature),
      ({ roll }) => roll.length / KEY_BYTES,
    )
    host.handle(
      SUBMIT,
      ({ tally, submissions }) => this.#submit(this.#first(tally), submissions),
      ({ submissions }) =>
        submissions.reduce((sum, each) => sum + (each.points.length + each.proof.length) / 16, 0),
    )
    host.handle(CLOSE, async ({ tally, signature }, { byMail }) => {
      const served = this.#lead(tally)
      requireIssuer(served, signature, utf8('close'))
      if (served.mail && !served.closed && !byMail) await this.#takeWaitingVotes()
      this.#close(tally)
      // It is closed either way. If another server is away, we go on trying.
      await this.#passAWhile(tally).catch(() => undefined)
      return null
    })
    host.handle(STANDING, ({ tally }) => this.#standing(tally), 20)
    host.handle(GATHER, ({ tally, close }, asker) => this.#gather(this.#first(tally), close, asker))
    host.handle(HAND.proxy, ({ tally, items }, asker) =>
      this.#take(tallies.get(tally, 'proxy'), items, asker),
    )
    host.handle(FINISH.proxy, async ({ tally, standing }, asker) => {
      const { terms, stage } = tallies.get(tally, 'proxy')
      requireFrom(stage > 0 ? [leadOf(terms, stage - 1)] : [], asker)
      if (standing.closed) this.#close(tally, standing.participants)
      await this.#pass(tally)
      return null
    })
    host.handle(CHECK, async (input, asker) => (await this.#unblind(input, asker)).map((key) => key !== null))
    host.handle(REVEAL, (input, asker) => this.#unblind(input, asker))
    hosting.tasks.repeat(
      'passing on submissions',
      () => RETRY_MS,
      async () => {
        const due = hosting.store.column<string>(
          'SELECT id FROM tally_served WHERE due <= ?',
          hosting.clock.now(),
        )
        if (due.some((id) => this.#awaitsInbox(tallies.get(id, 'proxy')))) await host.operator?.readInbox()
        return Promise.allSettled(due.map((id) => this.#pass(id)))
      },
    )
  }

  #first(id: string): Served {
    const served = this.#tallies.get(id, 'proxy')
    if (served.stage > 0) throw new KithError('refused', 'It only mixes this tally. Ask its proxy.')
    const isOver = this.#hosting.clock.now() >= (served.terms.ends ?? Infinity) && !this.#awaitsInbox(served)
    return { ...served, closed: Number(served.closed || isOver) }
  }

  /** A proxy that slept through the end of a ballot first takes the votes that were left for it in time. */
  #awaitsInbox({ mail, closed, terms }: Served): boolean {
    const { hasInbox, operator } = this.#hosting.roles.host
    return !!mail && !closed && hasInbox && (operator?.readUntil() ?? 0) < (terms.ends ?? 0)
  }

  /** Votes that were left before a close must count. If they cannot be read now, the close joins them in the inbox. */
  async #takeWaitingVotes(): Promise<void> {
    const [{ hasInbox, operator }, asked] = [this.#hosting.roles.host, this.#hosting.time.now()]
    await operator?.readInbox()
    if (hasInbox && (operator?.readUntil() ?? 0) < asked)
      throw new KithError('busy', 'It has yet to read the votes that wait for it. Try again later.')
  }

  #lead(id: string): Served {
    const served = this.#first(id)
    if (served.leads) return served
    throw new KithError('refused', 'It is not the first proxy of this tally. Ask that one.')
  }

  #enrol(served: Served, serial: number, roll: Uint8Array, signature: Uint8Array): null {
    const { store } = this.#hosting
    requireIssuer(served, signature, utf8('enrol'), uint32(serial), roll)
    store.durably(() => {
      const sql = 'UPDATE tally_served SET serial = ? WHERE id = ? AND serial < ? AND NOT closed'
      if (!store.run(sql, serial, served.id, serial)) return
      const before = store.run('DELETE FROM tally_roll WHERE tally = ?', served.id)
      this.#tallies.charge(served, 4 * (roll.length - before * KEY_BYTES))
      for (let at = 0; at < roll.length; at += KEY_BYTES)
        store.run(
          'INSERT OR IGNORE INTO tally_roll VALUES (?, ?)',
          served.id,
          roll.subarray(at, at + KEY_BYTES),
        )
    })
    return null
  }

  async #submit(served: Served, submissions: Submission[]): Promise<{ repeats: number; held: boolean }> {
    const { id, terms, seed } = served
    const fresh = submissions
      .map((each) => ({
        ...each,
        mark: hash('tally-mark', each.pseudonym, each.points, each.proof, each.signature),
      }))
      .filter(({ mark }) => !this.#queue.has(id, mark))
    if (fresh.length > 0) await this.#accept(served, fresh)
    if (served.mail) await this.#pinStanding(id)
    const held =
      terms.keys.type === 'value' && seed !== null && !served.mail?.onward && !(await this.#canPassOn(served))
    return { repeats: submissions.length - fresh.length, held }
  }

  async #pinStanding(id: string): Promise<void> {
    const [served, participants] = [this.#first(id), this.#own(id)]
    const standing = { closed: served.closed === 1, participants }
    if (standing.closed || participants < PINNED_EVERY || participants % PINNED_EVERY === 0)
      await this.#tallies.pin(served, { type: 'standing', standing })
  }

  async #canPassOn({ terms }: Served): Promise<boolean> {
    const later = terms.stages.slice(1).flat()
    let answered = 0
    const probe = (node: string): Promise<number> =>
      this.#hosting.roles.line.call(node, OFFER, null).then(() => answered++)
    await this.#hosting.clock.atMost(PROBE_MS, Promise.allSettled(later.map(probe)))
    return answered === later.length
  }

  async #accept(served: Served, fresh: (Submission & { mark: Uint8Array })[]): Promise<void> {
    const { store, roles, tasks } = this.#hosting
    const { id, terms, keys } = served
    // Signatures first. The issuer knows every pseudonym, and must not learn from a refusal which have voted.
    const items = await compute(this.#hosting.pool, 'blind', terms, keys, seedOf(served), fresh)
    const ownerOf = ringOf(nodesOf(terms, 0))
    store.durably(() => {
      if (this.#first(id).closed) throw closedTally()
      const arrivals = fresh.map(({ mark, pseudonym }, n) => ({
        mark,
        pseudonym,
        item: items[n] as Uint8Array,
      }))
      this.#queue.add(served, arrivals, ({ pseudonym = new Uint8Array() }) => {
        if (peerOf(ownerOf(pseudonym)) !== roles.self)
          throw new KithError('refused', 'Another proxy of this tally looks after that pseudonym.')
        this.#admit(served, pseudonym)
      })
      this.#schedule(served)
    })
    if (terms.keys.type === 'released' && terms.keys.rolling)
      tasks.run('passing on a batch', () => this.#pass(id))
  }

  #admit({ id, terms, mail }: Served, pseudonym: Uint8Array): void {
    const rows = (table: string): number =>
      this.#hosting.store.number(
        `SELECT count(*) FROM ${table} WHERE tally = ? AND pseudonym = ?`,
        id,
        pseudonym,
      )
    if (mail && this.#hosting.store.number('SELECT serial FROM tally_served WHERE id = ?', id) < 0)
      throw new KithError('pending', 'The list of those who may take part has not come yet.')
    if (rows('tally_roll') === 0)
      throw new KithError('not-eligible', 'You are not on the list of those who may take part in this count.')
    if (rows('tally_seen') >= allowanceOf(terms))
      throw new KithError(
        'already-voted',
        'You have already had your say in this count, and it cannot be changed.',
      )
  }

  /** A rolling tally's batch goes when it has as many participants as a key needs, and otherwise on the hour. */
  #schedule({ id, terms: { keys, ends } }: Served): void {
    const { store, clock } = this.#hosting
    if (keys.type !== 'released' || !keys.rolling) return
    const waiting = store.number(
      'SELECT count(DISTINCT pseudonym) FROM tally_seen WHERE tally = ? AND waiting',
      id,
    )
    if (waiting === 0) return
    const due = waiting >= keys.rule.least ? 0 : (Math.floor(clock.now() / HOUR) + 1) * HOUR
    store.run('UPDATE tally_served SET due = min(coalesce(due, ?), ?) WHERE id = ?', ends ?? due, due, id)
  }

  #close(id: string, participants: number | null = null): void {
    const sql = 'UPDATE tally_served SET closed = 1, due = 0, participants = ? WHERE id = ? AND NOT closed'
    this.#hosting.store.durably(() => this.#hosting.store.run(sql, participants, id))
  }

  async #standing(id: string): Promise<Standing> {
    const { terms } = this.#lead(id)
    await this.#passAWhile(id)
    const served = this.#lead(id)
    return {
      closed: served.closed === 1,
      participants: terms.restricted ? 0 : await this.#participants(served, false),
    }
  }

  #own(id: string): number {
    return this.#hosting.store.number('SELECT count(DISTINCT pseudonym) FROM tally_seen WHERE tally = ?', id)
  }

  async #participants({ id, terms }: Served, close: boolean): Promise<number> {
    const { store, roles } = this.#hosting
    const final = store.value<number | null>('SELECT participants FROM tally_served WHERE id = ?', id)
    if (typeof final === 'number') return final
    const others = nodesOf(terms, 0).slice(1)
    const counts = await Promise.all(
      others.map((node) => roles.line.call(node, GATHER, { tally: id, close })),
    )
    const participants = counts.reduce((sum, n) => sum + n, this.#own(id))
    if (close)
      store.durably(() =>
        store.run('UPDATE tally_served SET participants = ? WHERE id = ?', participants, id),
      )
    return participants
  }

  /** The lead shuffles all proxies' items together. Sent separately, each small batch would show how its voters had voted. */
  async #gather(served: Served, close: boolean, asker: Asker): Promise<number> {
    const { id, terms, leads } = served
    requireFrom(leads ? [] : [leadOf(terms, 0)], asker)
    if (close) {
      this.#close(id)
      await this.#pass(id)
    }
    return this.#own(id)
  }

  async #take(served: Served, items: Placed[], asker: Asker): Promise<null> {
    const { id, terms, stage, keys } = served
    requireFrom(
      stage > 0 ? [leadOf(terms, stage - 1)] : served.leads ? nodesOf(terms, 0).slice(1) : [],
      asker,
    )
    const fresh = items.filter(({ place }) => !this.#queue.has(id, place))
    const given = fresh.map(({ item }) => item)
    const mixed =
      stage === 0
        ? given
        : await spread(given, (slice) =>
            compute(this.#hosting.pool, 'mix', terms, keys, seedOf(served), slice),
          )
    this.#hosting.store.durably(() => {
      const now = this.#tallies.get(id, 'proxy')
      if (fresh.length > 0 && (stage > 0 ? now.closed : !now.seed)) throw closedTally()
      this.#queue.add(
        served,
        fresh.map(({ place }, n) => ({ mark: place, item: mixed[n] as Uint8Array })),
      )
    })
    return null
  }

  #pass(id: string): Promise<void> {
    return getOrCreate(this.#passes, id, () => coalesced(() => this.#passOn(id)))()
  }

  /** Waits only so long for the batch to be passed on, because a large one would outlast the asker's time-out. */
  #passAWhile(id: string): Promise<void> {
    const { tasks, clock } = this.#hosting
    return new Promise((resolve, reject) => {
      tasks
        .track(this.#pass(id))
        .then(resolve, reject)
        .finally(clock.after(PASS_MS, resolve, { awaited: true }))
    })
  }

  /** Works from what is on disk, so after a failure or a crash it simply runs again. */
  async #passOn(id: string): Promise<void> {
    const { store, roles, clock } = this.#hosting
    if (!store.has('SELECT 1 FROM tally_served WHERE id = ? AND due <= ?', id, clock.now())) return
    const { terms, stage, leads } = this.#tallies.get(id, 'proxy')
    if (stage === 0 && this.#first(id).closed) this.#close(id)
    const served = this.#tallies.get(id, 'proxy')
    const closed = served.closed === 1
    if (served.mail && !closed) return
    if (!leads) {
      this.#queue.seal(id)
      await this.#queue.send(id, (items) =>
        roles.line.call(leadOf(terms, 0), HAND.proxy, { tally: id, items }),
      )
      return this.#tallies.retire(served)
    }
    const participants = await this.#participants(served, closed)
    const taken = store.number('SELECT count(*) FROM tally_seen WHERE tally = ?', id)
    if (Math.min(participants, taken) >= terms.quorum) this.#queue.seal(id)
    const standing = { closed, participants: terms.restricted ? 0 : participants }
    if (served.mail && !this.#pinnedClose.has(id))
      await this.#pinStanding(id).then(() => this.#pinnedClose.add(id))
    const helpers = [{ address: leadOf(terms, -1), inbox: served.mail?.onward }]
    await asDevice(roles, { topic: `count/${id}`, helpers }, (line) => this.#handOn(line, served, standing))
    this.#pinnedClose.delete(id)
    if (closed) return this.#tallies.retire(served)
    store.transaction(() => {
      store.run('UPDATE tally_served SET due = ? WHERE id = ? AND NOT closed', terms.ends ?? null, id)
      this.#schedule(served)
    })
  }

  async #handOn(line: Calls, { id, terms, stage, mail }: Served, standing: Standing): Promise<void> {
    const [side, nodeFor] = [sideOf(terms, stage + 1), ringOf(nodesOf(terms, stage + 1))]
    const last = mail?.onward && this.#queue.whole(id)
    if (!last) {
      await this.#queue.send(id, (all) => {
        const shares = [...Map.groupBy(all, ({ place }) => nodeFor(place))]
        return Promise.all(shares.map(([node, items]) => line.call(node, HAND[side], { tally: id, items })))
      })
    }
    // The lead comes first, as it needs the others' rows before they erase them.
    for (const node of nodesOf(terms, stage + 1))
      await line.call(node, FINISH[side], { tally: id, standing, last })
  }

  #unblind(
    { tally, claims }: { tally: string; claims: Claim[] },
    asker: Asker,
  ): Promise<(Uint8Array | null)[]> {
    const served = this.#lead(tally)
    requireFrom(widthOf(served.terms) > 0 ? nodesOf(served.terms, -1) : [], asker)
    return spread(claims, (slice) =>
      compute(this.#hosting.pool, 'unblind', served.terms, seedOf(served), slice),
    )
  }
}
