import { Part } from '../../base/module.ts'
import { boxSecret, type GroupId } from './card.ts'
import type { Services } from './module.ts'

const TABLES = [
  'group_epochs',
  'group_sealed',
  'group_entries',
  'group_outbox',
  'group_desk',
  'group_branches',
]

/** Takes a group's keys off the disk once we have left it, on whichever device we did that. */
export class Erasing extends Part<Services> {
  readonly #scrub = this.services.tasks.debounced('erasing', 0, () => this.services.store.scrub())

  constructor(services: Services) {
    super(services)
    services.memberships.left.on((group) => this.erase(group))
    // 0.1.0 kept the keys of the groups that it left.
    for (const group of services.store.column<GroupId>('SELECT DISTINCT group_id FROM group_epochs'))
      if (!services.memberships.follows(group)) this.erase(group)
  }

  erase(group: GroupId): void {
    const { store, channels, groupHeaders } = this.services
    store.transaction(() => {
      const keys = store.column<Uint8Array>(
        'SELECT key FROM group_epochs WHERE group_id = ? AND key NOT NULL',
        group,
      )
      for (const key of keys) channels.rewind(boxSecret(group, key), { dropCopies: true })
      for (const table of TABLES) store.run(`DELETE FROM ${table} WHERE group_id = ?`, group)
      groupHeaders.forget(group)
    })
    this.#scrub()
  }
}
