import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { nextTurn } from '../../base/clock.ts'
import { bytesUpTo } from '../../base/codec.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { signNote, verifyNote, type Note } from '../../identity/note.ts'
import { either } from '../../identity/vault.ts'
import { CHANGE, Seating, type Change, type Seat } from '../seating.ts'
import type { SpaceId } from '../space.ts'
import { card, chatOf, contextOf, type Card } from './formats.ts'
import type { Services } from './module.ts'

const SHARE_FOR_ANYTHING = 0.8

type SignedChange = Note<Change> & { bytes: Uint8Array }

interface Log {
  /** By id. */
  signed: Map<string, SignedChange>
  seating: Seating
  members: Seat[]
}

/** The chats that this account knows, and who is in each. All of it is in the vault, so a restore has it. */
export class Members extends Part<Services> {
  /** A chat's members or name may have changed. Emitted inside the transaction. */
  readonly changed = new Emitter<SpaceId>()
  readonly #cards = this.services.vault.table('chat', card, either)
  /** By the chat and the change's id. */
  readonly #changes = this.services.vault.table(
    'chat-change',
    z.object({ note: bytesUpTo(LIMITS.bodyBytes) }),
    either,
  )
  readonly #logs = new Map<SpaceId, Log>()
  readonly #merged = new Set<SpaceId>()

  constructor(services: Services) {
    super(services)
    services.store.rolledBack.on(() => this.#logs.clear())
    this.#changes.changed.on(({ key }) => {
      const chat = key.slice(0, key.lastIndexOf('/'))
      this.#logs.delete(chat)
      this.#merged.add(chat)
    })
    services.vault.merged.on(() => this.#announce())
  }

  chats(): SpaceId[] {
    return [...this.#cards.all().keys()]
  }

  card(chat: SpaceId): Card {
    const found = this.#cards.get(chat)
    if (found) return found
    throw new KithError('not-found', 'That chat has not reached this device. Sync, and try again.')
  }

  seating(chat: SpaceId): Seating {
    return this.#log(chat).seating
  }

  /** Those who came first are first. */
  of(chat: SpaceId): Seat[] {
    return this.#log(chat).members
  }

  has(chat: SpaceId, person = this.services.identity.id): boolean {
    return this.of(chat).some(({ id }) => id === person)
  }

  name(chat: SpaceId): string {
    return (
      this.seating(chat)
        .changes()
        .findLast(({ body }) => body.name)?.body.name ?? ''
    )
  }

  /** One of the seating's changes, as it was signed. */
  bytesOf(chat: SpaceId, change: string): Uint8Array {
    return this.#log(chat).signed.get(change)?.bytes as Uint8Array
  }

  /** Signs and keeps a change of ours, which comes after the turn `last`. Call it inside a transaction. */
  change(card: Card, change: Partial<Omit<Change, 'parents' | 'turn'>>, last = 0): void {
    const { identity, clock } = this.services
    const chat = chatOf(card)
    const seating = this.#cards.get(chat) && this.seating(chat)
    const turn = nextTurn(clock, Math.max(last, seating?.changes().at(-1)?.body.turn ?? 0))
    const body = { add: [], remove: [], ...change, parents: seating?.heads() ?? [], turn }
    const { bytes } = signNote(identity, contextOf(chat), CHANGE, body)
    if (!this.absorb(card, [bytes], { sparingly: !change.remove }))
      throw new KithError(
        'too-large',
        'That chat has been changed too often to change again. Start a new one.',
      )
  }

  /** Whether a person is a member once these changes are added to ours. */
  wouldHave(card: Card, notes: Uint8Array[], person: PersonId): boolean {
    return this.#joined(card, notes)
      .seating.members()
      .some(({ id }) => id === person)
  }

  /** Whether everyone who made one of these changes that is new to us is a member now. */
  areFromMembers(card: Card, notes: Uint8Array[]): boolean {
    return this.#joined(card, notes).fresh.every(({ author }) => this.has(chatOf(card), author))
  }

  /**
   * Keeps the changes that count, or returns false if there is no room. `sparingly` leaves the last of the room, so that
   * nobody can use up what members need for leaving and removing. Call it inside a transaction.
   */
  absorb(card: Card, notes: Uint8Array[], { sparingly }: { sparingly: boolean }): boolean {
    const chat = chatOf(card)
    const { all, fresh } = this.#joined(card, notes)
    const share = sparingly ? SHARE_FOR_ANYTHING : 1
    const bytes = all.reduce((sum, each) => sum + each.bytes.length, 0)
    if (
      fresh.length > 0 &&
      (all.length > share * LIMITS.memberChanges || bytes > share * LIMITS.memberChangeBytes)
    )
      return false
    if (!this.#cards.get(chat)) this.#cards.set(chat, card)
    for (const { id, bytes: note } of fresh) this.#changes.set(`${chat}/${id}`, { note })
    this.#announce()
    return true
  }

  #joined(card: Card, notes: Uint8Array[]): { seating: Seating; all: SignedChange[]; fresh: SignedChange[] } {
    const chat = chatOf(card)
    const log = this.#cards.get(chat) && this.#log(chat)
    const known = [...(log?.signed.values() ?? [])]
    const had = new Set(known.map(({ bytes }) => toHex(bytes)))
    const offered = notes
      .filter((bytes) => !had.has(toHex(bytes)))
      .map((bytes) => ({ ...verifyNote(contextOf(chat), CHANGE, bytes), bytes }))
    const seating =
      log && offered.length === 0 ? log.seating : new Seating(card.founder, [...known, ...offered])
    const counted = new Set(seating.changes().map(({ id }) => id))
    const fresh = offered.filter(({ id }) => counted.has(id) && !log?.signed.has(id))
    return { seating, all: [...known, ...fresh], fresh }
  }

  /** A member's seat, or a former member's first. */
  seatOf(chat: SpaceId, person: PersonId): Seat | undefined {
    const isTheirs = ({ id }: Seat): boolean => id === person
    return this.of(chat).find(isTheirs) ?? this.seating(chat).everyone().find(isTheirs)
  }

  #announce(): void {
    for (const chat of this.#merged) {
      this.#merged.delete(chat)
      if (this.#cards.get(chat)) this.changed.emit(chat)
      this.services.events.changed('messages')
    }
  }

  #log(chat: SpaceId): Log {
    return getOrCreate(this.#logs, chat, () => {
      const notes = [...this.#changes.all()]
        .filter(([key]) => key.startsWith(`${chat}/`))
        .map(([, { note: bytes }]) => ({ ...verifyNote(contextOf(chat), CHANGE, bytes), bytes }))
      const seating = new Seating(this.card(chat).founder, notes)
      return { signed: new Map(notes.map((note) => [note.id, note])), seating, members: seating.members() }
    })
  }
}
