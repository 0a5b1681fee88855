import { KithError } from '../../base/errors.ts'
import type { PersonView } from '../../people/views.ts'
import { EntrySpace } from '../items.ts'
import type { Member, Place, ReadersView, Sent, Space } from '../space.ts'
import { friendIn } from './conversations.ts'
import { LETTER, MESSAGE_KIND, type Letter } from './letter.ts'
import type { Services } from './module.ts'

/** What we and one friend say to each other. */
export class Conversation extends EntrySpace<Services> implements Space {
  readonly owner = this.services.identity.id
  readonly #friend = friendIn(this.id)

  protected get context(): Uint8Array {
    return this.services.friendships.secret(this.#friend, 'conversation-items')
  }

  get isJoined(): boolean {
    return this.services.people.isFriend(this.#friend)
  }

  /** A message is a letter of its own, which is how 0.1.0 reads it. */
  override publish(kind: string, content: Uint8Array, seed?: Uint8Array): Promise<Sent> {
    return kind === MESSAGE_KIND ? this.#write(LETTER.decode(content)) : super.publish(kind, content, seed)
  }

  protected send(kind: string, content: Uint8Array, id?: string): Promise<Sent> {
    return this.#write({ type: 'enclosure', kind, content }, id)
  }

  async #write(letter: Letter, given?: string): Promise<Sent> {
    const { store, conversations, publisher } = this.services
    this.requireMember()
    const id = store.durably(() => conversations.write(this.#friend, letter, given))
    return { id, ...(await publisher.publish()) }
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

  outdated(): Promise<PersonView[]> {
    return Promise.resolve(this.services.editions.among([{ id: this.#friend }]))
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
