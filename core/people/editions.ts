import { EDITION } from '../base/edition.ts'
import { Part } from '../base/module.ts'
import type { PersonId } from '../identity/id.ts'
import type { Services } from './module.ts'
import type { PersonView } from './views.ts'

/** Whose Kith is too old to show what we send them. A friend's key file says so, and so does what a person writes in a group. */
export class Editions extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.keyring.introduced.on(
      ({ person, edition }) => edition !== undefined && this.note(person, edition),
    )
  }

  /** The highest counts, because what they wrote before an update may be read after it. */
  note(person: PersonId, edition: number): void {
    const sql = `INSERT INTO editions VALUES (?, ?)
                 ON CONFLICT DO UPDATE SET edition = excluded.edition WHERE excluded.edition > edition`
    if (this.services.store.run(sql, person, edition) > 0 && edition < EDITION)
      this.services.events.changed('people')
  }

  /** Everyone who is known to run an older Kith. */
  all(): PersonId[] {
    const { store, identity } = this.services
    return store.column('SELECT person FROM editions WHERE edition < ? AND person <> ?', EDITION, identity.id)
  }

  among(people: { id: PersonId; name?: string | undefined }[]): PersonView[] {
    const old = new Set(this.all())
    return people.filter(({ id }) => old.has(id)).map(({ id, name }) => this.services.people.view(id, name))
  }
}
