import type { PersonId } from '../../identity/id.ts'
import { signNote, verifyNote, type Note } from '../../identity/note.ts'
import { unknownKind } from '../../store/parked.ts'
import type { Services } from '../module.ts'
import { plainItem, type SpaceId } from '../space.ts'
import { LETTER, type Letter } from './letter.ts'

const PREFIX = 'with/'

export const conversationWith = (person: PersonId): SpaceId => PREFIX + person
export const friendIn = (space: SpaceId): PersonId => space.slice(PREFIX.length)

interface Listening {
  onChange?: () => unknown
  /** Letters that this says no to stay unread. */
  only?: (letter: Note<Letter>) => boolean
}

/** The channel that two friends share. Holders keep it, so the two need never be online together. */
export class Conversations {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
  }

  /** Returns the letter's id. It leaves with the next publication. Call it inside a transaction. */
  write(person: PersonId, letter: Letter): string {
    const { identity, channels } = this.#services
    const channel = this.#channel(person)
    const note = signNote(identity, channel, LETTER, letter)
    channels.append(channel, note.id, note.bytes)
    this.#deliver(person, note)
    return note.id
  }

  /** Sends an item of any kind but a message or a receipt, which have letters of their own. */
  enclose(person: PersonId, kind: string, content: Uint8Array): string {
    return this.write(person, { type: 'enclosure', kind, content })
  }

  async pull(person: PersonId, { onChange, only }: Listening = {}): Promise<void> {
    const channel = this.#channel(person)
    const open = (bytes: Uint8Array): Note<Letter> => verifyNote(channel, LETTER, bytes)
    await this.#services.channels.pull(channel, {
      receive: (bytes) => this.#deliver(person, open(bytes)),
      only: only && ((bytes) => only(open(bytes))),
      onChange,
      lasting: true,
    })
  }

  #deliver(person: PersonId, { id, author, body, content }: Note<Letter>): void {
    const { identity, spaces, clock } = this.#services
    if (author !== person && author !== identity.id) return
    if (body.type === 'enclosure' && ['message', 'receipt'].includes(body.kind)) throw unknownKind()
    const inside = body.type === 'enclosure' ? body : { kind: body.type, content }
    const from = { space: conversationWith(person), id, author, seen: clock.now() }
    spaces.deliver(plainItem({ ...from, kind: inside.kind, content: inside.content }))
  }

  #channel(person: PersonId): Uint8Array {
    return this.#services.friendships.secret(person, 'message-channel')
  }
}
