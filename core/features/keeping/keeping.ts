/**
 * Friends keep each other's records alive. Each account lists the addresses of its blocks and its vault in
 * slots that only its friends can find and read. A friend asks those addresses' holders to keep them for
 * another lifetime, without fetching anything.
 */
import { z } from 'zod'
import { concat, fromHex, toHex, utf8 } from '../../base/bytes.ts'
import { bytesUpTo, format } from '../../base/codec.ts'
import { batches } from '../../base/collections.ts'
import { derive, hash, seal, unseal } from '../../base/crypto.ts'
import { unlessRefused } from '../../base/errors.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Loyalties } from '../../network/held.ts'
import { slotAddress, slotOf, type Address } from '../../network/record.ts'
import { spotCheck } from '../../network/spread.ts'
import { write } from '../../network/writing.ts'
import { headAddress } from '../../spaces/wall/head.ts'
import type { Services } from './module.ts'

const PART = { least: 64, most: 2048 }
const MOST_PARTS = 64
const LIST = format(
  'list of addresses',
  1,
  z.object({ addresses: bytesUpTo(32 * PART.most), more: z.boolean() }),
)
const REFRESH_MS = 30 * DAY
const LISTED_EVERY_MS = 7 * DAY
const FRIENDS_A_DAY = 20

const labelOf = (part: number): string => `keep/${part}`

export class Keeping extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const friendsAt = (peer: string): PersonId[] =>
      services.store
        .column<PersonId>('SELECT person FROM friend_devices WHERE peer = ?', peer)
        .filter((person) => services.people.isFriend(person))
    services.network.held.loyalties = {
      standingOf: (address) => this.#standingOf(address),
      isFriend: (peer) => friendsAt(peer).length > 0,
      isHeadOf: (peer, address) => friendsAt(peer).some((person) => headAddress(person) === address),
      hasFriends: () => services.audiences.roster.hasFriends,
      isWaiting: (address) => services.records.isWaiting(address) || services.channels.hidesUnsent(address),
      ownBlock(address) {
        const block = services.records.ownFileBlock(address)
        return block && { ...block, bytes: () => services.records.get(address)?.bytes }
      },
    }
    services.keyring.introduced.on(({ person, keep }) => {
      const sql = `INSERT INTO kept_lists VALUES (?, ?, ?, ?, 0) ON CONFLICT DO UPDATE SET
        (key, secret, peer, refreshed) = (excluded.key, excluded.secret, excluded.peer, iif(key = excluded.key, refreshed, 0))`
      if (!keep) return
      services.store.run(sql, person, keep.key, keep.secret, keep.peer)
      if (
        services.store.number('SELECT count(*) FROM friend_devices WHERE person = ?', person) <
        LIMITS.devicesPerKey
      )
        services.store.run('INSERT OR IGNORE INTO friend_devices VALUES (?, ?)', keep.peer, person)
    })
  }

  /** Brings our own list up to date. Key files and channels are not in it: their readers have copies to republish. */
  async publishList(): Promise<void> {
    const { identity, store, network, records, vaultSync } = this.services
    const { writer, secret } = identity.keeping(this.services.audiences.roster.unfriendings)
    this.#listContents()
    const blocks = [...records.ownBlocks('wall'), ...store.column<Address>('SELECT address FROM listed')]
    const parts = batches([vaultSync.address, ...blocks], PART.most).slice(0, MOST_PARTS)
    const lists = parts.map((part, index) => {
      const size = Math.max(PART.least, 2 ** Math.ceil(Math.log2(part.length)))
      // The padding must not change between versions, or comparing two would give it away.
      const padding = Array.from({ length: size - part.length }, (_, place) =>
        toHex(derive(identity.vaultKey, 'keep-padding', utf8(`${index}/${place}`))),
      )
      return LIST.encode({
        addresses: concat(...[...part, ...padding].sort().map(fromHex)),
        more: index + 1 < parts.length,
      })
    })
    const digest = toHex(hash('keep-padding', writer.publicKey, ...lists))
    if (digest === store.setting('kept-list')) return
    // No other record depends on these slots, so they are written directly and not in the publisher's order.
    const slots = lists.map(async (list, index) => {
      const before = await records.read(slotAddress(writer.publicKey, labelOf(index))).confirm()
      return slotOf(
        writer,
        labelOf(index),
        before?.kind === 'slot' ? before.sequence + 1 : 1,
        seal(secret, list),
      )
    })
    const written = await write(network, await Promise.all(slots))
    if (written.some(({ storedBy }) => storedBy.length === 0)) return
    for (const { record } of written) records.adopt(record, { own: 'channel' })
    store.setSetting('kept-list', digest)
  }

  /** Refreshes the records of the friends whose turn has come, a few each day. */
  async refreshFriends(): Promise<void> {
    const { store, people, clock } = this.services
    const sql = 'SELECT person, key, secret FROM kept_lists WHERE abs(? - refreshed) > ? ORDER BY refreshed'
    const due = store.all<{ person: PersonId; key: Uint8Array; secret: Uint8Array }>(
      sql,
      clock.now(),
      REFRESH_MS,
    )
    const today = store.number(
      'SELECT count(*) FROM kept_lists WHERE abs(? - refreshed) < ?',
      clock.now(),
      DAY,
    )
    for (const { person, key, secret } of due
      .filter(({ person }) => people.isFriend(person))
      .slice(0, Math.max(0, FRIENDS_A_DAY - today))) {
      const addresses = await this.#readList(key, secret)
      if (!addresses) continue
      const offers = addresses.map((address) => ({ address, size: 0, life: LIMITS.recordLifetimeMs }))
      await spotCheck(this.services.network, offers, { load: () => undefined })
      store.transaction(() => {
        store.run('DELETE FROM kept WHERE person = ?', person)
        for (const address of addresses)
          store.run('INSERT OR IGNORE INTO kept VALUES (?, ?)', address, person)
        store.run('UPDATE kept_lists SET refreshed = ? WHERE person = ?', clock.now(), person)
      })
    }
  }

  /**
   * Long texts and files join and leave the list only once a week. If it changed with a post, a friend outside that
   * post's audience could tell its envelope from cover.
   */
  #listContents(): void {
    const { store, records, clock } = this.services
    if (Math.abs(clock.now() - Number(store.setting('listed'))) < LISTED_EVERY_MS) return
    store.transaction(() => {
      store.run('DELETE FROM listed')
      for (const address of records.ownBlocks('text', 'file'))
        store.run('INSERT INTO listed VALUES (?)', address)
      store.setSetting('listed', String(clock.now()))
    })
  }

  /** `undefined` when no peer answered. */
  async #readList(key: Uint8Array, secret: Uint8Array): Promise<Address[] | undefined> {
    const addresses: Address[] = []
    for (let part = 0, more = true; more && part < MOST_PARTS; part++) {
      const reading = this.services.records.read(slotAddress(key, labelOf(part)))
      const slot = await reading.confirm()
      if (!reading.answered) return undefined
      const list =
        slot?.kind === 'slot' ? unlessRefused(() => LIST.decode(unseal(secret, slot.value))) : undefined
      addresses.push(...(toHex(list?.addresses ?? new Uint8Array()).match(/.{64}/g) ?? []))
      more = list?.more ?? false
    }
    return addresses
  }

  #standingOf(address: Address): ReturnType<Loyalties['standingOf']> {
    const { store, records, people } = this.services
    const own = records.isOwn(address)
    if (own !== undefined) return own ? 'own' : 'friend'
    const listedBy = store.column<PersonId>('SELECT person FROM kept WHERE address = ?', address)
    return listedBy.some((person) => people.isFriend(person)) ? 'friend' : 'stranger'
  }
}
