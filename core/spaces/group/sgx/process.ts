/** One run of the helper program, and the frames on its standard input and output. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { systemClock } from '../../../base/clock.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import type { Protection, SealedState } from './types.ts'
import { PROTECTIONS } from './types.ts'
import { garbled, readPieces, refusal, writePiece, type Piece } from './wire.ts'

export const FRAME = { hello: 1, call: 2, record: 3, need: 4, output: 5, done: 6, quote: 7 } as const

const KEPT_ERROR_TEXT = 300
const NO_RECORD = new Uint8Array()

export interface Answer {
  protection: Protection
  items: Piece[]
}

interface Exchange {
  state: SealedState | undefined
  output: Buffer[]
  resolve(answer: Answer): void
  reject(error: unknown): void
}

export class SgxProcess {
  readonly closed: Promise<void>
  readonly #child: ChildProcessWithoutNullStreams
  #unread: Buffer = Buffer.alloc(0)
  #errorText = ''
  #exchange: Exchange | undefined
  #endSilence: (() => void) | undefined
  #ended: { error: unknown } | undefined

  constructor(program: string) {
    const child = (this.#child = spawn(program, [], { windowsHide: true }))
    child.stdout.on('data', (chunk: Buffer) => {
      try {
        this.#read(chunk)
      } catch (error) {
        this.end(error)
      }
    })
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#errorText = (this.#errorText + text).slice(0, KEPT_ERROR_TEXT)
    })
    // A write to a helper that has died fails too, but its exit says more.
    child.stdin.on('error', () => undefined)
    child.on('error', (cause) => {
      const message = `sgx-helper could not be started (${cause.message}). Check KITH_SGX_HELPER, or build it again.`
      this.end(new KithError('sgx-helper-missing', message, { cause }))
    })
    this.closed = new Promise((resolve) => {
      child.on('close', (code, signal) => {
        this.#fail(`stopped unexpectedly (${signal ?? `exit status ${code}`})`)
        resolve()
      })
    })
  }

  get alive(): boolean {
    return !this.#ended
  }

  get pid(): number | undefined {
    return this.#child.pid
  }

  /** Sends one frame, and serves records until the answer is complete. One exchange at a time. */
  exchange(type: number, body: Uint8Array, state?: SealedState): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended.error
      // Node lists the helper among the running work only while it owes an answer, which virtual time relies on.
      this.#child.ref()
      this.#heard()
      this.#exchange = { state, output: [], resolve, reject }
      this.#child.stdin.write(writePiece(type, body))
    })
  }

  /** The helper holds nothing that is worth an orderly exit. */
  end(error: unknown): void {
    if (this.#ended) return
    this.#ended = { error }
    this.#finish()?.reject(error)
    this.#child.ref()
    this.#child.kill('SIGKILL')
    this.#child.stdin.destroy()
  }

  /** Another program runs in real time, whatever the node's clock is. */
  #heard(): void {
    this.#endSilence?.()
    this.#endSilence = systemClock.after(LIMITS.sgxHelperSilenceMs, () => this.#fail('stopped answering'))
  }

  #fail(what: string): void {
    const [said] = this.#errorText.trim().split('\n')
    const message = `sgx-helper ${what}${said ? `: ${said}` : ''}. Nothing was changed; try again.`
    this.end(new KithError('sgx-helper-failed', message))
  }

  #finish(): Exchange | undefined {
    const exchange = this.#exchange
    this.#exchange = undefined
    if (!this.#ended) this.#child.unref()
    this.#endSilence?.()
    return exchange
  }

  #read(chunk: Buffer): void {
    if (this.#ended) return
    const { pieces, rest } = readPieces(Buffer.concat([this.#unread, chunk]))
    this.#unread = rest
    for (const frame of pieces) this.#handle(frame)
  }

  #handle({ type, body }: Piece): void {
    const exchange = this.#exchange
    if (!exchange) throw garbled()
    this.#heard()
    if (type === FRAME.output) {
      exchange.output.push(body)
    } else if (type === FRAME.need && body.length === 4) {
      const record = exchange.state?.record(body.readUInt32BE()) ?? NO_RECORD
      const fits = record.length <= LIMITS.sgxHelperFrameBytes
      this.#child.stdin.write(writePiece(FRAME.record, fits ? record : NO_RECORD))
    } else if (type === FRAME.done && body.length === 2) {
      const [status, protection] = [body.readUInt8(0), PROTECTIONS[body.readUInt8(1)]]
      const { pieces: items, rest } = readPieces(Buffer.concat(exchange.output))
      if (!protection || rest.length > 0) throw garbled()
      this.#finish()
      if (status === 0) exchange.resolve({ protection, items })
      else exchange.reject(refusal(status, items))
    } else {
      throw garbled()
    }
  }
}
