import { z } from 'zod'
import { BUILT_IN, type Atom } from '../audience/rule.ts'
import { toHex, uint32, utf8 } from '../base/bytes.ts'
import { instant } from '../base/codec.ts'
import { hash } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { lookUp, type Kind } from '../base/lookup.ts'
import { Part } from '../base/module.ts'
import { checkName, nameKey, quoted } from '../base/text.ts'
import { after, latest } from '../identity/vault.ts'
import type { Services } from './module.ts'

const circle = z.object({ name: z.string(), deleted: z.boolean(), at: instant })
type Row = z.infer<typeof circle>

const CIRCLES: Kind = { plural: 'circles', ambiguous: 'unknown-circle' }
const RESERVED = [...BUILT_IN, 'and', 'or', 'not']

/** What each circle is called. Audiences know a circle by its id, so a new name changes nothing about who reads. */
export class CircleNames extends Part<Services> {
  readonly #table = this.services.vault.table('circle', circle, (a, b) => ({
    ...latest(a, b),
    deleted: a.deleted || b.deleted,
  }))

  constructor(services: Services) {
    super(services)
    this.#table.changed.on(() => services.events.changed('people', 'feed'))
  }

  all(): { id: Atom; name: string }[] {
    return [...this.#table.all()]
      .flatMap(([id, { name, deleted }]) => (deleted ? [] : [{ id, name }]))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  /** Also for a deleted circle, which old posts still name. */
  nameOf(id: Atom): string | undefined {
    return this.#table.get(id)?.name
  }

  isDeleted(id: Atom): boolean {
    return this.#table.get(id)?.deleted ?? false
  }

  /** By its id or its name. */
  find(given: string): Atom | undefined {
    const all = this.all().map(({ id, name }) => ({ id, names: [], ownNames: [name] }))
    return lookUp(given, all, CIRCLES)?.id
  }

  resolve(name: string): Atom {
    const id = this.find(name)
    if (id) return id
    const names = this.all().map((each) => quoted(each.name))
    const listed = names.length > 8 ? `${names.slice(0, 8).join(', ')} and more` : names.join(', ')
    const advice =
      names.length > 0 ? `Your circles are ${listed}.` : 'You have none yet: add a friend to one first.'
    throw new KithError('unknown-circle', `There is no circle called ${quoted(name)}. ${advice}`)
  }

  /** Two devices that make the same circle make the same id. A deleted circle's id is never used again. */
  create(name: string): Atom {
    for (let generation = 0; ; generation++) {
      const id = toHex(hash('circle-id', utf8(nameKey(name)), uint32(generation))).slice(0, 16)
      if (this.#table.get(id)) continue
      this.rename(id, name)
      return id
    }
  }

  rename(id: Atom, name: string): void {
    const tidy = checkName(name, "A circle's name")
    if (RESERVED.includes(nameKey(tidy))) {
      throw new KithError(
        'bad-name',
        `${quoted(tidy)} already has a meaning in audiences. Choose another name.`,
      )
    }
    if ((this.find(tidy) ?? id) !== id) {
      throw new KithError(
        'bad-name',
        `There is already a circle called ${quoted(tidy)}. Choose another name.`,
      )
    }
    this.#table.set(id, {
      name: tidy,
      deleted: false,
      at: after(this.#table.get(id), this.services.clock.now()),
    })
  }

  delete(id: Atom): void {
    this.#table.set(id, { ...(this.#table.get(id) as Row), deleted: true })
  }
}
