/** Talking to a tally's servers, as its issuer, a participant or a reader. */
import type { Pool } from '../../../wasm/pool.ts'
import { fromHex, uint32, utf8 } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import type { Signer } from '../../base/keys.ts'
import type { Calls } from '../operator.ts'
import type { PublicKeys } from './keys.ts'
import { ringOf } from './ring.ts'
import { sideOf } from './served.ts'
import { idOfTally, leadOf, nodesOf, type Terms } from './terms.ts'
import type { Announcement, Mail, Outcome, Submission } from './wire.ts'
import { CLOSE, ENROL, KEYS, OPEN, OUTCOME, STANDING, SUBMIT } from './wire.ts'
import { compute } from './workers.ts'

export class TallyClient {
  readonly id: string
  readonly #terms: Terms
  readonly #line: Calls

  constructor(line: Calls, terms: Terms) {
    this.id = idOfTally(terms)
    this.#terms = terms
    this.#line = line
  }

  /** From the counter backwards, since each server needs the keys of those after it. */
  async open(): Promise<void> {
    const terms = this.#terms
    let later: Announcement[] = []
    for (let stage = terms.stages.length - 1; stage >= 0; stage--) {
      const [input, procedure] = [{ terms, later }, OPEN[sideOf(terms, stage)]]
      later = await this.#line.call(leadOf(terms, stage), procedure, input)
      for (const node of nodesOf(terms, stage).slice(1)) await this.#line.call(node, procedure, input)
    }
  }

  /** One server of a ballot with a board. The counter's answer is the proxy's `later`, which can also wait for the board. */
  openAt(side: 'proxy' | 'counter', later: Announcement[], mail: Mail): Promise<Announcement[]> {
    const terms = this.#terms
    return this.#line.call(leadOf(terms, side === 'proxy' ? 0 : -1), OPEN[side], { terms, later, mail })
  }

  /** A roll replaces one with a lower `serial`. */
  async enrol(issuer: Signer, serial: number, roll: Uint8Array): Promise<void> {
    const signature = this.#order(issuer, 'enrol', uint32(serial), roll)
    for (const node of nodesOf(this.#terms, 0))
      await this.#line.call(node, ENROL, { tally: this.id, serial, roll, signature })
  }

  async close(issuer: Signer): Promise<void> {
    await this.#line.call(leadOf(this.#terms, 0), CLOSE, {
      tally: this.id,
      signature: this.#order(issuer, 'close'),
    })
  }

  /** The proxy passes on every server's keys. Each is checked against the peer id that the terms name. */
  async keys(pool: Pool, pseudonym: Uint8Array = new Uint8Array()): Promise<PublicKeys> {
    const announcements = await this.#line.call(this.#proxyOf(pseudonym), KEYS, { tally: this.id })
    if (announcements.length !== this.#terms.stages.length)
      throw new KithError('bad-proof', 'The proxy did not show the keys of all the servers.')
    return compute(pool, 'combine', this.#terms, announcements)
  }

  /** All of one participant's. */
  submit(submissions: Submission[]): Promise<{ repeats: number; held: boolean }> {
    const proxy = this.#proxyOf(submissions[0]?.pseudonym ?? new Uint8Array())
    return this.#line.call(proxy, SUBMIT, { tally: this.id, submissions })
  }

  /** What the counter has published so far. */
  published(issuer?: Signer): Promise<Outcome> {
    const signature = issuer && this.#order(issuer, 'read')
    return this.#line.call(leadOf(this.#terms, -1), OUTCOME, { tally: this.id, signature })
  }

  /** As `published`, but first has the proxy pass on what is due. It needs no proxy once the count is final. */
  async outcome(issuer?: Signer): Promise<Outcome> {
    const early = await this.published(issuer).catch(() => undefined)
    if (early?.closed) return early
    const standing = await this.#line.call(leadOf(this.#terms, 0), STANDING, { tally: this.id })
    const { keys } = this.#terms
    if (!standing.closed && !(keys.type === 'released' && keys.rolling))
      return { ...standing, rows: [], omitted: 0 }
    const outcome = await this.published(issuer)
    if (outcome.closed || !standing.closed) return outcome
    throw new KithError('pending', 'The count has closed, and is not finished yet. Ask again in a minute.')
  }

  #proxyOf(pseudonym: Uint8Array): string {
    return ringOf(nodesOf(this.#terms, 0))(pseudonym)
  }

  #order(issuer: Signer, verb: string, ...parts: Uint8Array[]): Uint8Array {
    return issuer.sign('tally-order', fromHex(this.id), utf8(verb), ...parts)
  }
}
