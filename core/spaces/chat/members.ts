import { z } from 'zod'
import { nextTurn } from '../../base/clock.ts'
import { bytesUpTo } from '../../base/codec.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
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

interface Log {
  /** By id. */
  signed: Map<string, Note<Change> & { bytes: Uint8Array }>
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
    if (this.absorb(card, [bytes]) === 0)
      throw new KithError(
        'too-large',
        'That chat has been changed too often to change again. Start a new one.',
      )
  }

  /** Keeps the changes that are new, even those whose parents have yet to come. Returns how many. Call it inside a transaction. */
  absorb(card: Card, notes: Uint8Array[]): number {
    const chat = chatOf(card)
    if (!this.#cards.get(chat)) this.#cards.set(chat, card)
    const { signed } = this.#log(chat)
    let [size, kept] = [[...signed.values()].reduce((sum, { bytes }) => sum + bytes.length, 0), 0]
    for (const bytes of notes) {
      const note = unlessRefused(() => verifyNote(contextOf(chat), CHANGE, bytes))
      if (!note || signed.has(note.id)) continue
      size += bytes.length
      if (signed.size + kept >= LIMITS.memberChanges || size > LIMITS.memberChangeBytes) break
      this.#changes.set(`${chat}/${note.id}`, { note: bytes })
      kept++
    }
    this.#announce()
    return kept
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
