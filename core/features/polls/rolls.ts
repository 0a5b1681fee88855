/** Takes the vote from those who leave a poll's audience while it is open. Nobody is ever added. */
import { Backoff } from '../../base/backoff.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { HOUR, SECOND } from '../../base/limits.ts'
import { coalesced } from '../../base/tasks.ts'
import type { Terms } from '../../roles/tally/terms.ts'
import type { Services } from './module.ts'
import type { Participant } from './tallies.ts'

/** A proxy that is away must not hold up a removal for longer. */
const PATIENCE_MS = 8 * SECOND

interface Row {
  post: string
  space: string
  /** A JSON list of ids, as the proxy last had it. */
  voters: string
  /** The version of the space's members that the list was last checked against. */
  checked: string
  serial: number
}

export class Rolls {
  readonly #services: Services
  readonly #termsOf: (post: string) => Terms
  readonly #retries = new Map<string, Backoff>()
  readonly #trimAll = coalesced(() => Promise.all(this.#due().map((row) => this.#trim(row))))

  constructor(services: Services, termsOf: (post: string) => Terms) {
    const { store, publisher, posts, groupEntries, tasks } = (this.#services = services)
    this.#termsOf = termsOf
    const run = (): Promise<void> => services.clock.atMost(PATIENCE_MS, tasks.track(this.#trimAll()))
    publisher.errands.push({ isDue: () => this.#due().length > 0, run })
    groupEntries.preparing.on(({ wait }) => wait(run()))
    posts.deleted.on(({ id }) => store.run('DELETE FROM poll_rolls WHERE post = ?', id))
  }

  /** Only the device that asked knows who could vote then. */
  keep(post: string, voters: Participant[]): void {
    const ids = JSON.stringify(voters.map(({ id }) => id))
    this.#services.store.run("REPLACE INTO poll_rolls VALUES (?, ?, '', 0)", post, ids)
  }

  #due(): Row[] {
    const { store, spaces, tallies, clock } = this.#services
    const rows = store.all<Row>(
      'SELECT poll_rolls.*, space FROM poll_rolls JOIN posts ON id = post WHERE content NOT NULL',
    )
    return rows.filter((row) => {
      const terms = this.#termsOf(row.post)
      if (tallies.known(terms).closed || (terms.ends ?? Infinity) <= clock.now()) return false
      return (spaces.of({ space: row.space, id: row.post }).membersVersion() ?? row.checked) !== row.checked
    })
  }

  async #trim({ post, space: id, voters, serial }: Row): Promise<void> {
    const { store, spaces, tallies, clock } = this.#services
    if (!getOrCreate(this.#retries, post, () => new Backoff(clock, 10 * SECOND, HOUR)).take()) return
    const before = new Set(JSON.parse(voters) as string[])
    try {
      const space = spaces.of({ space: id, id: post })
      const checked = space.membersVersion() ?? ''
      const left = (await space.members()).filter(({ id }) => before.has(id))
      // Counted first, because the proxy may take a list without our hearing so, and ignores a second with that number.
      store.run('UPDATE poll_rolls SET serial = ? WHERE post = ?', serial + 1, post)
      if (left.length < before.size) await tallies.issue(this.#termsOf(post), left, serial + 1)
      const ids = JSON.stringify(left.map(({ id }) => id))
      store.run('UPDATE poll_rolls SET voters = ?, checked = ? WHERE post = ?', ids, checked, post)
      this.#retries.delete(post)
    } catch (error) {
      // It stays due, and is tried again.
      if (!(error instanceof KithError)) throw error
    }
  }
}
