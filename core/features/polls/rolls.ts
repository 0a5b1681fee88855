/** Takes the vote from those who leave a poll's audience while it is open. Nobody is ever added. */
import type { Audiences } from '../../audience/audiences.ts'
import { Backoff } from '../../base/backoff.ts'
import type { Clock } from '../../base/clock.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { HOUR, SECOND } from '../../base/limits.ts'
import { atMost, coalesced, type Tasks } from '../../base/tasks.ts'
import type { Posts } from '../posts/posts.ts'
import type { Entries } from '../../spaces/group/entries.ts'
import type { Groups } from '../groups/groups.ts'
import type { Headers } from '../../spaces/group/headers.ts'
import type { Friendships } from '../../identity/friendships.ts'
import type { Identity } from '../../identity/identity.ts'
import type { Store } from '../../store/store.ts'
import type { Publisher } from '../../spaces/wall/publisher.ts'
import type { Participant, Tallies } from './tallies.ts'
import type { Terms } from '../../roles/tally/terms.ts'

/** A proxy that is away must not hold up a removal for longer. */
const PATIENCE_MS = 8 * SECOND

interface Services {
  identity: Identity
  store: Store
  audiences: Audiences
  friendships: Friendships
  publisher: Publisher
  posts: Posts
  groups: Groups
  groupHeaders: Headers
  groupEntries: Entries
  tallies: Tallies
  tasks: Tasks
  clock: Clock
}

interface Row {
  post: string
  group_id: string | null
  /** A JSON list of ids, as the proxy last had it. */
  voters: string
  /** The group's members when the list was last checked against them. */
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
    const run = (): Promise<void> => atMost(PATIENCE_MS, tasks.track(this.#trimAll()))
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
    const { store, tallies, clock } = this.#services
    const rows = store.all<Row>(
      'SELECT poll_rolls.*, group_id FROM poll_rolls JOIN posts ON id = post WHERE content NOT NULL',
    )
    return rows.filter((row) => {
      const terms = this.#termsOf(row.post)
      if (tallies.known(terms).closed || (terms.ends ?? Infinity) <= clock.now()) return false
      if (row.group_id) return (this.#membership(row.group_id) ?? row.checked) !== row.checked
      const ids = JSON.parse(row.voters) as string[]
      return this.#stillOnWall(row.post, ids).length < ids.length
    })
  }

  async #trim({ post, group_id: group, voters, serial }: Row): Promise<void> {
    const { store, groups, tallies, clock } = this.#services
    if (!getOrCreate(this.#retries, post, () => new Backoff(clock, 10 * SECOND, HOUR)).take()) return
    const before = new Set(JSON.parse(voters) as string[])
    try {
      const checked = (group && this.#membership(group)) ?? ''
      const left = group
        ? (await groups.members(group)).filter(({ id }) => before.has(id))
        : this.#stillOnWall(post, [...before])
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

  #membership(group: string): string | undefined {
    const header = this.#services.groupHeaders.find(group)?.header
    return header && `${header.epoch} ${header.members}`
  }

  #stillOnWall(post: string, ids: string[]): Participant[] {
    const { identity, audiences, friendships } = this.#services
    const subject = audiences.subjects.get(post)
    const members = new Set(subject ? audiences.roster.select(audiences.ruleOf(subject)) : ids)
    return ids.flatMap((id) => {
      if (id === identity.id) return [{ id, agreement: identity.agreer.publicKey }]
      const friend = members.has(id) && friendships.table.get(id)
      return friend ? [{ id, agreement: friend.agreement }] : []
    })
  }
}
