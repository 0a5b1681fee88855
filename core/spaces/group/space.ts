import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Member, Place, Revisable, Sent, Space } from '../space.ts'
import type { GroupId } from './card.ts'
import { itemId } from './items.ts'
import type { Services } from './module.ts'

export class Group extends Part<Services> implements Space {
  readonly id: GroupId

  constructor(services: Services, id: GroupId) {
    super(services)
    this.id = id
  }

  get owner(): PersonId {
    return this.services.memberships.card(this.id).admin
  }

  get isJoined(): boolean {
    return this.services.memberships.follows(this.id)
  }

  /** Replies travel in the group, because a removed member still knows the item's seed and could find a channel made from it. */
  reply(item: Revisable, note: { id: string; bytes: Uint8Array }): Promise<Sent> {
    return this.services.groupItems.reply(this.id, item, note)
  }

  idFor(seed: Uint8Array): string {
    return itemId(this.id, this.services.identity.id, seed)
  }

  publish(kind: string, content: Uint8Array, seed?: Uint8Array): Promise<Sent> {
    const { spaces, groupItems, groupEntries } = this.services
    return spaces.isRevisable(kind)
      ? groupItems.create(this.id, kind, content, seed)
      : groupEntries.send(this.id, kind, content)
  }

  revise(item: Revisable, content: Uint8Array | undefined): Promise<Sent> {
    return this.services.groupItems.revise(this.id, item, content)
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

  readersOfAll(): PersonId[] {
    return []
  }

  covers(): boolean {
    return true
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
