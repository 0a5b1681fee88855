/**
 * Receives a group's entries. Each is fetched first, and accepted only if a header read after that has its author as
 * a member.
 */
import { z } from 'zod'
import { fromHex, toHex } from '../../base/bytes.ts'
import { bytesUpTo, count, format } from '../../base/codec.ts'
import { hash, unseal } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { personId, type PersonId } from '../../identity/id.ts'
import { verifyNote, type Note } from '../../identity/note.ts'
import { personName } from '../../identity/self.ts'
import { plainItem, type Item } from '../space.ts'
import { boxSecret, entryKey, type GroupId } from './card.ts'
import { BRIDGE, BRIDGE_KIND } from './epochs.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'
import { unlessUnreachable } from './tree.ts'

const MARK_BYTES = 16
const said = z.object({
  kind: z.string().max(32),
  name: personName,
  content: bytesUpTo(LIMITS.bodyBytes),
  edition: count.optional(),
})
type Said = z.infer<typeof said>
export const SAID = format("group's entry", 1, said)

/**
 * An entry that came too late for the administrator's list of `epoch`. It is sent again inside an entry of a later
 * epoch, and is still sealed under its own epoch's key.
 */
export const LATE = format(
  "group's late entry",
  1,
  z.object({ epoch: count, sealed: bytesUpTo(LIMITS.bodyBytes) }),
)
export const LATE_KIND = 'late'

const PARKED = format(
  "group's parked entry",
  1,
  z.object({ author: personId, said: bytesUpTo(LIMITS.bodyBytes) }),
)

/** An entry's mark is a hash of its sealed bytes, so that an administrator who cannot read it can still list it. */
export const markOf = (sealed: Uint8Array): string =>
  toHex(hash('group-mark', sealed).subarray(0, MARK_BYTES))

export class Inbox extends Part<Services> {
  /** Fetches what is new in every epoch that may have some. Resolves to whether any entry awaits a verdict. */
  async fetch(group: GroupId, open: number, onChange: () => unknown): Promise<boolean> {
    const { store } = this.services
    await Promise.all(
      this.#unsettled(group).map(({ epoch, key }) =>
        this.#pull(group, epoch, boxSecret(group, key), epoch === open ? onChange : undefined),
      ),
    )
    return store.has('SELECT 1 FROM group_entries WHERE group_id = ? AND sealed NOT NULL', group)
  }

  /** Hands on each entry that a member wrote in time. An epoch whose records are missing holds up no other. */
  async judge(group: GroupId, newest: Header): Promise<void> {
    await this.#strike(group, newest)
    this.services.items.replay(group)
    this.services.parked.replay(['group', group], (bytes, id) => this.#read(group, id, PARKED.decode(bytes)))
    for (const { epoch, key } of this.#unsettled(group))
      await this.#judge(group, newest, epoch, key).catch(unlessUnreachable)
  }

  async #judge(group: GroupId, newest: Header, epoch: number, key: Uint8Array): Promise<void> {
    const { store, groupRoll, groupEpochs } = this.services
    const header = groupEpochs.header(group, epoch)
    if (!header) return
    const final = epoch < newest.epoch ? await this.final(group, epoch) : undefined
    const rows = store.all<{ mark: string; sealed: Uint8Array }>(
      'SELECT mark, sealed FROM group_entries WHERE group_id = ? AND epoch = ? AND sealed NOT NULL ORDER BY rowid',
      ...[group, epoch],
    )
    const sealingKey = entryKey(group, key)
    const opened = rows.map(({ mark, sealed }) => ({
      mark,
      note:
        (final?.has(mark) ?? true)
          ? unlessRefused(() => verifyNote(fromHex(group), SAID, unseal(sealingKey, sealed)))
          : undefined,
    }))
    const authors = new Set(opened.flatMap(({ note }) => note?.author ?? []))
    const seats = await Promise.all([...authors].map((author) => groupRoll.seat(group, header, author)))
    const members = new Set(seats.map((seat) => seat?.id))
    store.transaction(() => {
      let isWaiting = false
      for (const { mark, note } of opened) {
        const isMembers = note && members.has(note.author)
        // Its author may have been added by a header that has not reached us yet.
        if (note && !isMembers && !final) continue
        if (isMembers && this.#awaitsKey(group, note.body)) {
          isWaiting = true
          continue
        }
        if (isMembers) this.deliver(group, note)
        store.run(
          'UPDATE group_entries SET sealed = NULL WHERE group_id = ? AND epoch = ? AND mark = ?',
          ...[group, epoch, mark],
        )
      }
      if (!isWaiting && final?.isSubsetOf(new Set(this.#marks(group, epoch))))
        store.run('UPDATE group_epochs SET settled = 1 WHERE group_id = ? AND epoch = ?', group, epoch)
    })
  }

  /** Call it inside a transaction. An entry that was sent again in a later epoch still counts once. */
  deliver(group: GroupId, { id, author, content }: Note<Said>): void {
    const { store, parked } = this.services
    if (store.run('INSERT OR IGNORE INTO group_notes VALUES (?, ?)', group, id) === 0) return
    const entry = { author, said: content }
    parked.attempt(['group', group], id, PARKED.encode(entry), () => this.#read(group, id, entry))
  }

  #read(group: GroupId, id: string, { author, said }: { author: PersonId; said: Uint8Array }): void {
    const { items, editions, clock } = this.services
    const { edition = 0, ...entry } = SAID.decode(said)
    editions.note(author, edition)
    items.receive(plainItem({ ...entry, space: group, id, author, seen: clock.now() }))
  }

  /** Deletes the items that the administrators have listed in the header. */
  async #strike(group: GroupId, { struck }: Header): Promise<void> {
    const { store, items, groupTree } = this.services
    const known = store.number('SELECT count(*) FROM group_struck WHERE group_id = ?', group)
    if (!struck || struck.size === 16 * known) return
    const ids = await groupTree.ids(struck)
    store.transaction(() => {
      for (const id of ids)
        if (store.run('INSERT OR IGNORE INTO group_struck VALUES (?, ?)', group, id) > 0)
          items.delete(group, id)
    })
  }

  /** The marks that the administrator signed when `epoch` ended. */
  async final(group: GroupId, epoch: number): Promise<Set<string>> {
    const { groupTree, groupEpochs } = this.services
    const list = groupEpochs.header(group, epoch + 1)?.before?.entries
    if (!list)
      throw new KithError('unreachable', "No peer has the group's history just now. Try again later.")
    return new Set(await groupTree.ids(list))
  }

  /** For the administrator: the marks of all that is in the open epoch's boxes now. */
  async close(group: GroupId, header: Header): Promise<Uint8Array> {
    const { groupEpochs, adminNotes } = this.services
    const key = groupEpochs.key(group, header.epoch)
    if (!key) await adminNotes.pull(group)
    const secrets = key ? [boxSecret(group, key)] : await adminNotes.entryChannels(group, header)
    await Promise.all(secrets.map((secret) => this.#pull(group, header.epoch, secret, undefined)))
    // Members refuse a longer list. Entries that are left off are sent again by their authors.
    return fromHex(
      this.#marks(group, header.epoch)
        .slice(0, LIMITS.groupListBytes / MARK_BYTES)
        .join(''),
    )
  }

  receiveLate({ space: group, author, content }: Item): void {
    const { epoch, sealed } = LATE.decode(content as Uint8Array)
    const key = this.services.groupEpochs.key(group, epoch)
    const note = key && verifyNote(fromHex(group), SAID, unseal(entryKey(group, key), sealed))
    // The sender must be the note's author, or a member could pass on notes for someone who has been removed.
    if (note?.author === author && note.body.kind !== LATE_KIND) this.deliver(group, note)
  }

  /** Whether an entry needs an earlier key that a bridge, or a record that is missing now, may yet bring. */
  #awaitsKey(group: GroupId, { kind, content }: Said): boolean {
    const format = kind === LATE_KIND ? LATE : kind === BRIDGE_KIND ? BRIDGE : undefined
    const epoch = unlessRefused(() => format?.decode(content).epoch)
    return epoch !== undefined && this.services.groupEpochs.expects(group, epoch)
  }

  async #pull(group: GroupId, epoch: number, secret: Uint8Array, onChange?: () => unknown): Promise<void> {
    const { store, channels } = this.services
    const receive = (sealed: Uint8Array): void =>
      void store.run(
        'INSERT OR IGNORE INTO group_entries VALUES (?, ?, ?, ?)',
        group,
        epoch,
        markOf(sealed),
        sealed,
      )
    await channels.pull(secret, { receive, lasting: true, ...(onChange && { onChange }) })
  }

  #marks(group: GroupId, epoch: number): string[] {
    const sql = 'SELECT mark FROM group_entries WHERE group_id = ? AND epoch = ? ORDER BY rowid'
    return this.services.store.column(sql, group, epoch)
  }

  #unsettled(group: GroupId): { epoch: number; key: Uint8Array }[] {
    const sql =
      'SELECT epoch, key FROM group_epochs WHERE group_id = ? AND key NOT NULL AND NOT settled ORDER BY 1'
    return this.services.store.all(sql, group)
  }
}
