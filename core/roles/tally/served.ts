/** The tallies that this node serves, whatever its place in each. */
import { z } from 'zod'
import { fromHex } from '../../base/bytes.ts'
import { bytes32, count, format } from '../../base/codec.ts'
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { verify } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { peerOf } from '../../network/address.ts'
import { parseAddress } from '../../network/peer.ts'
import type { Asker } from '../host.ts'
import type { Hosting } from '../roles.ts'
import { boardOf, noticeOf, readBoard, type News } from './board.ts'
import { idOfTally, leadOf, mayWait, terms, type Terms } from './terms.ts'
import { announcements, mail, OPEN, SHARE, type Announcement, type Mail } from './wire.ts'
import { compute } from './workers.ts'

const points = z.array(bytes32)
/** What is fixed when a tally opens: its terms, this node's stage in it, and the public keys. */
const charter = z.object({
  terms,
  stage: count,
  leads: z.boolean(),
  announcements,
  keys: z.object({ onward: bytes32, hidden: points, proxy: points }),
  mail: mail.optional(),
})
const CHARTER = format('stored tally', 1, charter)
const CHARTER_BYTES = 8192
/** What a row costs on disk, beside its item. */
export const ROW_BYTES = 200
const TABLES = ['tally_roll', 'tally_seen', 'tally_queue', 'tally_entries', 'tally_released']

interface State {
  id: string
  /** Erased once this node has done its part. */
  seed: Uint8Array | null
  closed: number
  /** The address range of whoever opened it, whose quota it uses. */
  range: string
}
export type Served = z.infer<typeof charter> & State
type Side = 'proxy' | 'counter'

export const sideOf = ({ stages }: Terms, stage: number): Side =>
  stage === stages.length - 1 ? 'counter' : 'proxy'

export function closedTally(): KithError {
  return new KithError('tally-closed', 'The count has closed, and takes nothing more.')
}

export function seedOf({ seed }: Served): Uint8Array {
  if (seed) return seed
  throw closedTally()
}

/** libp2p has authenticated the asker's peer id. */
export function requireFrom(nodes: string[], { peer }: Asker): void {
  if (!nodes.some((node) => peerOf(node) === peer))
    throw new KithError('refused', 'Only another server of this tally may ask that.')
}

export function requireIssuer({ id, terms }: Served, signature: Uint8Array, ...order: Uint8Array[]): void {
  verify(terms.steward, signature, 'tally-order', fromHex(id), ...order)
}

export class ServedTallies {
  readonly #hosting: Hosting

  constructor(hosting: Hosting) {
    this.#hosting = hosting
    for (const side of ['proxy', 'counter'] as const) {
      hosting.roles.host.handle(
        OPEN[side],
        async ({ terms, later, mail }, { range, byMail }) => {
          const served = await this.#open(side, { terms, later, mail }, range)
          // An issuer who asked by mail is not there to pass the keys on.
          if (byMail && side === 'counter')
            await this.pin(served, { type: 'keys', announcements: served.announcements })
          return served.announcements
        },
        200,
      )
      hosting.roles.host.handle(SHARE[side], ({ tally }, asker) => {
        const served = this.get(tally, side)
        requireFrom(served.terms.stages[served.stage] ?? [], asker)
        return { seed: seedOf(served), announcements: served.announcements }
      })
    }
    hosting.tasks.daily('forgetting tallies', () => this.#expire())
  }

  get(id: string, side: Side): Served {
    const served = this.#find(id)
    if (served && sideOf(served.terms, served.stage) === side) return served
    throw new KithError('not-found', 'It does not have this tally. It may have been forgotten after a year.')
  }

  /** Counts `bytes` against the quota of whoever opened the tally. Call it in the transaction that stores them. */
  charge({ id, range }: Pick<Served, 'id' | 'range'>, bytes: number): void {
    const { store, roles, time } = this.#hosting
    roles.host.quota.charge(`tally/${id}`, range, bytes)
    store.run('UPDATE tally_served SET touched = ? WHERE id = ?', time.steady(), id)
  }

  /** Tells the readers of a ballot that has a board. A node with no inbox stays on, and is asked instead. */
  async pin({ terms, mail }: Served, news: News): Promise<void> {
    const { host } = this.#hosting.roles
    if (!mail || !host.hasInbox) return
    if (!host.operator) throw new KithError('busy', 'It is locked. Try again later.')
    await host.operator.pin(boardOf(terms), noticeOf(terms, news, host.peerSeed))
  }

  /** Erases the seed, so that nothing that was overheard or kept of this tally can be opened later. */
  retire({ id, range }: Served): void {
    const { store, roles } = this.#hosting
    store.durably(() => {
      store.run('UPDATE tally_served SET seed = NULL, closed = 1, due = NULL WHERE id = ?', id)
      // What has been seen stays, so that a voter whose answer was lost can still learn that they were counted.
      this.#clear(id, (table) => table !== 'tally_seen')
      const seen = store.number('SELECT count(*) FROM tally_seen WHERE tally = ?', id)
      const outcome = store.number('SELECT length(outcome) FROM tally_served WHERE id = ?', id)
      roles.host.quota.shrink(`tally/${id}`, CHARTER_BYTES + seen * ROW_BYTES + outcome)
      this.charge({ id, range }, 0)
    })
    store.scrub()
  }

  #find(id: string): Served | undefined {
    const sql = 'SELECT id, seed, closed, range, charter FROM tally_served WHERE id = ?'
    const row = this.#hosting.store.get<State & { charter: Uint8Array }>(sql, id)
    return row && { ...row, ...CHARTER.decode(row.charter) }
  }

  async #open(
    side: Side,
    { terms, later, mail }: { terms: Terms; later: Announcement[]; mail: Mail | undefined },
    range: string,
  ): Promise<Served> {
    const { store, roles, time } = this.#hosting
    const id = idOfTally(terms)
    if (this.#find(id)) return this.get(id, side)
    for (const address of terms.stages.flat()) parseAddress(address, { withPeer: true })
    if (mail && !mayWait(terms))
      throw new KithError('refused', 'Only a ballot with two servers can have a board.')
    roles.host.quota.requireRoom(range, CHARTER_BYTES)
    if (mail && side === 'proxy' && later.length === 0) later = await this.#pinnedKeys(terms)
    const stage = terms.stages.findIndex((nodes) => nodes.some((node) => peerOf(node) === roles.self))
    if (stage < 0 || sideOf(terms, stage) !== side || later.length !== terms.stages.length - stage - 1)
      throw new KithError('refused', 'The terms of that tally do not give it this role.')
    const lead = leadOf(terms, stage)
    const leads = peerOf(lead) === roles.self
    const { seed, announcements } = leads
      ? await this.#makeKeys(terms, stage, later)
      : await roles.line.call(lead, SHARE[side], { tally: id })
    const isMixer = side === 'proxy' && stage > 0
    const keys = await compute(this.#hosting.pool, 'combine', terms, isMixer ? later : announcements)
    store.durably(() => {
      const charter = CHARTER.encode({ terms, stage, leads, announcements, keys, mail })
      const due = stage === 0 && leads ? (terms.ends ?? null) : null
      const sql =
        'INSERT OR IGNORE INTO tally_served (id, charter, seed, range, touched, due) VALUES (?, ?, ?, ?, ?, ?)'
      if (store.run(sql, id, charter, seed, range, time.steady(), due))
        this.charge({ id, range }, CHARTER_BYTES)
    })
    return this.get(id, side)
  }

  async #pinnedKeys(terms: Terms): Promise<Announcement[]> {
    const notices = (await this.#hosting.roles.host.operator?.notices(boardOf(terms))) ?? []
    const { keys } = await readBoard(this.#hosting.pool, terms, notices)
    if (keys) return keys
    throw new KithError('pending', 'The counter has not made its keys yet.')
  }

  async #makeKeys(
    terms: Terms,
    stage: number,
    later: Announcement[],
  ): Promise<{ seed: Uint8Array; announcements: Announcement[] }> {
    const [seed, peerSeed] = [randomBytes(KEY_BYTES), this.#hosting.roles.host.peerSeed]
    return {
      seed,
      announcements: [await compute(this.#hosting.pool, 'announce', terms, stage, seed, peerSeed), ...later],
    }
  }

  #clear(id: string, which: (table: string) => boolean): void {
    for (const table of TABLES.filter(which))
      this.#hosting.store.run(`DELETE FROM ${table} WHERE tally = ?`, id)
  }

  #expire(): void {
    const { store, roles, time } = this.#hosting
    store.transaction(() => {
      const sql = 'DELETE FROM tally_served WHERE touched < ? RETURNING id'
      for (const id of store.column<string>(sql, time.steady() - LIMITS.recordLifetimeMs)) {
        this.#clear(id, () => true)
        roles.host.quota.release(`tally/${id}`)
      }
    })
  }
}
