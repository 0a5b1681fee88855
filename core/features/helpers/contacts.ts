import { KithError } from '../../base/errors.ts'
import { HOUR } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Job } from '../../jobs/job.ts'
import { peerOf } from '../../network/address.ts'
import type { Peer } from '../../network/holders.ts'
import type { Whereabouts } from '../../roles/operator.ts'
import { OFFER } from '../../roles/procedure.ts'
import type { Services } from './module.ts'

const CHECK_MS = 6 * HOUR
const LOST = { no: 0, silent: 1, declined: 2 } as const

/** An archive or a directory is built over a connection. For a poll it is enough that the helper reads its inbox. */
export type Way = 'directly' | 'somehow'
type Use = { helper: Whereabouts; way: Way }

const keyOf = ({ helper, way }: Use): string => `${way}/${peerOf(helper.address)}`

/** Notices when a helper that this account relies on is gone. */
export class Contacts extends Part<Services> {
  readonly #users: { way: Way; helpers: () => Whereabouts[] }[] = []

  constructor(services: Services) {
    super(services)
    const { network, helperErrands, tasks } = services
    helperErrands.answered.on(({ peer }) => this.#hear(peer, ['somehow']))
    network.routing.arrived.on((peer) => {
      if (network.routing.isSmall || services.helperOffers.of(peer))
        tasks.run('noting a helper', () => this.#hear(peer, ['directly', 'somehow']))
    })
  }

  /** A feature says which helpers it relies on just now. */
  watch(way: Way, helpers: () => Whereabouts[]): void {
    this.#users.push({ way, helpers })
  }

  /** Whether a helper has stopped helping us, or has not answered for days. */
  isLost({ address }: Pick<Whereabouts, 'address'>, way: Way): boolean {
    const { store, helperOffers } = this.services
    const [peer, offer] = [peerOf(address), helperOffers.of(peerOf(address))]
    if (offer && !helperOffers.stands(offer)) return true
    return store.has('SELECT 1 FROM helper_contacts WHERE peer = ? AND way = ? AND lost', peer, way)
  }

  /** For a helper that has just offered to help, and so is neither silent nor unwilling. */
  found(peer: Peer): void {
    this.services.store.run('DELETE FROM helper_contacts WHERE peer = ? AND lost', peer)
  }

  /** The helpers that have not been heard from lately. */
  unchecked(): Job[] {
    const { store, network } = this.services
    const sql = 'SELECT 1 FROM helper_contacts WHERE peer = ? AND way = ? AND heard > ?'
    return [...this.#uses()].flatMap(([key, { helper, way }]) =>
      this.isLost(helper, way) ||
      store.has(sql, peerOf(helper.address), way, network.time.steady() - CHECK_MS)
        ? []
        : { key, title: 'Checking on a helper' },
    )
  }

  async check(key: string): Promise<void> {
    const { network, roles, helperOffers, helperErrands } = this.services
    const { helper, way } = this.#uses().get(key) as Use
    const { address } = helper
    const isFriend = helperOffers.of(peerOf(address)) !== undefined
    if (isFriend && network.isConnected(peerOf(address))) return this.#note(key, LOST.no)
    // A poll's helpers must not learn the peer key of its author.
    const { roles: offered } = await (
      way === 'directly'
        ? roles.line.call(address, OFFER, null)
        : helperErrands.run({ topic: `check/${key}`, helpers: [helper], as: 'nobody' }, (line) =>
            line.call(address, OFFER, null),
          )
    ).catch((cause: unknown) => {
      throw new KithError('unreachable', 'It has not answered.', { cause })
    })
    // A friend's key file says whether they help, and their node offers nothing while it is locked.
    this.#note(key, isFriend || offered.length > 0 ? LOST.no : LOST.declined)
  }

  giveUp(key: string): void {
    this.#note(key, LOST.silent)
  }

  #uses(): Map<string, Use> {
    const uses = this.#users.flatMap(({ way, helpers }) => helpers().map((helper) => ({ helper, way })))
    return new Map(uses.map((use) => [keyOf(use), use]))
  }

  #note(key: string, lost: number): void {
    const { store, network, jobs } = this.services
    const [way = '', peer = ''] = key.split('/')
    store.run('REPLACE INTO helper_contacts VALUES (?, ?, ?, ?)', peer, way, network.time.steady(), lost)
    if (lost !== LOST.no) jobs.poke()
  }

  #hear(peer: Peer, ways: Way[]): void {
    const { store, network, events } = this.services
    for (const way of ways) {
      const lost = store.value<number>(
        'SELECT lost FROM helper_contacts WHERE peer = ? AND way = ?',
        peer,
        way,
      )
      if (lost === undefined || lost === LOST.declined) continue
      store.run('REPLACE INTO helper_contacts VALUES (?, ?, ?, 0)', peer, way, network.time.steady())
      if (lost === LOST.silent) events.changed('tallies', 'archives', 'matching')
    }
  }
}
