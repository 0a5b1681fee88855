import { unlessRefused } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { slotOf, type DhtRecord } from '../../network/record.ts'
import { HEADER_LABEL, headerAddress, slotWriter, type GroupId } from './card.ts'
import { openHeader, sealHeader, type Signed } from './header.ts'
import type { Services } from './module.ts'

/** What an administrator's slot has. `versions` adds what other devices of theirs wrote there. */
export interface Offer {
  answered: boolean
  signed: Signed | 'forged' | undefined
  versions: Signed[]
}

/** The slots in which a group's administrators publish their headers, one for each. */
export class Slots extends Part<Services> {
  /** Reads the slot of each administrator, and then of each whom those name. `isNew` says that we have no header yet. */
  async read(group: GroupId, { isNew }: { isNew: boolean }): Promise<Map<PersonId, Offer>> {
    const { groupBoard } = this.services
    const offers = new Map<PersonId, Offer>()
    const unread = (): PersonId[] =>
      groupBoard.heard(group, { resigned: isNew }).filter((admin) => !offers.has(admin))
    for (let due = unread(); due.length > 0; due = unread())
      await Promise.all(due.map(async (admin) => offers.set(admin, await this.#readOne(group, admin, isNew))))
    return offers
  }

  /** It leaves with the next publication. Call it inside a transaction. */
  publish(group: GroupId, signed: Signed): void {
    const { identity, store, records, memberships } = this.services
    const card = memberships.card(group)
    const last = records.slot(headerAddress(card, identity.id))?.sequence ?? 0
    const sequence = Math.max(signed.header.sequence, last + 1)
    records.put(slotOf(slotWriter(identity, card), HEADER_LABEL, sequence, sealHeader(card, signed)), 'heads')
    store.run('UPDATE groups SET unsent = 0 WHERE id = ?', group)
  }

  /** The groups with a header that was written offline. It waits, so as not to overwrite what our other device wrote. */
  unsent(): GroupId[] {
    return this.services.store.column('SELECT id FROM groups WHERE unsent')
  }

  async #readOne(group: GroupId, admin: PersonId, isNew: boolean): Promise<Offer> {
    const { store, records, watches, memberships, groupBoard } = this.services
    const card = memberships.card(group)
    const address = unlessRefused(() => headerAddress(card, admin))
    if (!address) return { answered: true, signed: undefined, versions: [] }
    const reading = records.read(address, { watch: watches.enabled, thorough: true })
    const slot = await reading.confirm()
    const open = (record: DhtRecord | undefined): Signed[] => {
      const signed = record?.kind === 'slot' && unlessRefused(() => openHeader(card, record.value))
      return signed && signed.signer === admin ? [signed] : []
    }
    const [signed] = open(slot)
    const versions = signed
      ? [signed, ...reading.versions.filter(({ tag }) => tag !== slot?.tag).flatMap(open)]
      : []
    store.transaction(() =>
      versions.forEach(({ header }) => groupBoard.absorb(card, header.board, { old: isNew })),
    )
    return { answered: reading.answered, signed: slot && (signed ?? 'forged'), versions }
  }
}
