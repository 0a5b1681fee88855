import { toHex } from '../../base/bytes.ts'
import { derive } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { coalesced } from '../../base/tasks.ts'
import type { Job } from '../../jobs/job.ts'
import type { Helped } from '../../roles/host.ts'
import { idOfLetter, isEarly, LETTER, openLetter, REPLY, type Letter } from './letter.ts'
import type { Services } from './module.ts'
import { passOf } from './offers.ts'

/** All who write to the inbox share one allowance, as it shows no IP address. */
const RANGE = 'inbox'

/** This device as a helper of friends: it tells them that it helps, and answers what they left while it was away. */
export class Desk extends Part<Services> {
  /** Fetches what has come, and answers what can be answered. */
  readonly pull = coalesced(() => this.#pull())
  readonly #answer = coalesced(() => this.#answerAll())
  /** See `Operator.readUntil`. */
  readUntil = 0
  #isOpen = false

  constructor(services: Services) {
    super(services)
    services.helperErrands.answered.on(() => this.answerSoon())
  }

  get pass(): Uint8Array {
    const { identity, audiences } = this.services
    return passOf(identity.keeping(audiences.roster.unfriendings).secret)
  }

  /** Only a node that stays on helps. A single command plays no role, and must leave the inbox alone. */
  open(): void {
    const { roles, keyFiles } = this.services
    this.#isOpen = true
    const helps = roles.host.helped !== 'nobody'
    if (helps) roles.host.openInbox()
    // The inbox follows from the peer key, so the saved one is stale once network.db has been lost.
    keyFiles.inbox = helps ? this.#inbox : undefined
  }

  async choose(helped: Helped): Promise<void> {
    this.services.roles.host.helped = helped
    if (!this.#isOpen) return
    this.open()
    await this.announce()
    await this.pull()
  }

  /** Tells friends when this device has begun or stopped helping, or their pass has been replaced. */
  async announce(): Promise<void> {
    const { store, keyFiles, audiences, publisher } = this.services
    const offer = keyFiles.inbox ? `${this.services.roles.self} ${audiences.roster.unfriendings}` : null
    if (!this.#isOpen || offer === store.setting('announced-help')) return
    if (audiences.roster.hasFriends) await publisher.readdress({ urgent: true })
    store.setSetting('announced-help', offer)
  }

  waiting(): Job[] {
    const isWaiting =
      this.#isOpen && this.services.store.has('SELECT 1 FROM helper_inbox WHERE letter NOT NULL')
    return isWaiting ? [{ key: 'inbox', title: "Answering friends' requests" }] : []
  }

  async retry(): Promise<void> {
    await this.#answer()
    if (this.waiting().length > 0) throw new KithError('pending', 'Some requests wait for another helper.')
  }

  answerSoon(): void {
    if (this.waiting().length > 0) this.services.tasks.run("answering friends' requests", this.#answer)
  }

  get #inbox(): Uint8Array {
    return derive(this.services.roles.host.peerSeed, 'helper-inbox')
  }

  async #pull(): Promise<void> {
    const { store, network, roles, channels, audiences, clock } = this.services
    if (!this.#isOpen || !roles.host.hasInbox) return
    if (!audiences.roster.hasFriends && roles.host.quota.used === 0) return
    const started = clock.now()
    store.run('DELETE FROM helper_inbox WHERE at < ?', network.time.steady() - LIMITS.helperMail.lifetimeMs)
    const { answered } = await channels.pull(this.#inbox, {
      receive: (sealed) => this.#file(openLetter({ peer: roles.self, seed: roles.host.peerSeed }, sealed)),
      onChange: this.pull,
    })
    const triedAll = await this.#answer()
    if (answered && triedAll) this.readUntil = started
  }

  #file(letter: Letter): void {
    const { store, network, jobs } = this.services
    const bytes = LETTER.encode(letter)
    const sql = 'SELECT count(*) AS count, total(bytes) AS size FROM helper_inbox WHERE letter NOT NULL'
    const { count, size } = store.get(sql) as { count: number; size: number }
    if (count >= LIMITS.helperMail.waiting || size + bytes.length > LIMITS.helperMail.waitingBytes) return
    const values = [idOfLetter(letter), network.time.steady(), bytes, bytes.length]
    store.run('INSERT OR IGNORE INTO helper_inbox VALUES (?, ?, ?, ?)', ...values)
    jobs.poke()
  }

  /** Resolves to whether every request was tried. */
  async #answerAll(): Promise<boolean> {
    const { store, roles, channels, publisher, tasks } = this.services
    const letters = store
      .column<Uint8Array>('SELECT letter FROM helper_inbox WHERE letter NOT NULL ORDER BY rowid')
      .map((bytes) => LETTER.decode(bytes))
      .sort((a, b) => roles.host.turnOf(a.name) - roles.host.turnOf(b.name))
    let [tried, answered] = [0, 0]
    for (const letter of letters) {
      if (tasks.stopped || this.#sentToday() > LIMITS.helperMail.bytesADay) break
      tried++
      const asker = { peer: letter.from?.peer ?? toHex(letter.replyTo), range: RANGE, byMail: true }
      const reply = await roles.host.answer({ ...letter, id: 0 }, asker)
      if (tasks.stopped || ('code' in reply && isEarly(letter.name, reply.code))) continue
      const [id, bytes] = [idOfLetter(letter), REPLY.encode(reply)]
      store.durably(() => {
        channels.append(letter.replyTo, `reply/${id}`, bytes, { hidden: true })
        const sql = 'UPDATE helper_inbox SET letter = NULL, bytes = ?, at = ? WHERE id = ?'
        store.run(sql, bytes.length, this.services.network.time.steady(), id)
      })
      answered++
    }
    if (answered > 0) await publisher.publish()
    return tried === letters.length
  }

  #sentToday(): number {
    const sql = 'SELECT total(bytes) FROM helper_inbox WHERE letter IS NULL AND at > ?'
    return this.services.store.number(sql, this.services.network.time.steady() - DAY)
  }
}
