import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Member, Place, ReadersView, Sent, Space, SpaceId } from '../space.ts'
import { friendIn } from './conversations.ts'
import type { Services } from './module.ts'

const final = (): KithError =>
  new KithError('usage', 'What has been sent in a conversation cannot be changed. Send a correction.')

/** What we and one friend say to each other. Its items have no seed, so they cannot be revised. */
export class Conversation extends Part<Services> implements Space {
  readonly id: SpaceId
  readonly owner: PersonId
  readonly #friend: PersonId

  constructor(services: Services, id: SpaceId) {
    super(services)
    this.id = id
    this.owner = services.identity.id
    this.#friend = friendIn(id)
  }

  get isJoined(): boolean {
    return this.services.people.isFriend(this.#friend)
  }

  idFor(): never {
    throw final()
  }

  async publish(kind: string, content: Uint8Array): Promise<Sent> {
    const { store, conversations, publisher } = this.services
    this.requireMember()
    const id = store.durably(() => conversations.enclose(this.#friend, kind, content))
    return { id, ...(await publisher.publish()) }
  }

  revise(): Promise<never> {
    return Promise.reject(final())
  }

  async pull(): Promise<void> {
    if (this.isJoined) await this.services.conversations.pull(this.#friend)
  }

  requireMember(): void {
    if (!this.isJoined) throw new KithError('not-member', 'That person is no longer your friend.')
  }

  async confirmMember(): Promise<void> {
    await this.services.publisher.pullOwn()
    this.requireMember()
  }

  members(): Promise<Member[]> {
    const { identity, friendships } = this.services
    const agreement = this.isJoined ? friendships.table.get(this.#friend)?.agreement : undefined
    const friend = agreement ? [{ id: this.#friend, agreement, historyFrom: 0 }] : []
    return Promise.resolve([
      ...friend,
      { id: identity.id, agreement: identity.agreer.publicKey, historyFrom: 0 },
    ])
  }

  membersVersion(): string {
    return String(this.isJoined)
  }

  readersOfAll(): PersonId[] {
    return []
  }

  covers(): boolean {
    return true
  }

  isWaiting(item: string): boolean {
    return this.services.channels.isWaiting(item)
  }

  place(): Place {
    return { audience: this.services.people.view(this.#friend).name, group: null }
  }

  readerCount(): number {
    return 1
  }

  readers(): ReadersView {
    return {
      public: false,
      people: [{ ...this.services.people.view(this.#friend), current: this.isJoined }],
    }
  }
}
