import { fromHex } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { seal, unseal } from '../../base/crypto.ts'
import { EDITION } from '../../base/edition.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { DAY, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { coalesced } from '../../base/tasks.ts'
import { quoted } from '../../base/text.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import type { Job } from '../../jobs/job.ts'
import type { Address } from '../../network/record.ts'
import { boxSecret, boxToken, entryKey, headerAddress, type GroupId } from './card.ts'
import { BRIDGE_KIND } from './epochs.ts'
import { LATE, LATE_KIND, markOf, SAID } from './inbox.ts'
import type { Services } from './module.ts'
import type { Seat } from './roll.ts'
import { unlessUnreachable } from './tree.ts'

/** A pull starts again whenever it gains a key, from a new epoch or a bridge to an earlier one. This limits how often. */
const ROUNDS = 16
/** The mark of an entry that went out on a branch that lost. It is on no list, and so is sent again. */
const STRANDED = ''
/** How long an entry is kept after it has been listed, in case that list turns out to be on a branch that loses. */
const KEPT_MS = 30 * DAY

/** Sending and receiving a group's signed entries. Neither needs the administrator to be online. */
export class Entries extends Part<Services> {
  /** A holder has told of a change, and the group has been pulled. */
  readonly followed = new Emitter<GroupId>()
  readonly #pulls = new Map<GroupId, () => Promise<void>>()

  constructor(services: Services) {
    super(services)
    const { store, items, groupHeaders, groupEpochs } = services
    items.deleted.on((id) => store.run('DELETE FROM group_outbox WHERE id = ?', id))
    groupHeaders.switched.on(({ group, base, joined }) => {
      this.#unwrap(group, base)
      groupEpochs.rewind(group, base)
      store.run('UPDATE group_outbox SET listed = NULL WHERE group_id = ? AND epoch >= ?', group, base)
      store.run(
        'UPDATE group_outbox SET epoch = ?, mark = ? WHERE group_id = ? AND epoch > ?',
        joined,
        STRANDED,
        group,
        base,
      )
    })
  }

  /** `id` names the entry for `isWaiting`, and is by default the entry's own. */
  async send(
    group: GroupId,
    kind: string,
    content: Uint8Array,
    id?: string,
  ): Promise<{ id: string } & Published> {
    const { store, publisher, memberships, groupHeaders } = this.services
    if (content.length > LIMITS.groupEntryBytes)
      throw new KithError('too-large', 'That is too long to send. Shorten it.')
    const sent = await memberships.inTurn(group, async () => {
      const isFresh = memberships.follows(group) && (await this.#refresh(group).catch(unlessUnreachable))
      this.requireMember(group)
      groupHeaders.requireSound(group)
      const isNewest = (await this.#refuseRetired(group).catch(unlessUnreachable)) && isFresh
      return store.durably(() => {
        const queued = this.#queue(group, kind, content, id)
        if (isNewest) this.#release(group)
        return { id: queued, isNewest }
      })
    })
    const { replicas } = await publisher.publish()
    return { id: sent.id, replicas: sent.isNewest ? replicas : 0 }
  }

  /** The identities that we know to be retired, and that the newest header here still seats. */
  async retiredIn(group: GroupId): Promise<Seat[]> {
    const { retirements, groupHeaders, groupRoll } = this.services
    const { header } = groupHeaders.get(group)
    const seats = await Promise.all(retirements.ids().map((id) => groupRoll.seat(group, header, id)))
    return seats.filter((seat) => seat !== undefined)
  }

  /** Whoever has deleted their account has not said that anyone else has its keys. */
  async #stolenSeat(group: GroupId): Promise<Seat | undefined> {
    return (await this.retiredIn(group)).find(({ id }) => !this.services.retirements.of(id)?.deleted)
  }

  async #refuseRetired(group: GroupId): Promise<true> {
    const seat = await this.#stolenSeat(group)
    if (!seat) return true
    throw new KithError(
      'retired',
      `A thief may have the old identity of ${quoted(seat.name)}, which can still read this group. Nothing was sent. Try again once an administrator has had Kith open.`,
    )
  }

  requireMember(group: GroupId): void {
    const { memberships, groupHeaders, groupEpochs } = this.services
    if (!memberships.follows(group)) throw new KithError('not-member', 'You have left that group.')
    if (groupEpochs.joined(group) !== undefined) return
    const next = memberships.administers(group) ? 'Add yourself first' : 'Ask its administrator to add you'
    const name = quoted(groupHeaders.get(group).header.name)
    throw new KithError('not-member', `You are not a member of ${name}. ${next}.`)
  }

  isWaiting(id: string): boolean {
    const { store, channels } = this.services
    const mark = store.value<string | null>('SELECT mark FROM group_outbox WHERE id = ?', id)
    return mark === null || mark === STRANDED || (mark !== undefined && channels.isWaiting(mark))
  }

  /** The groups with entries that were written while no peer could be asked for the header. */
  held(): Job[] {
    const { store, memberships, groupEpochs } = this.services
    return store
      .all<{ key: GroupId; count: number }>(
        'SELECT group_id AS key, count(*) AS count FROM group_outbox WHERE mark IS NULL GROUP BY 1',
      )
      .filter(({ key }) => memberships.follows(key) && groupEpochs.joined(key) !== undefined)
      .map((job) => ({ ...job, title: 'What you wrote in a group' }))
  }

  async sendHeld(group: GroupId): Promise<void> {
    await this.pull(group)
    if (!this.held().some(({ key }) => key === group)) return
    await this.#refuseRetired(group)
    throw new KithError('unreachable', "No device in reach has the group's newest members and keys.")
  }

  pull(group: GroupId): Promise<void> {
    const { publisher, memberships, groupHeaders, groupErasing } = this.services
    const pull = async (): Promise<void> => {
      const hadUnsent = this.services.groupSlots.unsent().includes(group)
      const hasWritten = await memberships.inTurn(group, () => this.#pull(group).catch(unlessUnreachable))
      // Another device may have left the group while this one was fetching its keys.
      if (!memberships.follows(group)) groupErasing.erase(group)
      const mayHaveWritten = groupHeaders.problem(group) === 'forked' || hadUnsent
      if (hasWritten || (mayHaveWritten && publisher.hasWork)) await publisher.publish()
    }
    return getOrCreate(this.#pulls, group, () => coalesced(pull))()
  }

  /** Resolves to whether there is something to publish. */
  async #pull(group: GroupId): Promise<boolean> {
    const { store, watches, memberships, groupBoard, groupHeaders, groupEpochs, groupInbox } = this.services
    if (!memberships.follows(group)) return false
    const again = (): Promise<void> => this.pull(group).then(() => this.followed.emit(group))
    const watchSlots = (): Address[] => {
      const slots = groupBoard
        .heard(group)
        .flatMap((admin) => unlessRefused(() => headerAddress(memberships.card(group), admin)) ?? [])
      for (const address of slots) watches.add(address, again)
      return slots
    }
    // Every early way out leaves something to try again.
    for (const address of watchSlots()) watches.retry(address)
    const isNewest = await this.#refresh(group)
    for (const address of watchSlots()) watches.retry(address)
    const isRefused = (): boolean => !groupHeaders.find(group) || groupHeaders.problem(group) !== null
    // With no peer to ask, we still read what others have left with our own node.
    if (isRefused()) return false
    const keys = (): number =>
      store.number('SELECT count(*) FROM group_epochs WHERE group_id = ? AND key NOT NULL', group)
    for (let round = 0, had = -1; round < ROUNDS && had !== keys(); round++) {
      had = keys()
      const { epoch } = groupHeaders.get(group).header
      // Read the header again after the entries, or an entry by someone who was removed meanwhile would be accepted.
      if (await groupInbox.fetch(group, epoch, again)) {
        const isStillNewest = await this.#refresh(group)
        if (isRefused() || (isNewest && !isStillNewest)) return false
      }
      const { header } = groupHeaders.get(group)
      await groupInbox.judge(group, header)
      await groupEpochs.learn(group)
    }
    await this.#review(group)
    if (!isNewest || groupEpochs.joined(group) === undefined) return false
    watchSlots()
    if (await this.#stolenSeat(group)) return false
    return store.transaction(() => {
      for (const bridge of groupEpochs.missingBridges(group)) this.#queue(group, BRIDGE_KIND, bridge)
      return this.#release(group)
    })
  }

  /** Resolves to whether our header and keys are known to be the newest. */
  async #refresh(group: GroupId): Promise<boolean> {
    const { groupHeaders, groupEpochs } = this.services
    const isNewest = await groupHeaders.pull(group)
    if (groupHeaders.find(group)) await groupEpochs.learn(group)
    return isNewest
  }

  #queue(group: GroupId, kind: string, content: Uint8Array, id?: string): string {
    const { identity, self, store, groupInbox } = this.services
    const note = signNote(identity, fromHex(group), SAID, {
      kind,
      name: self.name,
      content,
      edition: EDITION,
    })
    store.run(
      'REPLACE INTO group_outbox VALUES (?, ?, ?, NULL, NULL, NULL)',
      id ?? note.id,
      group,
      note.bytes,
    )
    groupInbox.deliver(group, note)
    return id ?? note.id
  }

  /** Encrypts the waiting entries. Call it just after reading the header, or a removed member might still have the key. */
  #release(group: GroupId): boolean {
    const { store, channels, groupHeaders, groupEpochs, adminNotes } = this.services
    const { epoch, adminIsMember } = groupHeaders.get(group).header
    const key = groupEpochs.key(group, epoch)
    const sql = 'SELECT id, note FROM group_outbox WHERE group_id = ? AND mark IS NULL ORDER BY rowid'
    const waiting = store.all<{ id: string; note: Uint8Array }>(sql, group)
    if (!key || waiting.length === 0) return false
    const secret = boxSecret(group, key)
    if (!adminIsMember) adminNotes.send(group, { type: 'boxes', number: epoch, secret: boxToken(group, key) })
    for (const { id, note } of waiting) {
      const sealed = seal(entryKey(group, key), note)
      channels.append(secret, markOf(sealed), sealed)
      store.run('UPDATE group_outbox SET epoch = ?, mark = ? WHERE id = ?', epoch, markOf(sealed), id)
    }
    return true
  }

  /** When an epoch ends, the administrator signs a list of its entries. Those of ours that are not on it are queued again. */
  async #review(group: GroupId): Promise<void> {
    const { store, groupHeaders, groupInbox, clock } = this.services
    store.run('DELETE FROM group_outbox WHERE group_id = ? AND listed < ?', group, clock.now() - KEPT_MS)
    const rows = store.all<{ id: string; epoch: number; mark: string; note: Uint8Array }>(
      'SELECT id, epoch, mark, note FROM group_outbox WHERE group_id = ? AND listed IS NULL AND (epoch < ? OR mark = ?)',
      ...[group, groupHeaders.get(group).header.epoch, STRANDED],
    )
    const again = 'UPDATE group_outbox SET epoch = NULL, mark = NULL, note = ? WHERE id = ?'
    for (const [epoch, ours] of Map.groupBy(rows, (row) => row.epoch)) {
      const isStranded = ours.every(({ mark }) => mark === STRANDED)
      const final = isStranded ? new Set() : await groupInbox.final(group, epoch).catch(unlessUnreachable)
      if (!final) continue
      for (const { id, mark, note } of ours) {
        if (final.has(mark)) store.run('UPDATE group_outbox SET listed = ? WHERE id = ?', clock.now(), id)
        else store.run(again, this.#late(group, epoch, note), id)
      }
    }
  }

  /** Takes the wrapping off our entries that were sent again under a key that only the branch that lost has. */
  #unwrap(group: GroupId, base: number): void {
    const { store, groupEpochs } = this.services
    const sql = 'SELECT id, note FROM group_outbox WHERE group_id = ?'
    for (const { id, note } of store.all<{ id: string; note: Uint8Array }>(sql, group)) {
      const { kind, content } = verifyNote(fromHex(group), SAID, note).body
      const late = kind === LATE_KIND ? LATE.decode(content) : undefined
      const key = late && late.epoch > base ? groupEpochs.key(group, late.epoch) : undefined
      if (late && key)
        store.run(
          'UPDATE group_outbox SET note = ? WHERE id = ?',
          unseal(entryKey(group, key), late.sealed),
          id,
        )
    }
  }

  /** Wraps an entry for sending again. It stays under its first epoch's key, so a newcomer without history cannot read it. */
  #late(group: GroupId, epoch: number, note: Uint8Array): Uint8Array {
    const { identity, groupEpochs } = this.services
    const { kind, name } = verifyNote(fromHex(group), SAID, note).body
    const key = groupEpochs.key(group, epoch)
    if (!key || kind === LATE_KIND || kind === BRIDGE_KIND) return note
    const content = LATE.encode({ epoch, sealed: seal(entryKey(group, key), note) })
    return signNote(identity, fromHex(group), SAID, { kind: LATE_KIND, name, content, edition: EDITION })
      .bytes
  }
}
