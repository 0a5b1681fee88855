import { fromHex } from '../../base/bytes.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Note } from '../../identity/note.ts'
import { signed, type Mailbox, type Reader } from '../../mail/mailbox.ts'
import { unknownKind } from '../../store/parked.ts'
import type { Services } from '../module.ts'
import { plainItem, type SpaceId } from '../space.ts'
import type { Knocks } from './knocks.ts'
import { LETTER, MESSAGE_KIND, type Letter } from './letter.ts'

const PREFIX = 'with/'

export const conversationWith = (person: PersonId): SpaceId => PREFIX + person
export const friendIn = (space: SpaceId): PersonId => space.slice(PREFIX.length)

/** The mailbox that two friends share, which carries all that they say to each other. */
export class Conversations extends Part<Services & { knocks: Knocks }> {
  /** Returns the letter's id, or the `name` that it goes by. It leaves with the next publication. Call it inside a transaction. */
  write(person: PersonId, letter: Letter, name?: string): string {
    const { identity, mail, knocks } = this.services
    knocks.knock(person)
    const id = mail.send(this.#mailbox(person), letter, name)
    this.#deliver(person, { id, author: identity.id, body: letter, content: LETTER.encode(letter) })
    return name ?? id
  }

  /** Sends an item of any kind but a message or a receipt, which have letters of their own. */
  enclose(person: PersonId, kind: string, content: Uint8Array): string {
    return this.write(person, { type: 'enclosure', kind, content })
  }

  pull(person: PersonId, options: Pick<Reader<Note<Letter>>, 'onChange' | 'only'> = {}): Promise<void> {
    const receive = (letter: Note<Letter>): void => this.#deliver(person, letter)
    this.services.items.replay(conversationWith(person))
    return this.services.mail.pull(this.#mailbox(person), { ...options, receive, lasting: true })
  }

  /** Reads the channel that the two had before one of them moved. `as` gives a letter's author today, if it counts. */
  pullEarlier(
    person: PersonId,
    channel: Uint8Array,
    as: (letter: Note<Letter>) => PersonId | undefined,
  ): Promise<void> {
    return this.services.mail.pull(signed(channel, LETTER), {
      only: (letter) => as(letter) !== undefined,
      receive: (letter) => this.#deliver(person, { ...letter, author: as(letter) as PersonId }),
      lasting: true,
    })
  }

  channel(person: PersonId): Uint8Array {
    return this.services.friendships.secret(person, 'message-channel')
  }

  #deliver(person: PersonId, { id, author, body, content }: Note<Letter>): void {
    const { identity, items, clock } = this.services
    if (author !== person && author !== identity.id) return
    if (body.type === 'enclosure' && [MESSAGE_KIND, 'receipt'].includes(body.kind)) throw unknownKind()
    const inside = body.type === 'enclosure' ? body : { kind: body.type, content }
    const from = { space: conversationWith(person), id, author, seen: clock.now() }
    const item = plainItem({ ...from, kind: inside.kind, content: inside.content })
    // A message has no seed of its own, and needs none, because nobody ever joins a conversation.
    if (body.type === MESSAGE_KIND) items.begin({ ...item, seed: fromHex(id) })
    else items.receive(item)
  }

  #mailbox(person: PersonId): Mailbox<Letter> {
    return signed(this.channel(person), LETTER)
  }
}
