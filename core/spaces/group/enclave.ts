import { fromHex } from '../../base/bytes.ts'
import { derive } from '../../base/crypto.ts'
import type { Store } from '../../store/store.ts'
import type { GroupId } from './card.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'
import { SgxHelper } from './sgx/client.ts'
import type { Change, SealedState } from './sgx/types.ts'

/** This device's sgx-helper, and the sealed state of the groups that it administers. */
export class Enclave {
  /** Starts its process at the first call. */
  readonly helper: SgxHelper
  /** A second process for quotes, which wait on a network and so must not queue before a removal. */
  readonly quoter: SgxHelper
  readonly #store: Store

  constructor({ identity, store, tasks }: Services) {
    this.#store = store
    const options = { sealingKey: derive(identity.vaultKey, 'group-sealing'), log: tasks.log }
    this.helper = new SgxHelper(options)
    this.quoter = new SgxHelper(options)
    tasks.stopping.on(() => void tasks.track(Promise.all([this.helper.stop(), this.quoter.stop()])))
  }

  /** Whether this device has the current sealed state. An enclave cannot tell an old copy, so the signed header names it. */
  has(group: GroupId, { state }: Header): boolean {
    return this.#store.value('SELECT sealed FROM groups WHERE id = ?', group) === state
  }

  state(group: GroupId, header: Header): SealedState {
    return { group: fromHex(group), epoch: header.epoch, record: (name) => this.#record(group, name) }
  }

  /** The state as it will be once `change` is saved. */
  after(group: GroupId, { epoch, records, replace }: Change): SealedState {
    const record = (name: number): Uint8Array | undefined =>
      records.get(name) ?? (replace ? undefined : this.#record(group, name))
    return { group: fromHex(group), epoch, record }
  }

  /** Call it in the transaction that writes `header`. */
  save(group: GroupId, header: Header, { records, replace }: Change): void {
    if (replace) this.#store.run('DELETE FROM group_sealed WHERE group_id = ?', group)
    for (const [name, bytes] of records)
      this.#store.run('REPLACE INTO group_sealed VALUES (?, ?, ?)', group, name, bytes)
    this.#store.run('UPDATE groups SET sealed = ? WHERE id = ?', header.state, group)
  }

  #record(group: GroupId, name: number): Uint8Array | undefined {
    const sql = 'SELECT bytes FROM group_sealed WHERE group_id = ? AND name = ?'
    return this.#store.value<Uint8Array>(sql, group, name)
  }
}
