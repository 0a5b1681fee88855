import { getOrCreate } from '../base/collections.ts'
import { KithError, toKithError } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { HOUR, LIMITS, MINUTE, SECOND } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import { coalesced } from '../base/tasks.ts'
import type { FailingView, Job, JobKind } from './job.ts'
import type { Services } from './module.ts'

const PATIENCE_MS = 8 * SECOND
const REST = { firstMs: 10 * SECOND, growth: 3, longestMs: HOUR }
/** A failure that took this long gets a long rest. Otherwise every command would wait for a node that hangs. */
const SLOW = { afterMs: 3 * SECOND, restMs: 5 * MINUTE }
const TRIES_BEFORE_TELLING = 3

/** How a job's tries have gone. Only a job whose last try failed has a row. */
interface Row {
  /** The steady time of the first failure. */
  since: number
  tries: number
  tried: number
  rest: number
  slow: number
  error: string
}

type Listed = Job & { kind: string }

interface Choice {
  kind?: string | undefined
  /** Include the kinds that only a node that stays tries. */
  background?: boolean
  /** Leave out jobs that have failed before, which the caller did not make and should not wait for. */
  onlyNew?: boolean
}

interface Running {
  version: string
  started: number
  attempt: () => Promise<void>
  callers: number
}

/** The one queue of work that must reach other nodes: it says what is due, rests what fails, and gives up in the end. */
export class Jobs extends Part<Services> {
  /** Something has happened that may have made work. */
  readonly poked = new Emitter<void>()
  readonly #kinds = new Map<string, JobKind<Services>>()
  readonly #running = new Map<string, Running>()
  /** Listing jobs can mean reading all of an archive, so `status` uses the last lists until the next poke. */
  readonly #listed = new Map<string, Listed[]>()
  #pokes = 0
  #successes = 0

  constructor(services: Services) {
    super(services)
    // A quick failure costs little to repeat, and what caused it may be over.
    const resume = (): void =>
      services.tasks.run('resuming jobs', () =>
        services.store.run('UPDATE jobs SET rest = 0 WHERE NOT slow AND rest'),
      )
    const { routing } = services.network
    // Among many, nearly every holder that connects is one that we have just dialled.
    routing.arrived.on(() => routing.connectedCount <= LIMITS.idleLinks && resume())
    resume()
  }

  /** For a person who has asked for another try. */
  endRests(): void {
    this.services.store.run('UPDATE jobs SET rest = 0 WHERE rest')
  }

  add(name: string, kind: JobKind<Services>): void {
    this.#kinds.set(name, kind)
  }

  /** Says that there may be new work. */
  poke(): void {
    this.#pokes++
    this.#listed.clear()
    this.poked.emit()
  }

  /** Runs `call`, and then the jobs that it may have made, so that a command does not end before them. */
  async after<T>(call: () => T | Promise<T>): Promise<T> {
    const before = this.#pokes
    const result = await call()
    if (this.#pokes !== before) await this.run({ onlyNew: true })
    return result
  }

  /** Tries what is due, and waits for each job as long as its kind allows. It never rejects. */
  async run(choice: Choice = {}): Promise<void> {
    const before = this.#successes
    await this.#pass(choice)
    // One job's success can make another, as when an archive takes in posts once a revocation is through.
    if (this.#successes !== before) await this.#pass({ kind: choice.kind, onlyNew: true })
  }

  get waitingCount(): number {
    return this.#shown().reduce((sum, { count = 1 }) => sum + count, 0)
  }

  /** Empty with no peer, since being offline is then the whole story. */
  failing(): FailingView[] {
    if (this.services.network.routing.connectedCount === 0) return []
    return this.#shown().flatMap((job) => {
      const { tries = 0, error = '' } = this.#row(job) ?? {}
      return tries >= TRIES_BEFORE_TELLING ? { title: job.title, error, tries } : []
    })
  }

  /** Why a job's last try failed, if it did. */
  errorOf(kind: string, key: string): string | undefined {
    const sql = 'SELECT error FROM jobs WHERE kind = ? AND key = ?'
    return this.services.store.column<string>(sql, kind, key)[0]
  }

  async #pass({ kind, background = false, onlyNew = false }: Choice): Promise<void> {
    const { store, tasks } = this.services
    const runKind = async (name: string): Promise<unknown> => {
      const jobs = this.#list(name)
      const keys = JSON.stringify(jobs.map(({ key }) => key))
      if (hasRows)
        store.run(
          'DELETE FROM jobs WHERE kind = ? AND key NOT IN (SELECT value FROM json_each(?))',
          name,
          keys,
        )
      const due = jobs.filter((job) => this.#isDue(job) && !(onlyNew && this.#row(job)))
      return Promise.all(due.map((job) => this.#start(job)))
    }
    const names = [...this.#kinds.keys()].filter((name) =>
      kind === undefined ? background || !this.#kindOf(name).inBackground : name === kind,
    )
    if (tasks.stopped) return
    const hasRows = store.has('SELECT 1 FROM jobs LIMIT 1')
    await Promise.all(names.map((name) => runKind(name).catch((error: unknown) => this.#log(name, error))))
  }

  #shown(): Listed[] {
    return [...this.#kinds].flatMap(([name, { inBackground, isQuiet }]) =>
      isQuiet ? [] : (!inBackground && this.#listed.get(name)) || this.#list(name),
    )
  }

  #list(kind: string): Listed[] {
    const jobs = this.#kindOf(kind)
      .waiting(this.services)
      .map((job) => ({ ...job, kind }))
    this.#listed.set(kind, jobs)
    return jobs
  }

  #isDue(job: Listed): boolean {
    const { network, clock } = this.services
    if (this.#kindOf(job.kind).needsPeer && network.routing.connectedCount === 0) return false
    const row = this.#row(job)
    // A clock that was set back must not stretch a rest.
    return !row || Math.abs(clock.now() - row.tried) >= row.rest
  }

  /** Starts or joins a try. Callers share one deadline, so a node that hangs does not make each of them wait anew. */
  #start({ kind, key, version = '' }: Listed): Promise<void> {
    const { tasks, clock } = this.services
    const [name, now] = [`${kind}/${key}`, clock.monotonic()]
    const running = getOrCreate(this.#running, name, () => ({
      ...{ version, started: now, callers: 0 },
      attempt: coalesced(() => this.#attempt(kind, key)),
    }))
    if (running.version !== version) Object.assign(running, { version, started: now })
    running.callers++
    const attempt = running.attempt().finally(() => --running.callers === 0 && this.#running.delete(name))
    const { patienceMs = PATIENCE_MS } = this.#kindOf(kind)
    return clock.atMost(running.started + patienceMs - now, tasks.track(attempt))
  }

  async #attempt(kind: string, key: string): Promise<void> {
    const { store, events, tasks, clock } = this.services
    // An earlier try may have ended since this one was asked for.
    const job = tasks.stopped
      ? undefined
      : (this.#listed.get(kind) ?? this.#list(kind)).find((each) => each.key === key)
    if (!job || !this.#isDue(job)) return
    const started = clock.monotonic()
    try {
      await this.#kindOf(kind).run(this.services, key)
      store.run('DELETE FROM jobs WHERE kind = ? AND key = ?', kind, key)
      this.#successes++
    } catch (error) {
      if (!(error instanceof KithError)) this.#log(kind, error)
      if (!tasks.stopped) this.#noteFailure(job, error, clock.monotonic() - started)
    }
    this.#listed.clear()
    events.changed('status', ...(this.#kindOf(kind).topics ?? []))
  }

  #noteFailure(job: Listed, error: unknown, tookMs: number): void {
    const { store, network, clock } = this.services
    const { expiry, isUrgent, longestRestMs = REST.longestMs } = this.#kindOf(job.kind)
    const isSlow = tookMs >= SLOW.afterMs && !isUrgent
    const { since = network.time.steady(), tries = 0 } = this.#row(job) ?? {}
    if (expiry && network.time.steady() - since > expiry.ms) return expiry.giveUp(this.services, job.key)
    const rest = Math.max(REST.firstMs * REST.growth ** tries, isSlow ? SLOW.restMs : 0)
    store.run(
      'REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[job.kind, job.key, job.version ?? '', since, tries + 1, clock.now()],
      ...[Math.min(rest, longestRestMs), Number(isSlow), toKithError(error).message],
    )
  }

  /** The failures of an earlier version do not count. */
  #row({ kind, key, version = '' }: Listed): Row | undefined {
    return this.services.store.get(
      'SELECT * FROM jobs WHERE kind = ? AND key = ? AND version = ?',
      kind,
      key,
      version,
    )
  }

  #kindOf(name: string): JobKind<Services> {
    return this.#kinds.get(name) as JobKind<Services>
  }

  #log(kind: string, error: unknown): void {
    const { tasks } = this.services
    if (!tasks.stopped) tasks.log(`${kind}: ${toKithError(error).message}`)
  }
}
