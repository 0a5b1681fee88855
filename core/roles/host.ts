import type { Clock } from '../base/clock.ts'
import { KithError, toKithError } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import type { Log, Tasks } from '../base/tasks.ts'
import { Allowances } from '../network/allowances.ts'
import type { Caller, Responder } from '../network/server.ts'
import type { Store } from '../store/store.ts'
import { OFFER, type Procedure, type Reply, type Request } from './procedure.ts'
import { Quota } from './quota.ts'

export type Asker = Pick<Caller<Reply>, 'peer' | 'range'>

interface Handler {
  role: string
  run(input: Uint8Array, asker: Asker): Promise<Uint8Array>
}

interface Services {
  store: Store
  tasks: Tasks
  clock: Clock
  log: Log
  /** Whether this node helps others, unless its operator has chosen. */
  helps: boolean
}

/** Plays this node's roles. It needs no identity. */
export class RoleHost extends Part<Services> implements Responder<Request, Reply> {
  /** Every request, exactly as it arrived: all that a role can learn. */
  readonly received = new Emitter<{ name: string; input: Uint8Array; peer: string }>()
  readonly quota = new Quota(this.services.store)
  /** Set once an identity is open, so that people can see whose node this is. */
  vouch: Uint8Array | undefined
  readonly #handlers = new Map<string, Handler>()
  readonly #allowances = new Allowances(LIMITS.roleRate, this.services.clock)

  constructor(services: Services) {
    super(services)
    this.handle(OFFER, () => (this.helps ? { roles: this.#roles(), vouch: this.vouch } : { roles: [] }))
  }

  get helps(): boolean {
    return (this.services.store.setting('helps') ?? String(this.services.helps)) === 'true'
  }

  set helps(helps: boolean) {
    this.services.store.setSetting('helps', String(helps))
  }

  /** A `KithError` that `run` throws goes to the asker. `cost` is what a request spends of their allowance. */
  handle<Input, Output>(
    { role, name, input, output }: Procedure<Input, Output>,
    run: (input: Input, asker: Asker) => Output | Promise<Output>,
    cost: number | ((input: Input) => number) = 0,
  ): void {
    this.#handlers.set(name, {
      role,
      run: async (bytes, asker) => {
        const decoded = input.decode(bytes)
        this.#spend(asker, typeof cost === 'number' ? cost : cost(decoded))
        return output.encode(await run(decoded, asker))
      },
    })
  }

  async answer({ id, name, input }: Request, asker: Asker): Promise<Reply> {
    try {
      this.#spend(asker, 1)
      const handler = this.#handlers.get(name)
      if (!handler || (handler.role !== 'person' && !this.helps)) {
        throw new KithError('refused', 'It does not play that role. Choose another helper.')
      }
      this.received.emit({ name, input, peer: asker.peer })
      return { id, output: await this.services.tasks.track(handler.run(input, asker)) }
    } catch (error) {
      if (error instanceof KithError) return { id, code: error.code, message: error.message.slice(0, 400) }
      // The details of our own faults stay here.
      this.services.log(`answering ${JSON.stringify(name)}: ${toKithError(error).message}`)
      return { id, code: 'internal', message: 'It failed. Try again later.' }
    }
  }

  #spend({ range }: Asker, cost: number): void {
    if (!this.#allowances.spend(range, cost))
      throw new KithError('busy', 'It has had too many requests. Try again soon.')
  }

  #roles(): string[] {
    return [...new Set([...this.#handlers.values()].map(({ role }) => role))].filter(
      (role) => role !== 'person',
    )
  }
}
