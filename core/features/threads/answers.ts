import { nextTurn } from '../../base/clock.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Note } from '../../identity/note.ts'
import type { PersonView } from '../../people/views.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import type { RemarkOf } from './remark.ts'

export interface Chosen {
  note: string
  person: PersonView
  choices: number[]
}

/** Who has chosen what, for an event or an open poll. Answers are notes in the post's thread, so all of its readers count them. */
export class ThreadAnswers extends Part<Services> {
  add(post: PostRow, { id, author, body }: Note<RemarkOf<'answer'>>, signed: Uint8Array | null): void {
    const values = [
      post.id,
      id,
      author,
      body.name,
      body.turn,
      JSON.stringify([...new Set(body.choices)]),
      signed,
    ]
    this.services.store.run('REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
  }

  /** Each person's latest answer, or their latest among `only`. Those who answered first are first. */
  latest(post: PostRow, only?: string[]): Chosen[] {
    const { store, people, remarks } = this.services
    const [hidden, counted] = [new Set(remarks.moderation(post.id).hidden), only && new Set(only)]
    const rows = store
      .all<{ note: string; author: PersonId; name: string; choices: string }>(
        'SELECT note, author, name, choices FROM answers WHERE post = ? ORDER BY turn, note',
        post.id,
      )
      .filter(({ note }) => counted?.has(note) ?? !hidden.has(note))
    return Array.from(
      new Map(rows.map((row) => [row.author, row])).values(),
      ({ note, author, name, choices }) => ({
        note,
        person: people.view(author, name),
        choices: JSON.parse(choices) as number[],
      }),
    )
  }

  async give(post: PostRow, choices: number[]): Promise<Published> {
    const { identity, self, store, threadCarrier, clock } = this.services
    const last = store.number(
      'SELECT max(turn) FROM answers WHERE post = ? AND author = ?',
      post.id,
      identity.id,
    )
    const { replicas } = await threadCarrier.say(post, {
      type: 'answer',
      turn: nextTurn(clock, last),
      name: self.name,
      choices,
    })
    return { replicas }
  }
}
