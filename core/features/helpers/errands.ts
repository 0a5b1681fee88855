import { toHex, utf8 } from '../../base/bytes.ts'
import { derive, hash, KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS, MINUTE, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import { peerOf } from '../../network/address.ts'
import type { Peer } from '../../network/holders.ts'
import { describe, outputOf } from '../../roles/line.ts'
import type { Calls, Errand, Whereabouts } from '../../roles/operator.ts'
import { OFFER, type Procedure } from '../../roles/procedure.ts'
import { idOfLetter, isEarly, REPLY, sealLetter } from './letter.ts'
import type { Services } from './module.ts'

/** After this long without reaching a helper, the request goes to its inbox. */
const REACH_MS = 4 * SECOND
/** A node that watches is told of a reply, so its own retries need not each go and look. */
const LOOK_MS = 5 * MINUTE

interface Row {
  topic: string
  id: string
  peer: Peer
  salt: Uint8Array
  secret: Uint8Array
  reply: Uint8Array | null
}

export const isPending = (error: unknown): boolean => error instanceof KithError && error.code === 'pending'

/** For a caller who has nothing to do with the answer. A request that waits is as good as one that was answered. */
export function unlessPending(error: unknown): undefined {
  if (!isPending(error)) throw error
}

/** Our requests to helpers: direct where one can be reached, and otherwise left in its inbox. */
export class Errands extends Part<Services> {
  /** A reply has come. Emitted inside the transaction that keeps it. */
  readonly answered = new Emitter<{ topic: string; peer: Peer }>()
  /** The topic of an errand that has had no reply for as long as a request lasts. */
  readonly expired = new Emitter<string>()
  readonly #looked = new Map<string, number>()
  /** Two tries at once must not each draw a salt, and leave the request twice. */
  readonly #running = new Map<string, { salt: Uint8Array; tries: number }>()

  /** See `Operator.run`. */
  async run<T>(errand: Errand, work: (line: Calls, salt: Uint8Array) => Promise<T>): Promise<T> {
    const { roles } = this.services
    const { topic } = errand
    const running = this.#running.get(topic) ?? {
      salt: this.#rows(topic)[0]?.salt ?? randomBytes(KEY_BYTES),
      tries: 0,
    }
    const { salt } = running
    const over = (direct: Calls): Promise<T> =>
      work({ call: (...call) => this.#call({ ...errand, salt, direct }, ...call) }, salt)
    this.#running.set(topic, running)
    running.tries++
    try {
      const result = await (errand.as === 'nobody' ? roles.anonymously(over) : over(roles.line))
      this.forget(topic)
      return result
    } catch (error) {
      if (!isPending(error) || this.#rows(topic).every(({ reply }) => reply)) this.forget(topic)
      throw error
    } finally {
      if (--running.tries === 0) this.#running.delete(topic)
    }
  }

  /** Where an errand's unanswered requests are: still on this device, or in an inbox. */
  whereIs(topic: string): 'here' | 'left' | undefined {
    const open = this.#rows(topic).filter(({ reply }) => !reply)
    if (open.length === 0) return undefined
    return open.some(({ secret }) => this.services.channels.isWaiting(idOfLetter({ replyTo: secret })))
      ? 'here'
      : 'left'
  }

  /** The code with which a helper has turned down one of an errand's requests. */
  refusal(topic: string): string | undefined {
    const replies = this.#rows(topic).flatMap(({ reply }) => (reply ? REPLY.decode(reply) : []))
    return replies.find((reply) => 'code' in reply)?.code
  }

  /** Looks for the replies of one errand, or of all. */
  async pull(topic?: string): Promise<void> {
    const { store, network } = this.services
    const sql = 'SELECT DISTINCT topic FROM helper_requests WHERE at < ?'
    for (const old of store.column<string>(sql, network.time.steady() - LIMITS.helperMail.lifetimeMs)) {
      if (this.whereIs(old)) this.expired.emit(old)
      this.forget(old)
    }
    const rows = topic === undefined ? store.all<Row>('SELECT * FROM helper_requests') : this.#rows(topic)
    await Promise.all(rows.filter(({ reply }) => !reply).map((row) => this.#look(row)))
  }

  forget(topic: string): void {
    const { store, channels } = this.services
    for (const { id, secret } of this.#rows(topic)) {
      channels.forget(secret)
      this.#looked.delete(topic + id)
      store.run('DELETE FROM helper_requests WHERE topic = ? AND id = ?', topic, id)
    }
  }

  #rows(topic: string): Row[] {
    return this.services.store.all('SELECT * FROM helper_requests WHERE topic = ?', topic)
  }

  async #call<Input, Output>(
    errand: Errand & { salt: Uint8Array; direct: Calls },
    address: string,
    procedure: Procedure<Input, Output>,
    input: Input,
  ): Promise<Output> {
    const { roles, watches, clock } = this.services
    const [{ topic, direct }, peer] = [errand, peerOf(address)]
    const inbox = errand.helpers.find((each) => peerOf(each.address) === peer)?.inbox
    if (!inbox) return direct.call(address, procedure, input)

    const bytes = procedure.input.encode(input)
    const id = toHex(hash('helper-request', utf8(peer), utf8(procedure.name), bytes))
    const saved = (): Row | undefined => this.#rows(topic).find((row) => row.id === id)
    const left = saved()
    const isFresh =
      watches.enabled && clock.monotonic() - (this.#looked.get(topic + id) ?? -Infinity) < LOOK_MS
    if (left && !left.reply && !isFresh) await this.#look(left)
    const reply = saved()?.reply
    // A fresh answer is better than one that has waited, unless asking for it shows an anonymous asker's IP address.
    const isNamed = errand.as === 'device'
    if ((isNamed || !reply) && (await this.#canReach(address, isNamed && !left))) {
      try {
        return await (peer === roles.self ? roles.line : direct).call(address, procedure, input)
      } catch (error) {
        if (!(error instanceof KithError && isEarly(procedure.name, error.code))) throw error
      }
    }
    if (reply) return outputOf(REPLY.decode(reply), procedure, describe(roles.host, address, procedure.role))
    if (!saved()) await this.#leave(errand, { address, inbox }, id, procedure, bytes)
    const name = roles.host.operator?.nameOf(peer)
    throw new KithError(
      'pending',
      `It waits for ${name ? `the computer of ${quoted(name)}` : "a friend's computer"}.`,
    )
  }

  /** Only an errand that shows our peer key anyway may dial, since a dial just before an anonymous request gives it away. */
  async #canReach(address: string, mayDial: boolean): Promise<boolean> {
    const { network, roles, clock } = this.services
    let isReached = network.isConnected(peerOf(address))
    if (isReached || !mayDial) return isReached
    const asking = roles.line.call(address, OFFER, null).then(
      () => (isReached = true),
      () => false,
    )
    await clock.atMost(REACH_MS, asking)
    return isReached
  }

  async #leave(
    { topic, salt, as }: Errand & { salt: Uint8Array },
    { address, inbox }: Whereabouts & { inbox: Uint8Array },
    id: string,
    { name, opens }: Pick<Procedure<never, unknown>, 'name' | 'opens'>,
    input: Uint8Array,
  ): Promise<void> {
    const { store, network, roles, channels, publisher } = this.services
    if (input.length > LIMITS.roleMessageBytes)
      throw new KithError('too-large', 'That is too much for one request to a helper. Ask for less.')
    const [peer, replyTo] = [peerOf(address), derive(salt, 'helper-reply', utf8(id))]
    const pass = opens ? roles.host.operator?.passFor(peer) : undefined
    const from = as === 'device' ? { peer: roles.self, seed: roles.host.peerSeed } : undefined
    const sealed = sealLetter(peer, { name, input, pass, replyTo }, from)
    await publisher.change(() => {
      const sql = 'INSERT OR IGNORE INTO helper_requests VALUES (?, ?, ?, ?, ?, ?, NULL)'
      if (store.run(sql, topic, id, peer, salt, replyTo, network.time.steady()))
        channels.append(inbox, idOfLetter({ replyTo }), sealed, { hidden: true })
    })
    if (this.services.watches.enabled) await this.#look({ topic, id, peer, secret: replyTo })
  }

  async #look(row: Pick<Row, 'topic' | 'id' | 'peer' | 'secret'>): Promise<void> {
    const { store, channels, clock } = this.services
    const { topic, id, peer, secret } = row
    this.#looked.set(topic + id, clock.monotonic())
    await channels.pull(secret, {
      hidden: true,
      onChange: () => this.pull(topic),
      receive: (bytes) => {
        REPLY.decode(bytes)
        const sql = 'UPDATE helper_requests SET reply = ? WHERE topic = ? AND id = ? AND reply IS NULL'
        if (store.run(sql, bytes, topic, id)) this.answered.emit({ topic, peer })
      },
    })
  }
}
