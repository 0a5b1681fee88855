import type { PersonId } from '../../identity/id.ts'
import type { PersonView } from '../../people/views.ts'
import { EntrySpace } from '../items.ts'
import type { Member, Place, ReadersView, Sent, Space } from '../space.ts'
import { contextOf } from './formats.ts'
import type { Services } from './module.ts'

export class Chat extends EntrySpace<Services> implements Space {
  protected get context(): Uint8Array {
    return contextOf(this.id)
  }

  get owner(): PersonId {
    return this.services.chatMembers.card(this.id).founder
  }

  get isJoined(): boolean {
    return this.services.chatMembers.has(this.id)
  }

  protected send(kind: string, content: Uint8Array, id?: string): Promise<Sent> {
    return this.services.chatEntries.send(this.id, kind, content, id)
  }

  async pull(): Promise<void> {
    await this.services.chatEntries.pull(this.id, { all: true })
  }

  requireMember(): void {
    this.services.chatEntries.requireMember(this.id)
  }

  async confirmMember(): Promise<void> {
    await this.pull()
    this.requireMember()
  }

  members(): Promise<Member[]> {
    const seats = this.services.chatMembers.of(this.id)
    return Promise.resolve(
      seats.map(({ id, agreement, name, change }) => ({
        id,
        agreement,
        name,
        historyFrom: change.body.turn,
      })),
    )
  }

  membersVersion(): string {
    return this.services.chatMembers.seating(this.id).heads().join()
  }

  outdated(): Promise<PersonView[]> {
    return Promise.resolve(this.services.editions.among(this.services.chatMembers.of(this.id)))
  }

  isWaiting(item: string): boolean {
    return this.services.chatEntries.isWaiting(item)
  }

  place(): Place {
    return { audience: this.services.chatMembers.name(this.id), group: null }
  }

  readerCount(): number {
    return this.readers().people.length
  }

  readers(): ReadersView {
    const { identity, people, chatMembers } = this.services
    const others = chatMembers.of(this.id).filter(({ id }) => id !== identity.id)
    return {
      public: false,
      people: others.map(({ id, name }) => ({ ...people.view(id, name), current: true })),
    }
  }
}
