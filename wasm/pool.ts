/**
 * All of a node's heavy work, on threads that start only when no running one is free.
 *
 * Curve operations are short, so a thread holds several and stays, with the keys that it has parsed. Any other
 * step may be long or large, so it has a thread to itself while it runs, and never one of the curve's. Such a
 * thread ends once it is idle, which is the only way to free WebAssembly's memory.
 */
import { availableParallelism } from 'node:os'
import pLimit, { type LimitFunction } from 'p-limit'
import { defaultCurve } from './addon.ts'
import { keyBalancer } from './balancer.ts'
import type { CurveName } from './curve.ts'
import type { Engine } from './engine.ts'
import { Thread, workerFile, type Job, type ThreadOptions } from './thread.ts'

const CURVES: Record<CurveName, string> = {
  native: workerFile('blst', import.meta.url).href,
  wasm: workerFile('mcl', import.meta.url).href,
}
/** Jobs of one curve operation that each thread holds, so that it has work while the main thread is busy. */
const JOBS_AHEAD = 8
/** Enough to tell keys apart for choosing a thread, where a mix-up costs only time. */
const KEY_NAME_BYTES = 8
/** Without the limit, each thread keeps up to 192 MiB for short-lived objects. */
const STEP_THREAD: ThreadOptions = { idleMs: 20_000, resourceLimits: { maxYoungGenerationSizeMb: 12 } }
const CLOSED = 'The pool is closed.'

export class Pool implements Engine {
  /** Running totals of the operations asked for. */
  readonly counts = { encapsulate: 0, issue: 0, decapsulate: 0 }
  /** The most threads for the curve, and the most that steps share. */
  readonly threads: number
  readonly #groups = new Map<string, Thread[]>()
  readonly #windows = new Map<string, LimitFunction>()
  readonly #running = new Set<Promise<unknown>>()
  readonly #balance = keyBalancer<Thread>()
  readonly #curve: CurveName | undefined
  #closing: Promise<unknown> | undefined

  encapsulate = this.#operation('encapsulate')
  issue = this.#operation('issue')
  ibbeDecrypt = this.#operation('ibbeDecrypt')
  decapsulate = this.#operation('decapsulate', (_suite, _attribute, key) => key)
  apsiPublic = this.#operation('apsiPublic')
  apsiSign = this.#operation('apsiSign')
  apsiClientTokens = this.#operation('apsiClientTokens')
  apsiServerTokens = this.#operation('apsiServerTokens')

  constructor({ threads = availableParallelism(), curve }: { threads?: number; curve?: CurveName } = {}) {
    if (!Number.isInteger(threads) || threads < 1) throw new RangeError('A pool needs at least one thread.')
    this.threads = threads
    this.#curve = curve
  }

  /** The curve of the next operation. Unless one was chosen, it becomes `native` as soon as that has been built. */
  get curve(): CurveName {
    return this.#curve ?? defaultCurve()
  }

  /** Whether any job is running or waiting. */
  get busy(): boolean {
    return this.#running.size > 0
  }

  /** Resolves once it is not busy. Whoever awaited the last job may be about to ask for another. */
  async idle(): Promise<void> {
    while (this.busy) await Promise.allSettled(this.#running)
  }

  /** Runs a step on the shared threads. With `own`, calls of that step take turns on a thread of their own. */
  run(job: Job, own?: ThreadOptions): Promise<unknown> {
    const step = `${job.file}#${job.name}`
    if (own)
      return this.#track(this.#window(step, 1)(() => this.#send(job, step, { ...STEP_THREAD, ...own })))
    const send = (): Promise<unknown> => this.#send(job, 'steps', STEP_THREAD)
    return this.#track(this.#window(step, this.threads)(() => this.#window('steps', this.threads)(send)))
  }

  /** Starts the curve's threads at once, so that they load while the caller keeps this thread busy. */
  async warm(): Promise<void> {
    const job = { file: CURVES[this.curve], args: [] }
    const load = (): Promise<unknown> => this.#track(this.#send(job, 'curve', {}))
    await Promise.all(Array.from({ length: this.threads }, load))
  }

  /** Ends the threads at once. Unfinished and later jobs reject. */
  async close(): Promise<void> {
    const threads = [...this.#groups.values()].flat()
    await (this.#closing ??= Promise.all(threads.map((thread) => thread.end(new Error(CLOSED)))))
  }

  #operation<Name extends keyof Engine>(
    name: Name,
    keyOf?: (...args: Parameters<Engine[Name]>) => Uint8Array,
  ): Engine[Name] {
    const operation = (...args: Parameters<Engine[Name]>): Promise<unknown> => {
      if (name in this.counts) this.counts[name as keyof Pool['counts']]++
      const file = CURVES[name.startsWith('apsi') ? 'wasm' : this.curve]
      const job = { file, name, args: args.map(ownBytes) }
      const key = keyOf?.(...args)
        .subarray(0, KEY_NAME_BYTES)
        .join()
      const window = this.#window(name, this.threads * JOBS_AHEAD)
      return this.#track(window(() => this.#send(job, 'curve', {}, key)))
    }
    return operation as Engine[Name]
  }

  /** Each operation and step has a window of its own, so a backlog of one never keeps another from the threads. */
  #window(name: string, size: number): LimitFunction {
    const window = this.#windows.get(name) ?? pLimit(size)
    this.#windows.set(name, window)
    return window
  }

  async #send(job: Job, group: string, options: ThreadOptions, key?: string): Promise<unknown> {
    if (this.#closing) throw new Error(CLOSED)
    const threads = this.#groups.get(group)?.filter(({ ended }) => !ended) ?? []
    if (threads.length < this.threads && threads.every(({ load }) => load > 0))
      threads.push(new Thread(options))
    this.#groups.set(group, threads)
    return this.#balance(threads, key).run(job)
  }

  #track(job: Promise<unknown>): Promise<unknown> {
    const done = (): boolean => this.#running.delete(job)
    this.#running.add(job)
    job.then(done, done)
    return job
  }
}

/** Sending a view would copy the whole buffer behind it, such as a page of envelopes. */
function ownBytes(value: unknown): unknown {
  if (value instanceof Uint8Array) return new Uint8Array(value)
  return Array.isArray(value) ? value.map(ownBytes) : value
}
