import { equal } from '../base/bytes.ts'
import type { Clock } from '../base/clock.ts'
import { KithError, toKithError } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import type { Log, Tasks } from '../base/tasks.ts'
import { Allowances } from '../network/allowances.ts'
import { peerSeed } from '../network/peer.ts'
import type { Caller, Responder } from '../network/server.ts'
import type { Store } from '../store/store.ts'
import type { Operator } from './operator.ts'
import { OFFER, type Procedure, type Reply, type Request } from './procedure.ts'
import { FRIENDS, Quota } from './quota.ts'

/** `byMail` says that the request has waited in the inbox, and that the asker may be away. */
export type Asker = Pick<Caller<Reply>, 'peer' | 'range'> & { byMail?: boolean }
export type Helped = 'everyone' | 'friends' | 'nobody'

/** The setting was a boolean in 0.1.0. */
const SAVED: Record<Helped, string> = { everyone: 'true', friends: 'friends', nobody: 'false' }

interface Handler extends Pick<Procedure<unknown, unknown>, 'role' | 'frees' | 'turn'> {
  run(input: Uint8Array, asker: Asker, isFriend: boolean): Promise<Uint8Array>
}

interface Services {
  store: Store
  tasks: Tasks
  clock: Clock
  log: Log
  /** Whom this node helps, unless its operator has chosen. */
  helps: boolean | 'friends'
  freeDisk: () => number
}

/** Plays this node's roles. It needs no identity. */
export class RoleHost extends Part<Services> implements Responder<Request, Reply> {
  /** Every request, exactly as it arrived: all that a role can learn. */
  readonly received = new Emitter<{ name: string; input: Uint8Array; peer: string }>()
  readonly quota = new Quota(this.services.store, {
    allow: (range) => this.#allow(range),
    freeDisk: this.services.freeDisk,
  })
  operator: Operator | undefined
  /** Set once an identity is open, so that people can see whose node this is. */
  vouch: Uint8Array | undefined
  readonly #handlers = new Map<string, Handler>()
  readonly #allowances = new Allowances(LIMITS.roleRate, this.services.clock)

  constructor(services: Services) {
    super(services)
    this.handle(OFFER, (_, { range }) => {
      if (this.helped === 'everyone') return { roles: this.#roles(), vouch: this.vouch }
      return { roles: this.helped === 'friends' && range === FRIENDS ? this.#roles() : [] }
    })
  }

  get helped(): Helped {
    const saved = this.services.store.setting('helps') ?? String(this.services.helps)
    return saved === SAVED.everyone ? 'everyone' : saved === SAVED.friends ? 'friends' : 'nobody'
  }

  set helped(helped: Helped) {
    this.services.store.setSetting('helps', SAVED[helped])
  }

  /** Until the operator chooses, it depends on how the node was started. */
  get isChosen(): boolean {
    return this.services.store.setting('helps') !== null
  }

  /** Whether friends have ever been told of an inbox, in which requests may therefore be waiting. */
  get hasInbox(): boolean {
    return this.services.store.setting('inbox') !== null
  }

  openInbox(): void {
    if (!this.hasInbox) this.services.store.setSetting('inbox', '')
  }

  get peerSeed(): Uint8Array {
    return peerSeed(this.services.store)
  }

  /** What others have put here, and would lose if this node stopped helping. */
  duties(): { counts: number; archives: number; directories: number } {
    const { store } = this.services
    return {
      counts: store.number('SELECT count(*) FROM tally_served WHERE seed NOT NULL'),
      archives: store.number(
        "SELECT (SELECT count(*) FROM search_indexes) + count(*) FROM search_gates WHERE role = 'router'",
      ),
      directories: store.number('SELECT count(*) FROM directory_tables'),
    }
  }

  turnOf(name: string): number {
    return this.#handlers.get(name)?.turn ?? 0
  }

  /** A `KithError` that `run` throws goes to the asker. `cost` is what a request spends of their allowance. */
  handle<Input, Output>(
    { role, name, input, output, frees, turn }: Procedure<Input, Output>,
    run: (input: Input, asker: Asker) => Output | Promise<Output>,
    cost: number | ((input: Input) => number) = 0,
  ): void {
    this.#handlers.set(name, {
      ...{ role, frees, turn },
      run: async (bytes, asker, isFriend) => {
        const decoded = input.decode(bytes)
        this.#spend(asker, typeof cost === 'number' ? cost : cost(decoded))
        return output.encode(await run(decoded, isFriend ? { ...asker, range: FRIENDS } : asker))
      },
    })
  }

  async answer({ id, name, input, pass }: Request, asker: Asker): Promise<Reply> {
    try {
      this.#spend(asker, 1)
      const handler = this.#handlers.get(name)
      if (!handler || (handler.role !== 'person' && !handler.frees && this.helped === 'nobody')) {
        throw new KithError('refused', 'It does not help with this.')
      }
      this.received.emit({ name, input, peer: asker.peer })
      const isFriend = pass !== undefined && this.operator !== undefined && equal(pass, this.operator.pass())
      return { id, output: await this.services.tasks.track(handler.run(input, asker, isFriend)) }
    } catch (error) {
      if (error instanceof KithError) return { id, code: error.code, message: error.message.slice(0, 400) }
      // The details of our own faults stay here.
      this.services.log(`answering ${JSON.stringify(name)}: ${toKithError(error).message}`)
      return { id, code: 'internal', message: 'It failed. Try again later.' }
    }
  }

  #allow(range: string): number {
    if (this.helped === 'everyone') return LIMITS.roleBytesPerRange
    if (range === FRIENDS) return LIMITS.roleBytesForFriends
    // A locked profile cannot tell a friend's pass from a wrong one.
    if (!this.operator) throw new KithError('busy', 'It is locked. Try again later.')
    throw new KithError('refused', 'It helps only its friends.')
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
