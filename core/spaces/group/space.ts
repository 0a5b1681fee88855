import { fromHex } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import type { PersonId } from '../../identity/id.ts'
import type { PersonView } from '../../people/views.ts'
import { EntrySpace } from '../items.ts'
import type { Member, Place, Sent, Space } from '../space.ts'
import type { Services } from './module.ts'
import { unlessUnreachable } from './tree.ts'

export class Group extends EntrySpace<Services> implements Space {
  protected get context(): Uint8Array {
    return fromHex(this.id)
  }

  get owner(): PersonId {
    return this.services.memberships.card(this.id).admin
  }

  get isJoined(): boolean {
    return this.services.memberships.follows(this.id)
  }

  override get since(): number {
    return this.services.groupEpochs.joined(this.id) ?? 0
  }

  protected send(kind: string, content: Uint8Array, id?: string): Promise<Sent> {
    return this.services.groupEntries.send(this.id, kind, content, id)
  }

  pull(): Promise<void> {
    return this.services.groupEntries.pull(this.id)
  }

  requireMember(): void {
    this.services.groupEntries.requireMember(this.id)
  }

  async confirmMember(): Promise<void> {
    await this.pull()
    this.requireMember()
  }

  /** Where a group has ever hidden its past from newcomers, each member has only what came after they joined. */
  async members(): Promise<Member[]> {
    const { groupHeaders, groupRoll, groupEpochs } = this.services
    const { header } = groupHeaders.get(this.id)
    const epochs = Array.from({ length: header.epoch }, (_, back) =>
      groupEpochs.header(this.id, header.epoch - back),
    )
    const isOpen = header.sharesHistory && epochs.every((each) => each && each.before?.key !== 'hidden')
    const seats = await groupRoll.seats(header)
    return seats.map(({ id, agreement, name, time }) => ({
      ...{ id, agreement, name },
      historyFrom: isOpen ? 0 : time,
    }))
  }

  membersVersion(): string | undefined {
    return this.services.groupHeaders.find(this.id)?.header.state
  }

  /** It looks up the few who are known to be behind, because the whole list may be long. */
  async outdated(): Promise<PersonView[]> {
    const { editions, groupHeaders, groupRoll } = this.services
    const header = groupHeaders.find(this.id)?.header
    if (!header) return []
    const seats = await Promise.all(
      editions.all().map((id) => groupRoll.seat(this.id, header, id).catch(unlessUnreachable)),
    )
    return editions.among(seats.flatMap((seat) => seat || []))
  }

  isWaiting(item: string): boolean {
    return this.services.groupEntries.isWaiting(item)
  }

  place(): Place {
    const { memberships, groupHeaders } = this.services
    const name = groupHeaders.find(this.id)?.header.name ?? 'A group that you left'
    return { audience: name, group: { id: this.id, name, administered: memberships.administers(this.id) } }
  }

  readerCount(): number {
    return this.services.groupHeaders.find(this.id)?.header.members ?? 0
  }

  readers(): never {
    throw new KithError('usage', "That post is for a group's members. List them instead.")
  }
}
