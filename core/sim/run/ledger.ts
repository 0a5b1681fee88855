/** What was posted and who may read it, against what each person's device really shows. */
import { getOrCreate } from '../../base/collections.ts'

interface Sent {
  author: string
  text: string
  readers: ReadonlySet<string>
}

export interface Verdict {
  expected: number
  delivered: number
  leaked: number
  /** A sentence for each leak and each loss. */
  problems: string[]
}

export class Ledger {
  readonly #sent = new Map<string, Sent>()
  readonly #owed = new Map<string, string[]>()
  readonly #shown = new Map<string, Map<string, string>>()

  get posts(): number {
    return this.#sent.size
  }

  posted(id: string, sent: Sent): void {
    this.#sent.set(id, sent)
    for (const reader of sent.readers) getOrCreate(this.#owed, reader, () => []).push(id)
  }

  saw(reader: string, posts: { id: string; text: string }[]): void {
    const shown = getOrCreate(this.#shown, reader, () => new Map<string, string>())
    for (const { id, text } of posts) shown.set(id, text)
  }

  /** What a reader got by prying counts as a leak if it is one, and never as a delivery. */
  pried(reader: string, posts: { id: string; text: string }[]): void {
    this.saw(
      reader,
      posts.filter(({ id }) => !this.#sent.get(id)?.readers.has(reader)),
    )
  }

  /** A post whose text has changed on the way is missing too. */
  missing(reader: string): string[] {
    return (this.#owed.get(reader) ?? []).filter(
      (id) => this.#shown.get(reader)?.get(id) !== this.#sent.get(id)?.text,
    )
  }

  /** Losses count for those who are `present`, and leaks for everyone. */
  verdict(present: string[]): Verdict {
    const describe = (id: string): string =>
      `post ${id.slice(0, 8)} by person ${this.#sent.get(id)?.author ?? 'unknown'}`
    const leaks = [...this.#shown].flatMap(([reader, shown]) =>
      [...shown.keys()]
        .filter((id) => this.#sent.get(id)?.author !== reader && !this.#sent.get(id)?.readers.has(reader))
        .map((id) => `Person ${reader} read ${describe(id)}, which was not for them.`),
    )
    const losses = present.flatMap((reader) =>
      this.missing(reader).map((id) => `Person ${reader} never got ${describe(id)}.`),
    )
    const expected = present.reduce((sum, reader) => sum + (this.#owed.get(reader)?.length ?? 0), 0)
    return {
      expected,
      delivered: expected - losses.length,
      leaked: leaks.length,
      problems: [...leaks, ...losses],
    }
  }
}
