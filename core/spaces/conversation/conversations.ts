import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Note } from '../../identity/note.ts'
import { signed, type Mailbox, type Reader } from '../../mail/mailbox.ts'
import { unknownKind } from '../../store/parked.ts'
import type { Services } from '../module.ts'
import { plainItem, type SpaceId } from '../space.ts'
import type { Knocks } from './knocks.ts'
import { LETTER, type Letter } from './letter.ts'

const PREFIX = 'with/'

export const conversationWith = (person: PersonId): SpaceId => PREFIX + person
export const friendIn = (space: SpaceId): PersonId => space.slice(PREFIX.length)

/** The mailbox that two friends share, which carries all that they say to each other. */
export class Conversations extends Part<Services & { knocks: Knocks }> {
  /** Returns the letter's id. It leaves with the next publication. Call it inside a transaction. */
  write(person: PersonId, letter: Letter): string {
    const { identity, mail, knocks } = this.services
    knocks.knock(person)
    const id = mail.send(this.#mailbox(person), letter)
    this.#deliver(person, { id, author: identity.id, body: letter, content: LETTER.encode(letter) })
    return id
  }

  /** Sends an item of any kind but a message or a receipt, which have letters of their own. */
  enclose(person: PersonId, kind: string, content: Uint8Array): string {
    return this.write(person, { type: 'enclosure', kind, content })
  }

  pull(person: PersonId, options: Pick<Reader<Note<Letter>>, 'onChange' | 'only'> = {}): Promise<void> {
    const receive = (letter: Note<Letter>): void => this.#deliver(person, letter)
    return this.services.mail.pull(this.#mailbox(person), { ...options, receive, lasting: true })
  }

  #deliver(person: PersonId, { id, author, body, content }: Note<Letter>): void {
    const { identity, spaces, clock } = this.services
    if (author !== person && author !== identity.id) return
    if (body.type === 'enclosure' && ['message', 'receipt'].includes(body.kind)) throw unknownKind()
    const inside = body.type === 'enclosure' ? body : { kind: body.type, content }
    const from = { space: conversationWith(person), id, author, seen: clock.now() }
    spaces.deliver(plainItem({ ...from, kind: inside.kind, content: inside.content }))
  }

  #mailbox(person: PersonId): Mailbox<Letter> {
    return signed(this.services.friendships.secret(person, 'message-channel'), LETTER)
  }
}
