/** An account is one object of named parts. Each module adds its own, and every part is handed that same object. */

/** A class that works with other parts of the account. Its field initialisers can already use `this.services`. */
export abstract class Part<Services> {
  protected readonly services: Services

  constructor(services: Services) {
    this.services = services
  }
}

/** The parts that a module adds: for each name, the class that is built under it. */
export type Built<Parts extends Record<string, { prototype: unknown }>> = {
  [Name in keyof Parts]: Parts[Name]['prototype']
}

/** One type with the members of every type in a union. */
export type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never
