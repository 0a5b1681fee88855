/** Who is in a group, and their keys: what the leaves of a header's tree hold. */
import { z } from 'zod'
import { asBuffer, concat, fromHex, toHex } from '../../base/bytes.ts'
import { bytes32, bytesOf, count, format, instant } from '../../base/codec.ts'
import { hash } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { keyOf, personId, type PersonId } from '../../identity/id.ts'
import { personName } from '../../identity/self.ts'
import type { BlobRef } from '../../network/blobs.ts'
import type { GroupId } from './card.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'
import { splitList, type OwnPartition } from './sgx/member.ts'
import { PARTITION_HEADER_BYTES, SEALED_USER_KEY_BYTES, type Change } from './sgx/types.ts'
import type { Leaves } from './tree.ts'

const SHELVES = 4096
/** Where each kind of leaf starts. */
const [LISTS, SEATS, PAGES] = [0, LIMITS.groupPartitions, LIMITS.groupPartitions + SHELVES]
/** As many partition headers as fill the smallest block. */
const PAGE = 21

const seat = z.object({
  id: personId,
  agreement: bytes32,
  name: personName,
  /** The number of the header that added them, and its time. */
  since: count,
  time: instant,
  /** Who added them, if that was not the founder. */
  by: personId.optional(),
  partition: count.max(LIMITS.groupPartitions - 1),
  /** Encrypted to `agreement` inside the enclave. */
  userKey: bytesOf(SEALED_USER_KEY_BYTES),
})
export type Seat = z.infer<typeof seat>
export type Newcomer = Pick<Seat, 'id' | 'agreement' | 'name'>
const SHELF = format("group's list of members", 1, z.array(seat))

const shelfOf = (group: GroupId, person: PersonId): number =>
  SEATS + (asBuffer(hash('group-shelf', fromHex(group), keyOf(person))).readUInt16BE() % SHELVES)

export interface Reseating {
  add: Omit<Seat, 'partition'>[]
  remove: PersonId[]
}

export class Roll extends Part<Services> {
  /** Proves that a person is a member under this header, or that they are not. */
  async seat(group: GroupId, { root }: Header, person: PersonId): Promise<Seat | undefined> {
    return (await this.#shelf(root, shelfOf(group, person))).find(({ id }) => id === person)
  }

  async seats({ root }: Header): Promise<Seat[]> {
    return (await this.services.groupTree.range(root, SEATS, PAGES)).flatMap((leaf) => SHELF.decode(leaf))
  }

  async partition(group: GroupId, signed: Header, number: number): Promise<OwnPartition> {
    const { root, epoch, keyCheck } = signed
    const [list, page, powers] = await Promise.all([
      this.services.groupTree.leaf(root, LISTS + number),
      this.services.groupTree.leaf(root, PAGES + Math.floor(number / PAGE)),
      this.services.groupTree.fetch(signed.powers),
    ])
    if (!list || !page) throw new KithError('malformed', "The group's header lacks a partition.")
    const start = (number % PAGE) * PARTITION_HEADER_BYTES
    const header = page.subarray(start, start + PARTITION_HEADER_BYTES)
    return { group: fromHex(group), epoch, keyCheck, number, header, list, powers }
  }

  /** The tree after a change by the helper. With no `before`, `add` is everyone. */
  async prepare(
    group: GroupId,
    before: Header | undefined,
    change: Change,
    { add, remove }: Reseating,
  ): Promise<() => BlobRef> {
    const root = change.replace ? undefined : before?.root
    const gone = new Set(remove)
    // Re-partitioning moves everyone, so it writes a whole new tree.
    const moved = before && change.replace ? (await this.seats(before)).filter(({ id }) => !gone.has(id)) : []
    const places = new Map(
      [...change.lists].flatMap(([number, list]) => splitList(list).map((key) => [toHex(key), number])),
    )
    const seated = Map.groupBy(
      [...moved, ...add].map((each) => ({ ...each, partition: places.get(toHex(each.agreement)) as number })),
      ({ id }) => shelfOf(group, id),
    )
    const leaves: Leaves = new Map()
    for (const [number, list] of change.lists) leaves.set(LISTS + number, list.length > 0 ? list : undefined)
    for (const shelf of new Set([...seated.keys(), ...remove.map((id) => shelfOf(group, id))])) {
      const staying = (await this.#shelf(root, shelf)).filter(({ id }) => !gone.has(id))
      const seats = [...staying, ...(seated.get(shelf) ?? [])]
      leaves.set(shelf, seats.length > 0 ? SHELF.encode(seats) : undefined)
    }
    for (const [page, headers] of Map.groupBy(change.headers, ([number]) => Math.floor(number / PAGE))) {
      const old = root && (await this.services.groupTree.leaf(root, PAGES + page))
      const data = concat(old ?? new Uint8Array(PAGE * PARTITION_HEADER_BYTES))
      for (const [number, header] of headers) data.set(header, (number % PAGE) * PARTITION_HEADER_BYTES)
      leaves.set(PAGES + page, data)
    }
    return this.services.groupTree.prepare(root, leaves)
  }

  async #shelf(root: BlobRef | undefined, shelf: number): Promise<Seat[]> {
    const leaf = root && (await this.services.groupTree.leaf(root, shelf))
    return leaf ? SHELF.decode(leaf) : []
  }
}
