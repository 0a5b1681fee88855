/** The last step of private retrieval: a client trades signed slots for their keys at the owner's node. */
import { timingSafeEqual } from 'node:crypto'
import { toHex } from '../../base/bytes.ts'
import { batches } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import { clientSecret, clientSeed, gateOf, ownerSecret } from '../../roles/archive/secrets.ts'
import { KEYS, type SignedSlot } from '../../roles/archive/wire.ts'
import type { Known } from './catalogue.ts'
import type { Services } from './module.ts'
import { compute } from './workers.ts'

export class DocumentKeys extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { identity, roles, ownArchives, archiveAccess } = services
    // A signature alone is not enough: the index server can sign anything, and a revoked client keeps old ones.
    roles.host.handle(
      KEYS,
      async ({ archive: id, client, ticket, slots }) => {
        const archive = ownArchives.get(id)
        const asker = archive && (await archiveAccess.clients(archive)).find((each) => each.id === client)
        const seed = asker && clientSeed(identity.agreer, asker.agreement, id, gateOf(archive.site.seed))
        if (!seed || !timingSafeEqual(ticket, clientSecret(seed, 'owner'))) {
          throw new KithError('no-access', 'You have no access to this collection. Ask its owner.')
        }
        return compute(
          services.pool,
          'keysFor',
          ownerSecret(archive.site.seed, 'retrieval'),
          ownerSecret(archive.site.seed, 'signing'),
          slots,
        )
      },
      ({ slots }) => 100 + 2 * slots.length,
    )
  }

  /** Notes the documents whose keys we need. A key that is already here is never asked for again. */
  want({ id, gate }: Known, slots: SignedSlot[]): void {
    const { store } = this.services
    store.transaction(() => {
      store.run('DELETE FROM archive_keys WHERE archive = ? AND gate < ?', id, gate)
      store.run('DELETE FROM archive_keys WHERE archive = ? AND gate > ?', id, gate)
      for (const { slot, signature } of slots) {
        store.run(
          'INSERT OR IGNORE INTO archive_keys VALUES (?, ?, ?, ?, NULL)',
          id,
          gate,
          toHex(slot),
          signature,
        )
      }
    })
  }

  get({ id, gate }: Known, slot: Uint8Array): Uint8Array | undefined {
    const sql = 'SELECT key FROM archive_keys WHERE archive = ? AND gate = ? AND slot = ?'
    return this.services.store.value<Uint8Array | null>(sql, id, gate, toHex(slot)) ?? undefined
  }

  /** Asks the owner for all missing keys. They are sorted, so the order does not show which search or dummy each is from. */
  async collect(archive: Known, ticket: Uint8Array): Promise<void> {
    const { store } = this.services
    const sql =
      'SELECT slot, signature FROM archive_keys WHERE archive = ? AND gate = ? AND key IS NULL ORDER BY slot'
    const pool = store.all<{ slot: string; signature: Uint8Array }>(sql, archive.id, archive.gate)
    for (const run of batches(pool, LIMITS.archiveKeysPerRequest)) {
      const keys = await this.#ask(
        archive,
        ticket,
        run.map(({ slot, signature }) => ({ slot: Buffer.from(slot, 'hex'), signature })),
      )
      store.transaction(() =>
        run.forEach(({ slot }, at) => {
          const update = 'UPDATE archive_keys SET key = ? WHERE archive = ? AND gate = ? AND slot = ?'
          store.run(update, keys[at] ?? null, archive.id, archive.gate, slot)
        }),
      )
    }
  }

  async #ask(archive: Known, ticket: Uint8Array, slots: SignedSlot[]): Promise<Uint8Array[]> {
    const { identity, store, roles, people } = this.services
    const request = { archive: archive.id, client: identity.id, ticket, slots }
    try {
      return await Promise.any(archive.devices.map((device) => roles.line.call(device, KEYS, request)))
    } catch (error) {
      const errors = (error as AggregateError).errors as KithError[]
      // A node that is locked has not opened its account, and refuses.
      const refusal = errors.find(({ code }) => code !== 'unreachable' && code !== 'refused')
      // Forget the waiting requests, or one bad signature among them would fail every later search.
      if (refusal?.code === 'bad-signature')
        store.run('DELETE FROM archive_keys WHERE archive = ? AND key IS NULL', archive.id)
      const owner = quoted(people.view(archive.owner).name)
      throw (
        refusal ??
        new KithError(
          'pending',
          `The results need keys from ${owner}, who is away. Search again when they are online.`,
        )
      )
    }
  }
}
