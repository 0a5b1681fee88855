/** The administrator's side of a group's keys. The helper keeps nothing, so any call can be repeated or dropped. */
import pLimit from 'p-limit'
import { concat, uint32 } from '../../../base/bytes.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import type { Log } from '../../../base/tasks.ts'
import { evidenceFromLibrary } from '../dcap/collateral.ts'
import type { Evidence } from '../dcap/evidence.ts'
import { findSgxHelper } from './build.ts'
import { FRAME, SgxProcess } from './process.ts'
import {
  DEFAULT_PARTITION_SIZE,
  type Change,
  type EnclaveReport,
  type NewGroup,
  type Protection,
  type Published,
  type SealedState,
  type Update,
  type WithPowers,
} from './types.ts'
import * as wire from './wire.ts'

const FORMAT_VERSION = 1
const REPORT_DATA_BYTES = 64

export interface HelperOptions {
  /** 32 secret bytes that seal the state in software mode. An enclave ignores them. */
  sealingKey: Uint8Array
  /** By default KITH_SGX_HELPER, or else the checkout's own build. */
  program?: string
  /** Hears that a build has begun. */
  log?: Log
}

interface Running {
  process: SgxProcess
  protection: Protection
}

/**
 * Calls run one at a time, in order. Store one update's result before starting that group's next call: two
 * updates of the same state both succeed, and the second knows nothing of the first.
 */
export class SgxHelper {
  readonly #options: HelperOptions
  readonly #turn = pLimit(1)
  readonly #stopping = new AbortController()
  #process: SgxProcess | undefined
  #protection: Protection | undefined

  constructor(options: HelperOptions) {
    this.#options = options
  }

  get pid(): number | undefined {
    return this.#process?.alive ? this.#process.pid : undefined
  }

  protection(): Promise<Protection> {
    return this.#turn(async () => (await this.#running()).protection)
  }

  /** Setup and the paper's Algorithm 1. Each call makes a new master secret, so it needs new user keys. */
  async create(options: NewGroup): Promise<Change & WithPowers> {
    const { group, members, sharesHistory, partitionSize = DEFAULT_PARTITION_SIZE, epoch = 0 } = options
    if (!Number.isInteger(partitionSize) || partitionSize < 1 || partitionSize > LIMITS.partitionSize) {
      throw new KithError('usage', `A partition size is a whole number from 1 to ${LIMITS.partitionSize}.`)
    }
    const fields = [uint32(partitionSize), wire.historyField(sharesHistory), wire.memberList(members)]
    const items = await this.#call(wire.request(wire.OPERATION.create, { group, epoch }, ...fields))
    return { ...wire.readChange(items), powers: wire.only(items, wire.ITEM.powers) }
  }

  /** Algorithms 2 and 3. An add rekeys only where history is not shared; a removal always does. */
  async update(state: SealedState, update: Update): Promise<Change> {
    const { add = [], remove = [], rekey = false, sharesHistory } = update
    const fields = [
      wire.historyField(sharesHistory),
      uint32(Number(rekey)),
      ...[remove, add].map(wire.memberList),
    ]
    return wire.readChange(await this.#call(wire.request(wire.OPERATION.update, state, ...fields), state))
  }

  /** Each member's user key, encrypted to them. It lasts through every epoch, until the keys are re-created. */
  async extract(state: SealedState, members: Uint8Array[]): Promise<Uint8Array[]> {
    const request = wire.request(wire.OPERATION.extract, state, wire.memberList(members))
    return wire.bodies(await this.#call(request, state), wire.ITEM.userKey)
  }

  /** The powers and every header and list again, byte for byte. */
  async describe(state: SealedState): Promise<Published & WithPowers> {
    const items = await this.#call(wire.request(wire.OPERATION.describe, state), state)
    return { ...wire.readPublished(items), powers: wire.only(items, wire.ITEM.powers) }
  }

  /** `target` is the `sgx_target_info_t` of the enclave that will check the report, such as DCAP's quoting enclave. */
  async report(state: SealedState, target: Uint8Array = new Uint8Array()): Promise<EnclaveReport> {
    const items = await this.#call(wire.request(wire.OPERATION.report, state, target), state)
    const body = wire.only(items, wire.ITEM.report)
    const report = body.length > REPORT_DATA_BYTES ? body.subarray(REPORT_DATA_BYTES) : undefined
    return { data: body.subarray(0, REPORT_DATA_BYTES), report }
  }

  /** The enclave's report as a DCAP quote, with collateral. Fails with `no-quote` except in hardware mode. */
  async quote(state: SealedState): Promise<Evidence> {
    const target = wire.only(await this.#exchange(FRAME.quote, new Uint8Array()), wire.ITEM.target)
    const { report } = await this.report(state, target)
    if (!report) throw wire.garbled()
    const items = await this.#exchange(FRAME.quote, report)
    return evidenceFromLibrary(wire.only(items, wire.ITEM.quote), wire.bodies(items, wire.ITEM.collateral))
  }

  /** Unfinished and later calls fail with `stopped`. */
  async stop(): Promise<void> {
    this.#stopping.abort(new KithError('stopped', 'Kith is stopping. The group was not changed.'))
    this.#process?.end(this.#stopping.signal.reason)
    await this.#process?.closed
  }

  #call(request: Uint8Array, state?: SealedState): Promise<wire.Piece[]> {
    return this.#exchange(FRAME.call, request, state)
  }

  #exchange(frame: number, body: Uint8Array, state?: SealedState): Promise<wire.Piece[]> {
    return this.#turn(async () => {
      const { process } = await this.#running()
      return (await process.exchange(frame, body, state)).items
    })
  }

  async #running(): Promise<Running> {
    if (this.#process?.alive && this.#protection)
      return { process: this.#process, protection: this.#protection }
    const { signal } = this.#stopping
    signal.throwIfAborted()
    const program = this.#options.program ?? (await findSgxHelper({ log: this.#options.log, signal }))
    signal.throwIfAborted()
    const process = (this.#process = new SgxProcess(program))
    try {
      const hello = concat(uint32(FORMAT_VERSION), this.#options.sealingKey)
      this.#protection = (await process.exchange(FRAME.hello, hello)).protection
      return { process, protection: this.#protection }
    } catch (error) {
      process.end(error)
      throw error
    }
  }
}
