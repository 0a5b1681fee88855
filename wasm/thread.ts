import { extname } from 'node:path'
// Real timers, because a thread works in real time whatever the node's clock says.
import { clearTimeout, setTimeout } from 'node:timers'
import { Worker, type ResourceLimits } from 'node:worker_threads'

/** A call of the function `name` in the default export of `file`. With no name, it only loads the file. */
export interface Job {
  file: string
  name?: string
  args: unknown[]
}

export interface Reply {
  id: number
  value?: unknown
  error?: Partial<NodeJS.ErrnoException>
}

export interface ThreadOptions {
  /** The thread ends when it has had no job for this long. By default it stays. */
  idleMs?: number
  /** The thread ends when it has jobs and finishes none for this long. By default it may take any time. */
  timeoutMs?: number
  resourceLimits?: ResourceLimits
}

/** The file `name-worker` beside the module `url`: a source file in tests, and a bundle once built. */
export function workerFile(name: string, url: string): URL {
  return new URL(`./${name}-worker${extname(url)}`, url)
}

/** One worker thread. It keeps the process alive only while it has jobs, and if it ends they all reject. */
export class Thread {
  ended = false
  readonly #worker: Worker
  readonly #options: ThreadOptions
  readonly #jobs = new Map<number, PromiseWithResolvers<unknown>>()
  #nextId = 0
  #timer: NodeJS.Timeout | undefined

  constructor(options: ThreadOptions) {
    this.#options = options
    this.#worker = new Worker(workerFile('pool', import.meta.url), { resourceLimits: options.resourceLimits })
      .on('message', ({ id, value, error }: Reply) => {
        if (error) this.#jobs.get(id)?.reject(Object.assign(new Error(), error))
        else this.#jobs.get(id)?.resolve(value)
        this.#jobs.delete(id)
        this.#watch()
      })
      .on('error', (error: Error) => void this.end(error))
      .on('exit', (code) => void this.end(new Error(`A worker thread exited with code ${code}`)))
    this.#watch()
  }

  /** How many jobs it holds. */
  get load(): number {
    return this.#jobs.size
  }

  run(job: Job): Promise<unknown> {
    const [id, outcome] = [this.#nextId++, Promise.withResolvers()]
    this.#worker.postMessage({ id, job })
    if (this.#jobs.set(id, outcome).size === 1) this.#watch()
    return outcome.promise
  }

  async end(reason: Error): Promise<void> {
    this.ended = true
    clearTimeout(this.#timer)
    for (const { reject } of this.#jobs.values()) reject(reason)
    this.#jobs.clear()
    await this.#worker.terminate()
  }

  #watch(): void {
    if (this.ended) return
    const ms = this.load > 0 ? this.#options.timeoutMs : this.#options.idleMs
    this.#worker[this.load > 0 ? 'ref' : 'unref']()
    clearTimeout(this.#timer)
    if (ms === undefined) return
    this.#timer = setTimeout(() => void this.end(new Error('The work took too long')), ms).unref()
  }
}
