/** The query router: it knows which client asks, and re-encrypts their query and its result without reading either. */
import { toHex } from '../../base/bytes.ts'
import { format } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { parseAddress } from '../../network/peer.ts'
import { asDevice, type Whereabouts } from '../operator.ts'
import type { Hosting } from '../roles.ts'
import { IndexServer } from './index-server.ts'
import { handleOf } from './secrets.ts'
import type { Admission, Answer, Asking, GateRole, Grant, Onward, SealedResult, Search } from './wire.ts'
import { GATE, grant, onward, SEARCH } from './wire.ts'

const ONWARD = format('stored gate', 1, onward)
const GRANT = format('stored grant', 1, grant)
const ROW_BYTES = 320

type Forward = (to: Whereabouts, search: Search) => Promise<SealedResult>

class Gate extends Part<Hosting> {
  readonly #role: GateRole
  readonly #forward: Forward

  constructor(
    hosting: Hosting,
    role: GateRole,
    forward: Forward,
    cost: (index: string, formula: Asking['formula']) => number,
  ) {
    super(hosting)
    this.#role = role
    this.#forward = forward
    const [{ host }, { admit, close, ask }] = [hosting.roles, GATE[role]]
    host.handle(
      admit,
      (admission, { range }) => this.#admit(admission, range),
      ({ grants }) => 100 + grants.length,
    )
    host.handle(close, ({ secret }) => this.#close(handleOf(secret)), 100)
    host.handle(
      ask,
      (asking) => this.#ask(asking),
      ({ gate, words, formula }) => words.length + cost(this.#onward(gate).index, formula),
    )
  }

  expire(): void {
    const { store, time } = this.services
    const sql = 'SELECT id FROM search_gates WHERE touched < ?'
    for (const id of store.column<string>(sql, time.steady() - LIMITS.recordLifetimeMs)) this.#close(id)
  }

  #admit({ secret, onward, grants }: Admission, range: string): null {
    const { store, roles, time } = this.services
    const id = handleOf(secret)
    parseAddress(onward.address, { withPeer: true })
    store.durably(() => {
      const before = store.number(
        'SELECT count(*) + 1 FROM search_grants WHERE gate = ? HAVING count(*) > 0',
        id,
      )
      store.run('DELETE FROM search_grants WHERE gate = ?', id)
      // Only the difference is charged, so a full disk never stands in the way of a revocation.
      roles.host.quota.charge(`gate/${id}`, range, ROW_BYTES * (grants.length + 1 - before))
      store.run(
        'REPLACE INTO search_gates VALUES (?, ?, ?, ?)',
        id,
        this.#role,
        time.steady(),
        ONWARD.encode(onward),
      )
      for (const each of grants)
        store.run('REPLACE INTO search_grants VALUES (?, ?, ?)', id, each.ticket, GRANT.encode(each))
    })
    // A revoked client's ratio keys must not linger in the log.
    store.scrub()
    return null
  }

  #close(id: string): null {
    const { store, roles } = this.services
    store.durably(() => {
      store.run('DELETE FROM search_grants WHERE gate = ?', id)
      store.run('DELETE FROM search_gates WHERE id = ?', id)
      roles.host.quota.release(`gate/${id}`)
    })
    store.scrub()
    return null
  }

  async #ask({ gate, ticket, words, ...question }: Asking): Promise<Answer> {
    const ratios = this.#grant(gate, ticket)
    const { index, pass, ...to } = this.#onward(gate)
    const { reroute, tokenOf } = await import('./rerouting.ts')
    const tokens = words.map((word) => tokenOf(reroute(ratios.words, word)))
    const { capsule, sealed } = await this.#forward(to, { index, pass, words: tokens, ...question })
    // Checked again, because the client may have been revoked while the index server worked.
    const { results, parcel } = this.#grant(gate, ticket)
    return { capsule: reroute(results, capsule), sealed, parcel }
  }

  #onward(gate: string): Onward {
    const sql = 'SELECT onward FROM search_gates WHERE id = ? AND role = ?'
    const bytes = this.services.store.value<Uint8Array>(sql, gate, this.#role)
    if (bytes) return ONWARD.decode(bytes)
    throw new KithError(
      'not-found',
      'It does not have this collection. Its owner may have moved or deleted it.',
    )
  }

  #grant(gate: string, ticket: Uint8Array): Grant {
    const sql = 'SELECT ratios FROM search_grants WHERE gate = ? AND ticket = ?'
    const bytes = this.services.store.value<Uint8Array>(sql, gate, handleOf(ticket))
    if (bytes) return GRANT.decode(bytes)
    throw new KithError('no-access', 'You have no access to this collection. Ask its owner.')
  }
}

/** Offers this node as a query router and as an index server. Owners never choose it as both for one archive. */
export function hostArchives(hosting: Hosting): void {
  const server = new IndexServer(hosting)
  const router = new Gate(
    hosting,
    'router',
    (to, search) =>
      asDevice(hosting.roles, { topic: `route/${toHex(search.nonce)}`, helpers: [to] }, (line) =>
        line.call(to.address, SEARCH, search),
      ),
    () => 1,
  )
  const direct = new Gate(
    hosting,
    'index',
    (_, search) => server.search(search),
    (index, formula) => server.cost(index, formula),
  )
  hosting.tasks.daily('forgetting archives', () =>
    [server.store, router, direct].forEach((each) => each.expire()),
  )
}
