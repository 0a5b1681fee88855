/** Who may read what, said as simply as possible. It shares no code with the nodes that are checked against it. */

/** A circle's name, a person's number, or an operator with its operands. */
export type Expression = string | number | ['not', Expression] | ['and' | 'or', Expression, Expression]
type Literal = [name: string | number, negated: boolean]

interface Version {
  /** A deletion has none. */
  text?: string
  readers: Set<number>
  waiting?: boolean
}

/** A post, or with a label a profile detail. */
export interface Item {
  id: string
  to: Expression
  label?: string
  versions: Version[]
  deleted?: boolean
}

export const PEOPLE = [0, 1, 2, 3]
export const CIRCLES = ['family', 'work']

/** Disjunctive normal form, by the textbook. */
function clauses(e: Expression, negated = false): Literal[][] {
  if (!Array.isArray(e)) return [[[e, negated]]]
  if (e[0] === 'not') return clauses(e[1], !negated)
  const [left, right] = [clauses(e[1], negated), clauses(e[2], negated)]
  return (e[0] === 'or') !== negated
    ? [...left, ...right]
    : left.flatMap((a) => right.map((b) => [...a, ...b]))
}

const everGiven = ({ versions }: Item): Set<number> =>
  new Set(versions.flatMap(({ readers }) => [...readers]))

export class Model {
  /** From `circle/person` to whether they have its history. */
  members = new Map<string, boolean>()
  removed = new Set<string>()
  /** Those whose own node has ever completed the friendship, and so fetches their keys. */
  completed = new Set<number>()
  blocked = new Set<number>()
  items: Item[] = []

  copy(): Model {
    return Object.assign(new Model(), structuredClone({ ...this }))
  }

  /** The owner cannot know who has completed an invite, and so must count everyone who was given a key. */
  forOwner(): Model {
    return Object.assign(new Model(), this, { completed: new Set(PEOPLE) })
  }

  is(name: string | number, p: number): boolean {
    return name === p || this.members.has(`${name}/${p}`)
  }

  audience(to: Expression): Set<number> {
    const isChosen = (p: number): boolean =>
      this.is('friends', p) && clauses(to).some((all) => all.every(([name, not]) => this.is(name, p) !== not))
    return new Set(PEOPLE.filter((p) => to === 'public' || isChosen(p)))
  }

  add(name: string, p: number, history: boolean | undefined): void {
    const key = `${name}/${p}`
    const before = this.members.get(key)
    this.members.set(
      key,
      before === undefined ? (history ?? !this.removed.has(key)) : before || history === true,
    )
  }

  remove(name: string, p: number): void {
    for (const each of name === 'friends' ? [name, ...CIRCLES] : [name])
      if (this.members.delete(`${each}/${p}`)) this.removed.add(`${each}/${p}`)
  }

  get live(): Item[] {
    return this.items.filter(({ deleted }) => !deleted)
  }

  write(item: Omit<Item, 'versions'>, text: string): void {
    this.items.push({ ...item, versions: [{ text, readers: this.audience(item.to), waiting: true }] })
  }

  edit(item: Item, text: string): void {
    const readers = everGiven(item).intersection(this.audience(item.to))
    item.versions = [...item.versions.filter(({ waiting }) => !waiting), { text, readers, waiting: true }]
  }

  delete(item: Item): void {
    item.versions = item.versions.filter(({ waiting }) => !waiting)
    item.versions.push({ readers: everGiven(item) })
    item.deleted = true
  }

  /** What was waiting leaves, for those who are still in its audience, and history is granted. */
  publish(): this {
    for (const item of this.live) {
      const latest = item.versions.at(-1) as Version
      if (latest.waiting) latest.readers = latest.readers.intersection(this.audience(item.to))
      latest.waiting = false
      for (const p of PEOPLE) if (this.#inherits(item, p)) latest.readers.add(p)
    }
    return this
  }

  opens(item: Item, { readers }: Version, p: number): boolean {
    return readers.has(p) && (item.to === 'public' || this.completed.has(p))
  }

  /** The text of `item` on the screen of `p`. */
  shown(item: Item, p: number): string | undefined {
    return item.deleted ? undefined : item.versions.findLast((each) => this.opens(item, each, p))?.text
  }

  #inherits({ to, label }: Item, p: number): boolean {
    const allows = ([name, not]: Literal): boolean => {
      if (label === undefined) return !not && (name === p || this.members.get(`${name}/${p}`) === true)
      return not ? typeof name === 'number' && name !== p : this.is(name, p)
    }
    return this.is('friends', p) && clauses(to).some((all) => all.every(allows))
  }
}
