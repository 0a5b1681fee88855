/** Takes the vote from those who leave a poll's audience while it is open. Nobody is ever added. */
import { Part } from '../../base/module.ts'
import type { Job } from '../../jobs/job.ts'
import type { Services } from './module.ts'
import type { Participant } from './tallies.ts'

interface Row {
  post: string
  space: string
  /** A JSON list of ids, as the proxy last had it. */
  voters: string
  /** The version of the space's members that the list was last checked against. */
  checked: string
  serial: number
}

/** `CROSS` makes SQLite start from the few rolls. Left to choose, it reads every post. */
const ROWS = 'SELECT poll_rolls.*, space FROM poll_rolls CROSS JOIN posts ON id = post WHERE content NOT NULL'

export class Rolls extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, posts } = services
    posts.deleted.on(({ id }) => store.run('DELETE FROM poll_rolls WHERE post = ?', id))
  }

  /** Saves who could vote when the poll was made, which only the device that made it knows. */
  keep(post: string, voters: Participant[]): void {
    const ids = JSON.stringify(voters.map(({ id }) => id))
    this.services.store.run("REPLACE INTO poll_rolls VALUES (?, ?, '', 0)", post, ids)
  }

  /** The polls that were made on this device, and have neither a result nor been asked again. */
  open(): string[] {
    const { store, polls, tallies, pollReruns } = this.services
    return store
      .all<Row>(ROWS)
      .flatMap(({ post }) => (tallies.known(polls.termsOf(post)).closed || pollReruns.of(post) ? [] : post))
  }

  /** The open polls whose audience may have changed since their roll was last checked. */
  waiting(): Job[] {
    const { store, spaces, polls, tallies, pollReruns, clock } = this.services
    return store.all<Row>(ROWS).flatMap(({ post, space, checked }) => {
      const terms = polls.termsOf(post)
      if (tallies.known(terms).closed || pollReruns.of(post) || (terms.ends ?? Infinity) <= clock.now())
        return []
      const version = spaces.of({ space, id: post }).membersVersion() ?? checked
      return version === checked ? [] : { key: post, version, title: 'Updating who may vote in your poll' }
    })
  }

  async trim(post: string): Promise<void> {
    const { store, spaces, polls, tallies } = this.services
    const { space: id, voters, serial } = store.get<Row>(`${ROWS} AND post = ?`, post) as Row
    const [space, before] = [spaces.of({ space: id, id: post }), new Set(JSON.parse(voters) as string[])]
    const checked = space.membersVersion() ?? ''
    const left = (await space.members()).filter(({ id }) => before.has(id))
    // Save the new serial first. The proxy may accept a list without our hearing so, and ignores a serial that it has seen.
    store.run('UPDATE poll_rolls SET serial = ? WHERE post = ?', serial + 1, post)
    if (left.length < before.size)
      await tallies.issue(polls.termsOf(post), left, serial + 1, polls.serversOf(post))
    const ids = JSON.stringify(left.map(({ id }) => id))
    store.run('UPDATE poll_rolls SET voters = ?, checked = ? WHERE post = ?', ids, checked, post)
  }
}
