import { Part } from '../base/module.ts'
import { unknownKind } from '../store/parked.ts'
import type { Services } from './module.ts'
import { typeOf, type Item, type Space, type SpaceId, type SpaceType } from './space.ts'

export interface Kind {
  /** Where it is understood. From anywhere else it is parked, as an unknown kind is. */
  in: SpaceType[]
  /** Its items have a seed, and can be edited, deleted and replied to. On a wall, all do. */
  revisable?: boolean
  /**
   * Runs once for each version, our own too, inside the transaction that marks it as read. Throwing a `KithError`
   * drops it, or with `unknown-version` parks it.
   */
  receive(item: Item): void
}

/** `item` is given where a space's members depend on it, as they do on a wall. */
type Open = (space: SpaceId, item: string | undefined) => Space

/** Finds the space that something is in, and hands what arrives in any space to its kind. */
export class Spaces extends Part<Services> {
  readonly #kinds = new Map<string, Kind>()
  readonly #types = new Map<SpaceType, Open>()

  add(type: SpaceType, open: Open): void {
    this.#types.set(type, open)
  }

  of({ space, id }: { space: SpaceId; id?: string }): Space {
    return (this.#types.get(typeOf(space)) as Open)(space, id)
  }

  on(name: string, kind: Kind): void {
    this.#kinds.set(name, kind)
    this.services.parked.learned()
  }

  isRevisable(kind: string): boolean {
    return this.#kinds.get(kind)?.revisable ?? false
  }

  deliver(item: Item): void {
    if (this.services.retirements.refuses(item.author)) return
    const kind = this.#kinds.get(item.kind)
    if (!kind?.in.includes(typeOf(item.space))) throw unknownKind()
    kind.receive(item)
  }
}
