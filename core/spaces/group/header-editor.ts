/** Turns each change by an administrator into sealed state, a tree and a header, saved in one transaction. */
import { fromHex, toHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { Part } from '../../base/module.ts'
import { groupId, type Card, type GroupId } from './card.ts'
import { linksAfter, verifyHeader, type Header, type Settings, type Signed } from './header.ts'
import { mergeable, mergedSeats, mergedSettings } from './merging.ts'
import type { Services } from './module.ts'
import type { Newcomer, Seat } from './roll.ts'
import type { Change, WithPowers } from './sgx/types.ts'
import { unlessUnreachable } from './tree.ts'

export interface Founding {
  name: string
  sharesHistory: boolean
  partitionSize?: number | undefined
}

export interface Amendment {
  add?: Newcomer[]
  remove?: Seat[]
  sharesHistory?: boolean
  /** Runs first in the same transaction, and gives the settings that change too. */
  settings?: () => Partial<Settings>
  /** Runs last in the same transaction. */
  also?: (header: Header) => void
}

interface Step extends Pick<Amendment, 'settings' | 'also'> {
  card: Card
  name: string
  last: Signed | undefined
  change: Change & Partial<WithPowers>
  add: (Newcomer & Partial<Seat>)[]
  remove: Seat[]
  merged?: Signed[]
}

const keysOf = (people: Newcomer[]): Uint8Array[] => people.map(({ agreement }) => agreement)

/** Except for `found`, call its methods inside `memberships.inTurn`, so that changes to one group never overlap. */
export class HeaderEditor extends Part<Services> {
  async found(card: Card, { name, sharesHistory, partitionSize }: Founding, add: Newcomer[]): Promise<void> {
    const change = await this.services.groupEnclave.helper.create({
      group: fromHex(groupId(card)),
      members: keysOf(add),
      sharesHistory,
      ...(partitionSize !== undefined && { partitionSize }),
    })
    await this.#commit({ card, name, last: undefined, change, add, remove: [] })
  }

  /** The master secret never leaves an enclave, so a device that lacks the current keys makes new ones. */
  async amend(group: GroupId, amendment: Amendment): Promise<void> {
    const { memberships, groupHeaders, groupEnclave } = this.services
    const last = groupHeaders.get(group)
    if (!groupEnclave.has(group, last.header)) return this.recreate(group, amendment)
    const { add = [], remove = [], sharesHistory } = amendment
    const update = { sharesHistory, add: keysOf(add), remove: keysOf(remove) }
    const change = await groupEnclave.helper.update(groupEnclave.state(group, last.header), update)
    await this.#commit({
      ...amendment,
      card: memberships.card(group),
      name: last.header.name,
      last,
      change,
      add,
      remove,
    })
  }

  /** A new master secret and new user keys, for the members that the last header lists, as amended. */
  async recreate(group: GroupId, amendment: Amendment = {}): Promise<void> {
    const { groupRoll, groupHeaders } = this.services
    const gone = new Set(amendment.remove?.map(({ id }) => id))
    const staying = (await groupRoll.seats(groupHeaders.get(group).header)).filter(({ id }) => !gone.has(id))
    await this.#create(group, { ...amendment, add: [...staying, ...(amendment.add ?? [])] })
  }

  /** Writes a header that names ours and the other branches, under new keys. Resolves to whether there were any. */
  async merge(group: GroupId): Promise<boolean> {
    const { blobs, groupBoard, groupHeaders, memberships } = this.services
    const merged = await mergeable(this.services, group)
    if (merged.length === 0) return false
    const tips: [Signed, ...Signed[]] = [groupHeaders.get(group), ...merged]
    const { struckIds, sharesHistory, ...fields } = await mergedSettings(this.services, group, tips)
    const seats = fields.deleted ? [] : await mergedSeats(this.services, group, tips)
    const settings = (): Partial<Settings> => {
      // One branch may have appointed someone whom another removed.
      const seated = new Set([memberships.card(group).admin, ...seats.map(({ id }) => id)])
      const remove = groupBoard.of(group).flatMap(({ id }) => (seated.has(id) ? [] : id))
      if (remove.length > 0 && !fields.deleted) groupBoard.change(group, { remove })
      return { ...fields, struck: struckIds.length > 0 ? blobs.put(struckIds) : undefined }
    }
    await this.#create(group, { add: seats, sharesHistory, settings, merged })
    return true
  }

  /** A change that touches no key, and so needs no helper. `fields` runs in the transaction. */
  note(group: GroupId, fields: () => Partial<Settings>): void {
    const { store, blobs, groupHeaders } = this.services
    const { header, bytes } = groupHeaders.get(group)
    store.durably(() => {
      const links = linksAfter(header, blobs.put(bytes))
      groupHeaders.write(group, {
        ...header,
        ...fields(),
        sequence: header.sequence + 1,
        links,
        merges: undefined,
      })
    })
  }

  async #create(
    group: GroupId,
    step: Omit<Amendment, 'remove'> & Pick<Step, 'add' | 'merged'>,
  ): Promise<void> {
    const { memberships, groupHeaders, groupEnclave } = this.services
    const last = groupHeaders.get(group)
    const { name, epoch, partitionSize, sharesHistory } = { ...last.header, ...step }
    if (!groupEnclave.has(group, last.header)) await this.#adoptHistory(group, last.header)
    const settings = { group: fromHex(group), epoch: epoch + 1, partitionSize, sharesHistory }
    const change = await groupEnclave.helper.create({ ...settings, members: keysOf(step.add) })
    await this.#commit({ ...step, card: memberships.card(group), name, last, change, remove: [] })
  }

  /** The device that wrote the earlier records may be gone, and then nobody else keeps them alive. */
  async #adoptHistory(group: GroupId, newest: Header): Promise<void> {
    const { memberships, groupTree } = this.services
    const adopted = new Set<string>()
    if (newest.struck) await groupTree.adopt(newest.struck, adopted)
    for (let at = newest, later = Infinity; ;) {
      if (at.epoch < later) {
        await groupTree.adopt(at.root, adopted, 2)
        await groupTree.adopt(at.powers, adopted)
        if (at.before) await groupTree.adopt(at.before.entries, adopted)
      }
      for (const { header } of at.merges ?? []) await groupTree.adopt(header, adopted)
      const [link] = at.links
      if (!link || link.sequence >= at.sequence) return
      await groupTree.adopt(link.header, adopted)
      const bytes = await groupTree.fetch(link.header).catch(unlessUnreachable)
      if (!bytes) return
      later = at.epoch
      at = verifyHeader(memberships.card(group), bytes).header
    }
  }

  async #commit({ card, name, last, change, add, remove, merged = [], settings, also }: Step): Promise<void> {
    const { identity, store, blobs, memberships, groupRoll, groupHeaders, groupInbox, groupEnclave, clock } =
      this.services
    const { epoch, keyCheck, members, partitionSize, sharesHistory, powers, earlierKey } = change
    const [group, old] = [groupId(card), last?.header]
    const sequence = Math.max(old?.sequence ?? 0, ...merged.map(({ header }) => header.sequence)) + 1
    const protection = await groupEnclave.helper.protection()
    const userKeys =
      add.length > 0 ? await groupEnclave.helper.extract(groupEnclave.after(group, change), keysOf(add)) : []
    // A quote names the epoch's key, so it lasts for as long as that does.
    const kept = old?.epoch === epoch ? old.attestation : undefined
    const quoted =
      protection === 'hardware' && old?.epoch !== epoch
        ? await this.services.groupQuotes.tryToMake(groupEnclave.after(group, change))
        : undefined
    const saveTree = await groupRoll.prepare(group, powers ? undefined : old, change, {
      add: add.map((each, at) => ({
        ...(!each.since && { by: identity.id === card.admin ? undefined : identity.id }),
        since: sequence,
        time: clock.now(),
        ...each,
        userKey: userKeys[at] as Uint8Array,
      })),
      remove: remove.map(({ id }) => id),
    })
    // The ending epoch's entries are listed as late as possible, because any that come afterwards must be sent again.
    const final = old && old.epoch !== epoch ? await groupInbox.close(group, old) : undefined
    const hasAdmin = (people: Newcomer[]): boolean => people.some(({ id }) => id === card.admin)
    store.durably(() => {
      const saved = last && blobs.put(last.bytes)
      const key = earlierKey ?? (powers && sharesHistory && old?.sharesHistory ? 'bridged' : 'hidden')
      const header: Header = {
        ...{ sequence, name, epoch, keyCheck, members, partitionSize, sharesHistory, protection },
        attestation: kept ?? quoted?.save(),
        adminName: this.services.self.name,
        links: old && saved ? linksAfter(old, saved) : [],
        adminIsMember: hasAdmin(add) || (!powers && old?.adminIsMember === true && !hasAdmin(remove)),
        state: toHex(randomBytes(16)),
        powers: powers ? blobs.put(powers) : (old as Header).powers,
        root: saveTree(),
        before: saved && final ? { header: saved, entries: blobs.put(final), key } : old?.before,
        struck: old?.struck,
        helpers: old?.helpers ?? {},
        about: old?.about,
        pinned: old?.pinned,
        merges:
          merged.length > 0
            ? merged.map((each) => ({ sequence: each.header.sequence, header: blobs.put(each.bytes) }))
            : undefined,
        ...settings?.(),
      }
      if (!old) memberships.add(card, sequence)
      groupHeaders.write(group, header, merged)
      groupEnclave.save(group, header, change)
      also?.(header)
    })
  }
}
