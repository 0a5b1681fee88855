import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import { slotOf } from '../../network/record.ts'
import { HEADER_LABEL, headerAddress, headerWriter, type Card, type GroupId } from './card.ts'
import type { HeaderProblem } from './header.ts'
import {
  openHeader,
  sealHeader,
  signHeader,
  stepTowards,
  verifyHeader,
  type Header,
  type Signed,
} from './header.ts'
import type { Services } from './module.ts'

const PROBLEMS: Record<HeaderProblem, string> = {
  forged: 'is not signed by its administrator',
  forked: 'does not follow from the one that you have seen',
  'rolled-back': 'is older than the one that you have seen',
}

/** Honest links between headers halve the distance at each step, so a longer walk counts as a fork. */
const MOST_STEPS = 64

/** The newest header of each group that this device has accepted. It only ever moves forward. */
export class Headers extends Part<Services> {
  /** Emitted inside the transaction that accepts a new header. */
  readonly changed = new Emitter<{ group: GroupId; header: Header }>()
  readonly #known = new Map<GroupId, Signed>()

  constructor(services: Services) {
    super(services)
    services.store.rolledBack.on(() => this.#known.clear())
  }

  find(group: GroupId): Signed | undefined {
    const { store, memberships } = this.services
    if (!this.#known.has(group)) {
      const bytes = store.value<Uint8Array>('SELECT header FROM groups WHERE id = ?', group)
      if (bytes) this.#known.set(group, verifyHeader(memberships.card(group), bytes))
    }
    return this.#known.get(group)
  }

  get(group: GroupId): Signed {
    const signed = this.find(group)
    if (signed) return signed
    throw new KithError(
      'unreachable',
      'That group has not been fetched yet. Connect to a peer and try again.',
    )
  }

  problem(group: GroupId): HeaderProblem | null {
    return this.services.store.value<HeaderProblem>('SELECT problem FROM groups WHERE id = ?', group) ?? null
  }

  requireSound(group: GroupId): void {
    const problem = this.problem(group)
    if (!problem) return
    throw new KithError(
      'group-header',
      `The newest header of ${quoted(this.get(group).header.name)} ${PROBLEMS[problem]}, so it was refused. Ask the administrator.`,
    )
  }

  /** Resolves to whether our header is now known to be the newest. */
  async pull(group: GroupId): Promise<boolean> {
    const { store, network, records, watches, memberships, groupEnclave, events } = this.services
    const card = memberships.card(group)
    const reading = records.read(headerAddress(card), { watch: watches.enabled, thorough: true })
    const slot = await reading.confirm()
    if (slot?.kind !== 'slot') return false
    const offered = unlessRefused(() => openHeader(card, slot.value))
    const problem = offered ? await this.#judge(group, card, offered) : 'forged'
    if (problem && !this.find(group)) return false
    if (problem !== this.problem(group)) events.changed('groups')
    store.transaction(() => {
      if (offered && !problem) this.#accept(group, offered)
      store.run('UPDATE groups SET problem = ? WHERE id = ?', problem, group)
    })
    if (problem) return false
    // Without an answer, ours is still the newest if this device writes the headers, or has never met another node.
    return reading.answered || groupEnclave.has(group, this.get(group).header) || network.book.isEmpty
  }

  /** The administrator's next header. Call it inside a transaction. */
  write(group: GroupId, header: Header): void {
    const { identity, records, memberships } = this.services
    const card = memberships.card(group)
    const signed = signHeader(identity, card, header, this.find(group))
    const sequence = Math.max(header.sequence, (records.slot(headerAddress(card))?.sequence ?? 0) + 1)
    const writer = headerWriter(identity, card.secret)
    records.put(slotOf(writer, HEADER_LABEL, sequence, sealHeader(card, signed)), 'heads')
    this.#accept(group, signed)
  }

  forget(group: GroupId): void {
    this.services.store.run('DELETE FROM groups WHERE id = ?', group)
    this.#known.delete(group)
  }

  async #judge(group: GroupId, card: Card, offered: Signed): Promise<HeaderProblem | null> {
    const { memberships, groupTree } = this.services
    const known = this.find(group)
    // A device that has seen no header still knows the number of the one that added us.
    if (!known) return offered.header.sequence < memberships.added(group) ? 'rolled-back' : null
    const target = known.header.sequence
    if (offered.header.sequence < target) return 'rolled-back'
    // If two of the administrator's devices wrote different headers, both continue from the one that the holders kept.
    if (memberships.administers(group)) return null
    let at: Signed | undefined = offered
    for (let steps = 0; at && at.header.sequence > target; steps++) {
      const link = stepTowards(at.header, target)
      if (!link || steps === MOST_STEPS) return 'forked'
      const bytes = await groupTree.fetch(link.header)
      at = unlessRefused(() => verifyHeader(card, bytes))
      if (at?.header.sequence !== link.sequence) return 'forked'
    }
    if (at?.id !== known.id) return 'forked'
    return offered.header.epoch < known.header.epoch ? 'rolled-back' : null
  }

  #accept(group: GroupId, signed: Signed): void {
    const { store, events } = this.services
    if (this.find(group)?.id === signed.id) return
    store.run(
      'INSERT INTO groups (id, header) VALUES (?, ?) ON CONFLICT DO UPDATE SET header = excluded.header, problem = NULL',
      group,
      signed.bytes,
    )
    this.#known.set(group, signed)
    this.changed.emit({ group, header: signed.header })
    events.changed('groups', 'feed')
  }
}
