import { equal } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import type { Header } from '../../spaces/group/header.ts'
import type { Quoted } from '../../spaces/group/quotes.ts'
import type { Services } from './module.ts'

/** Replaces a group's quote before its collateral runs out. Only the device whose enclave has the keys can. */
export class Renewal extends Part<Services> {
  due(): GroupId[] {
    const { store, memberships, groupHeaders, groupEnclave, clock } = this.services
    return store.column<GroupId>('SELECT id FROM groups WHERE sealed NOT NULL').filter((group) => {
      const { header } = groupHeaders.get(group)
      if (header.protection !== 'hardware' || header.deleted) return false
      const isOurs = memberships.administers(group) && groupEnclave.has(group, header)
      return isOurs && (header.attestation?.expires ?? 0) - clock.now() < LIMITS.quoteRenewalMs
    })
  }

  /** A header is written only for collateral that lasts longer, so a stale cache does not make one at every try. */
  async renewIfDue(group: GroupId): Promise<void> {
    if (!this.due().includes(group)) return
    const header = this.services.groups.header(group)
    const quoted = await this.#quote(group, header)
    if (quoted.expires > (header.attestation?.expires ?? 0)) await this.#write(group, header, quoted)
    if (quoted.expires - this.services.clock.now() < LIMITS.quoteRenewalMs)
      throw new KithError(
        'no-quote',
        "Intel's collateral on this computer is running out. Refresh its caching service (PCCS).",
      )
  }

  /** Whatever the dates, as after a patch. */
  async renew(group: GroupId): Promise<Published> {
    const { groups, groupAdmin } = this.services
    await groups.pullOne(group)
    groupAdmin.require(group)
    const header = groups.header(group)
    return this.#write(group, header, await this.#quote(group, header))
  }

  #quote(group: GroupId, header: Header): Promise<Quoted> {
    const { groupEnclave, groupQuotes } = this.services
    if (header.protection !== 'hardware' || !groupEnclave.has(group, header))
      throw new KithError(
        'no-quote',
        "The group's keys are not in an SGX enclave on this device. Do this where they are, or make new keys in one.",
      )
    return groupQuotes.make(groupEnclave.state(group, header))
  }

  /** The quote was made outside the group's turn, so that a slow one holds up no post. The keys may have changed since. */
  #write(group: GroupId, quotedFor: Header, quoted: Quoted): Promise<Published> {
    const { groupAdmin, headerEditor } = this.services
    return groupAdmin.change(group, ({ keyCheck }) => {
      if (equal(keyCheck, quotedFor.keyCheck))
        headerEditor.note(group, () => ({ attestation: quoted.save() }))
    })
  }
}
