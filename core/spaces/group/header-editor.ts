/** Turns each change by the administrator into sealed state, a tree and a header, saved in one transaction. */
import { fromHex, toHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { Part } from '../../base/module.ts'
import { groupId, type Card, type GroupId } from './card.ts'
import { linksAfter, stepTowards, verifyHeader, type Header, type Signed } from './header.ts'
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
  /** Runs in the same transaction. */
  also?: (header: Header) => void
}

interface Step extends Pick<Amendment, 'also'> {
  card: Card
  name: string
  last: Signed | undefined
  change: Change & Partial<WithPowers>
  add: (Newcomer & Partial<Seat>)[]
  remove: Seat[]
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

  async amend(group: GroupId, { add = [], remove = [], also, ...settings }: Amendment): Promise<void> {
    const { memberships, groupHeaders, groupEnclave } = this.services
    const last = groupHeaders.get(group)
    const update = { ...settings, add: keysOf(add), remove: keysOf(remove) }
    const change = await groupEnclave.helper.update(groupEnclave.state(group, last.header), update)
    const step = { card: memberships.card(group), name: last.header.name, last, change, add, remove }
    await this.#commit({ ...step, ...(also && { also }) })
  }

  /** A new master secret and new user keys, for the members that the last header lists. */
  async recreate(group: GroupId): Promise<void> {
    const { memberships, groupRoll, groupHeaders, groupEnclave } = this.services
    const last = groupHeaders.get(group)
    const { name, epoch, partitionSize, sharesHistory } = last.header
    const add = await groupRoll.seats(last.header)
    if (!groupEnclave.has(group, last.header)) await this.#adoptHistory(group, last.header)
    const settings = { group: fromHex(group), epoch: epoch + 1, partitionSize, sharesHistory }
    const change = await groupEnclave.helper.create({ ...settings, members: keysOf(add) })
    await this.#commit({ card: memberships.card(group), name, last, change, add, remove: [] })
  }

  /** A change that touches no key, and so needs no helper. `fields` runs in the transaction. */
  note(group: GroupId, fields: () => Partial<Pick<Header, 'name' | 'struck' | 'helpers'>>): void {
    const { store, blobs, groupHeaders, groupEnclave } = this.services
    const { header, bytes } = groupHeaders.get(group)
    // One device writes the headers. With two, a new name could overtake a removal and undo it.
    groupEnclave.require(group, header)
    store.durably(() => {
      const links = linksAfter(header, blobs.put(bytes))
      groupHeaders.write(group, { ...header, ...fields(), sequence: header.sequence + 1, links })
    })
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
      const link = stepTowards(at, at.sequence - 1)
      if (!link) return
      await groupTree.adopt(link.header, adopted)
      const bytes = await groupTree.fetch(link.header).catch(unlessUnreachable)
      if (!bytes) return
      later = at.epoch
      at = verifyHeader(memberships.card(group), bytes).header
    }
  }

  async #commit({ card, name, last, change, add, remove, also }: Step): Promise<void> {
    const { identity, store, blobs, memberships, groupRoll, groupHeaders, groupInbox, groupEnclave, clock } =
      this.services
    const { epoch, keyCheck, members, partitionSize, sharesHistory, powers, earlierKey } = change
    const [group, old] = [groupId(card), last?.header]
    const sequence = (old?.sequence ?? 0) + 1
    const protection = await groupEnclave.helper.protection()
    const userKeys =
      add.length > 0 ? await groupEnclave.helper.extract(groupEnclave.after(group, change), keysOf(add)) : []
    const saveTree = await groupRoll.prepare(group, powers ? undefined : old, change, {
      add: add.map((each, at) => ({
        since: sequence,
        time: clock.now(),
        ...each,
        userKey: userKeys[at] as Uint8Array,
      })),
      remove: remove.map(({ id }) => id),
    })
    // The ending epoch's entries are listed as late as possible, because any that come afterwards must be sent again.
    const final = old && old.epoch !== epoch ? await groupInbox.close(group, old) : undefined
    const hasAdmin = (people: Newcomer[]): boolean => people.some(({ id }) => id === identity.id)
    store.durably(() => {
      const saved = last && blobs.put(last.bytes)
      const key = earlierKey ?? (powers && sharesHistory ? 'bridged' : 'hidden')
      const header: Header = {
        ...{ sequence, name, epoch, keyCheck, members, partitionSize, sharesHistory, protection },
        adminName: this.services.self.name,
        links: old && saved ? linksAfter(old, saved) : [],
        adminIsMember: hasAdmin(add) || (old?.adminIsMember === true && !hasAdmin(remove)),
        state: toHex(randomBytes(16)),
        powers: powers ? blobs.put(powers) : (old as Header).powers,
        root: saveTree(),
        before: saved && final ? { header: saved, entries: blobs.put(final), key } : old?.before,
        struck: old?.struck,
        helpers: old?.helpers ?? {},
      }
      if (!old) memberships.add(card, sequence)
      groupHeaders.write(group, header)
      groupEnclave.save(group, header, change)
      also?.(header)
    })
  }
}
