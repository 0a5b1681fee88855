import { unlessRefused } from '../../base/errors.ts'
import type { Invites } from '../friends/invites.ts'
import type { People } from '../../people/people.ts'
import type { Groups } from '../groups/groups.ts'
import type { Memberships } from '../../spaces/group/memberships.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import type { Watches } from '../../network/watches.ts'
import { headAddress } from '../../spaces/wall/head.ts'
import type { Publisher } from '../../spaces/wall/publisher.ts'
import type { Walls } from '../../spaces/wall/walls.ts'
import type { Posts } from './posts.ts'

interface Services {
  identity: Identity
  watches: Watches
  walls: Walls
  publisher: Publisher
  people: People
  invites: Invites
  posts: Posts
  memberships: Memberships
  groups: Groups
}

/** Pulls the walls that make up the feed, all at once. Posts appear as they are opened. */
export class Refresher {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
  }

  /** The whole feed, or one person's wall. */
  async pull(who?: string): Promise<void> {
    const { identity, publisher, people, invites, groups } = this.#services
    await invites.pull()
    const person = who === undefined ? undefined : people.resolve(who)
    if (person === identity.id) await publisher.pullOwn()
    else if (person) await this.pullWalls([person])
    else await Promise.all([this.pullWalls(people.followed()), groups.pullKnown()])
  }

  /** Where a post came from, or the whole feed if it is not here yet. */
  async pullPost(post: string): Promise<void> {
    const { posts, memberships, groups } = this.#services
    const row = unlessRefused(() => posts.find(post))
    if (!row) await Promise.all([this.pull(), groups.pull()])
    else if (!row.group_id) await this.pull(row.author)
    else if (memberships.follows(row.group_id)) await groups.pullOne(row.group_id)
  }

  /** `onShown` is called when every first answer has been opened, before the reads that confirm them. */
  async pullWalls(authors: PersonId[], onShown?: () => void): Promise<void> {
    const { watches, walls, people } = this.#services
    const visits = walls
      .likeliestFirst(authors.filter((author) => !people.contact(author).blocked))
      .map((author) => {
        const watch = watches.enabled && people.follows(author)
        if (watch) watches.add(headAddress(author), () => people.follows(author) && this.pullWalls([author]))
        return walls.visit(author, { watch })
      })
    await Promise.all(visits.map((visit) => visit.show()))
    onShown?.()
    await Promise.all(visits.map((visit) => visit.confirm()))
  }
}
