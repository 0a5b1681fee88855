import { unlessRefused } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import type { Services } from './module.ts'

/** Pulls the walls that make up the feed, all at once. Posts appear as they are opened. */
export class Refresher extends Part<Services> {
  /** The whole feed, or one person's wall. */
  async pull(who?: string): Promise<void> {
    const { identity, publisher, people, invites, groups, walls } = this.services
    await invites.pull()
    const person = who === undefined ? undefined : people.resolve(who)
    if (person === identity.id) await publisher.pullOwn()
    else if (person) await walls.pull([person])
    else await Promise.all([walls.pull(people.followed()), groups.pullKnown()])
  }

  /** Where a post came from, or the whole feed if it is not here yet. */
  async pullPost(post: string): Promise<void> {
    const { posts, spaces, invites, groups } = this.services
    const row = unlessRefused(() => posts.find(post))
    if (!row) await Promise.all([this.pull(), groups.pull().then(() => this.services.chats.pullKnown())])
    else await invites.pull().then(() => spaces.of(row).pull())
  }
}
