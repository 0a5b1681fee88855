import { z } from 'zod'
import { equal, fromHex } from '../../base/bytes.ts'
import { bytesOf, count, format } from '../../base/codec.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { boxSecret, type GroupId } from './card.ts'
import { verifyHeader, type Header } from './header.ts'
import type { Services } from './module.ts'
import { checkGroupKey, openEarlierKey, openGroupKey, openUserKey, wrapEarlierKey } from './sgx/member.ts'
import { EARLIER_KEY_BYTES } from './sgx/types.ts'
import { unlessUnreachable } from './tree.ts'

/**
 * A bridge links a group's history across re-created keys. It is the key of the epoch before `epoch`, wrapped by a
 * member, because the new enclave never knew that key.
 */
export const BRIDGE = format('bridge', 1, z.object({ epoch: count, wrapped: bytesOf(EARLIER_KEY_BYTES) }))
export const BRIDGE_KIND = 'bridge'

interface Row {
  key: Uint8Array | null
  key_check: Uint8Array
  /** The epoch's last header, once it has ended. */
  header: Uint8Array | null
  bridge: 'due' | 'built' | null
}

/** Every epoch of a group, with its key where we can have it. Each key is decrypted once. */
export class Epochs extends Part<Services> {
  /** Drops the epochs after `base`, which were on a branch that lost. The other ended `base` with its own list, so that is read again. */
  rewind(group: GroupId, base: number): void {
    const { store, channels } = this.services
    const since = 'WHERE group_id = ? AND epoch >= ?'
    for (const key of store.column<Uint8Array>(
      `SELECT key FROM group_epochs ${since} AND key NOT NULL`,
      group,
      base,
    ))
      channels.rewind(boxSecret(group, key))
    store.run(`DELETE FROM group_entries ${since}`, group, base)
    store.run(`DELETE FROM group_epochs ${since}`, group, base + 1)
    store.run(`UPDATE group_epochs SET header = NULL, settled = 0 ${since}`, group, base)
    store.run('UPDATE groups SET learned = NULL WHERE id = ?', group)
  }

  key(group: GroupId, epoch: number): Uint8Array | undefined {
    return this.#row(group, epoch)?.key ?? undefined
  }

  /** Whether we lack an epoch's key but may still get it: we have a later epoch's key, and that epoch does not hide its past. */
  expects(group: GroupId, epoch: number): boolean {
    if (this.key(group, epoch)) return false
    const sql = 'SELECT min(epoch) FROM group_epochs WHERE group_id = ? AND epoch > ? AND key NOT NULL'
    const next = this.services.store.number(sql, group, epoch)
    return next > epoch && this.header(group, next)?.before?.key !== 'hidden'
  }

  /** When we were added, or `undefined` if we are not a member. */
  joined(group: GroupId): number | undefined {
    const sql = 'SELECT joined FROM groups WHERE id = ?'
    return this.services.store.value<number | null>(sql, group) ?? undefined
  }

  /** The last header of an epoch, or the newest of the open one. */
  header(group: GroupId, epoch: number): Header | undefined {
    const { memberships, groupHeaders } = this.services
    const { header } = groupHeaders.get(group)
    if (header.epoch === epoch) return header
    const bytes = this.#row(group, epoch)?.header
    return bytes ? verifyHeader(memberships.card(group), bytes).header : undefined
  }

  /** Brings our keys up to the newest header. */
  async learn(group: GroupId): Promise<void> {
    const { identity, store, notices, memberships, groupBoard, groupRoll, groupHeaders, events } =
      this.services
    const { header } = groupHeaders.get(group)
    if (store.value('SELECT learned FROM groups WHERE id = ?', group) === header.state) return
    const seat = await groupRoll.seat(group, header, identity.id)
    await this.#enter(group, header, null, undefined)
    // If earlier epochs cannot be fetched now, the next pull tries again. The current epoch is usable meanwhile.
    const isWhole = await this.#walkBack(group, header).catch(unlessUnreachable)
    const isNew = seat?.time !== this.joined(group)
    store.transaction(() => {
      const sql = 'UPDATE groups SET learned = ?, joined = ? WHERE id = ?'
      store.run(sql, isWhole ? header.state : null, seat?.time ?? null, group)
      if (!seat || !isNew) return
      const person = seat.by ?? memberships.card(group).admin
      const by = { person, name: groupBoard.nameOf(group, person), time: seat.time }
      notices.add({ id: `${group}/${seat.since}`, kind: 'group', ...by, excerpt: header.name, space: group })
    })
    if (isWhole || isNew) events.changed('groups')
  }

  /** The bridges that we can build, and have seen nobody else build. */
  missingBridges(group: GroupId): Uint8Array[] {
    const sql = "SELECT epoch FROM group_epochs WHERE group_id = ? AND bridge = 'due'"
    return this.services.store.column<number>(sql, group).flatMap((epoch) => {
      const [key, earlier] = [this.key(group, epoch), this.key(group, epoch - 1)]
      // The administrator asks for a bridge, and must not get one to an epoch that was hidden.
      if (!key || !earlier || !this.header(group, epoch - 1)?.sharesHistory) return []
      return [
        BRIDGE.encode({ epoch, wrapped: wrapEarlierKey({ group: fromHex(group), epoch }, key, earlier) }),
      ]
    })
  }

  /** Takes a member's bridge, if it leads to the key that the administrator signed for. */
  cross(group: GroupId, content: Uint8Array): void {
    const { store } = this.services
    const { epoch, wrapped } = BRIDGE.decode(content)
    const [row, earlier] = [this.#row(group, epoch), this.#row(group, epoch - 1)]
    if (!row?.key || row.bridge !== 'due' || !earlier) return
    const key = openEarlierKey({ group: fromHex(group), epoch }, row.key, wrapped)
    checkGroupKey({ group: fromHex(group), epoch: epoch - 1, keyCheck: earlier.key_check }, key)
    store.run("UPDATE group_epochs SET bridge = 'built' WHERE group_id = ? AND epoch = ?", group, epoch)
    if (earlier.key) return
    store.run('UPDATE group_epochs SET key = ? WHERE group_id = ? AND epoch = ?', key, group, epoch - 1)
    store.run('UPDATE groups SET learned = NULL WHERE id = ?', group)
  }

  /** Resolves to whether it reached the start. A long history is fetched over several pulls. */
  async #walkBack(group: GroupId, newest: Header): Promise<boolean> {
    const { store, memberships, groupTree } = this.services
    const sql =
      'SELECT count(*) FROM group_epochs WHERE group_id = ? AND epoch < ? AND key NOT NULL AND header NOT NULL'
    let fetched = 0
    for (let at = newest; at.before && store.number(sql, group, at.epoch) < at.epoch;) {
      if (!this.#row(group, at.epoch - 1)?.header && fetched++ === LIMITS.groupEpochsAtOnce) return false
      const { header, bytes } = verifyHeader(memberships.card(group), await groupTree.fetch(at.before.header))
      if (header.epoch !== at.epoch - 1)
        throw new KithError('malformed', "The group's history skips an epoch.")
      const [later, wrapped] = [this.key(group, at.epoch), at.before.key]
      const place = { group: fromHex(group), epoch: at.epoch }
      const earlier = later && typeof wrapped !== 'string' ? openEarlierKey(place, later, wrapped) : undefined
      await this.#enter(group, header, bytes, earlier)
      at = header
    }
    return true
  }

  async #enter(
    group: GroupId,
    header: Header,
    last: Uint8Array | null,
    unwrapped: Uint8Array | undefined,
  ): Promise<void> {
    const { epoch, keyCheck } = header
    const row = this.#row(group, epoch)
    const known = row && equal(row.key_check, keyCheck) ? row : undefined
    if (known?.header && (known.key || !unwrapped)) return
    if (unwrapped) checkGroupKey({ group: fromHex(group), epoch, keyCheck }, unwrapped)
    const key = known?.key ?? unwrapped ?? (await this.#decrypt(group, header))
    const bridge = known?.bridge ?? (header.before?.key === 'bridged' ? 'due' : null)
    this.services.store.run(
      'REPLACE INTO group_epochs VALUES (?, ?, ?, ?, ?, ?, 0)',
      ...[group, epoch, key ?? null, keyCheck, last, bridge],
    )
  }

  async #decrypt(group: GroupId, header: Header): Promise<Uint8Array | undefined> {
    const { identity, pool, groupRoll } = this.services
    const seat = await groupRoll.seat(group, header, identity.id)
    const userKey = seat && unlessRefused(() => openUserKey(identity.agreer, fromHex(group), seat.userKey))
    if (!userKey) return undefined
    const partition = await groupRoll.partition(group, header, seat.partition)
    return openGroupKey(pool.ibbeDecrypt, partition, identity.agreer.publicKey, userKey)
  }

  #row(group: GroupId, epoch: number): Row | undefined {
    return this.services.store.get(
      'SELECT * FROM group_epochs WHERE group_id = ? AND epoch = ?',
      group,
      epoch,
    )
  }
}
