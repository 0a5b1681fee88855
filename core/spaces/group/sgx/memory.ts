/** A group kept in memory, for benchmarks and tests. `apply` is what a database must do in one transaction. */
import { equal } from '../../../base/bytes.ts'
import { KithError } from '../../../base/errors.ts'
import { splitList, type OwnPartition } from './member.ts'
import type { Change, SealedState, WithPowers } from './types.ts'

export class MemoryGroup implements SealedState {
  readonly group: Uint8Array
  readonly powers: Uint8Array
  readonly records = new Map<number, Uint8Array>()
  readonly headers = new Map<number, Uint8Array>()
  readonly lists = new Map<number, Uint8Array>()
  /** By the epoch whose key opens each. */
  readonly earlierKeys = new Map<number, Uint8Array>()
  epoch = 0
  keyCheck: Uint8Array = new Uint8Array()

  constructor(group: Uint8Array, created: Change & WithPowers) {
    this.group = group
    this.powers = created.powers
    this.apply(created)
  }

  record(name: number): Uint8Array | undefined {
    return this.records.get(name)
  }

  apply(change: Change): Change {
    for (const table of ['records', 'headers', 'lists'] as const) {
      if (change.replace) this[table].clear()
      for (const [name, bytes] of change[table]) this[table].set(name, bytes)
    }
    if (change.earlierKey) this.earlierKeys.set(change.epoch, change.earlierKey)
    this.epoch = change.epoch
    this.keyCheck = change.keyCheck
    return change
  }

  partitionOf(member: Uint8Array): OwnPartition {
    const { group, epoch, keyCheck, powers } = this
    for (const [number, list] of this.lists) {
      const header = this.headers.get(number)
      if (header && splitList(list).some((listed) => equal(listed, member))) {
        return { group, epoch, keyCheck, powers, number, header, list }
      }
    }
    throw new KithError('not-member', 'That person is not in the group.')
  }
}
