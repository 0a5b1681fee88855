import { KithError } from '../../base/errors.ts'
import type { Events } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import { lookUp, matching, type Candidate, type Kind } from '../../base/lookup.ts'
import { quoted } from '../../base/text.ts'
import type { Refresher } from '../posts/refresher.ts'
import type { People } from '../../people/people.ts'
import type { Entries } from '../../spaces/group/entries.ts'
import type { Groups } from '../groups/groups.ts'
import type { Memberships } from '../../spaces/group/memberships.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { parseAddress } from '../../network/peer.ts'
import type { Store } from '../../store/store.ts'
import type { Opener } from '../../spaces/wall/opener.ts'
import {
  ANNOUNCEMENT,
  ARCHIVE_KIND,
  archiveId,
  type Announcement,
  type Archive,
  type OwnArchives,
} from './record.ts'
import { gateOf } from '../../roles/archive/secrets.ts'

const ARCHIVES: Kind = { plural: 'archives', ambiguous: 'ambiguous-archive', shortestId: 6 }

export type Known = Announcement & { id: string; owner: PersonId; group: string | null }

interface Services {
  identity: Identity
  store: Store
  opener: Opener
  people: People
  refresher: Refresher
  memberships: Memberships
  groups: Groups
  groupEntries: Entries
  ownArchives: OwnArchives
  events: Events
}

interface Row {
  id: string
  owner: PersonId
  group_id: string | null
  content: Uint8Array
}

/** The archives that this account has heard of, and its own. */
export class Catalogue {
  readonly #services: Services

  constructor(services: Services) {
    const { opener, groupEntries, groups, ownArchives, events } = (this.#services = services)
    opener.on(ARCHIVE_KIND, (entry) => {
      // Whoever runs an archive's helpers can read its queries, so a stranger cannot put one on our list.
      if (entry.content && !entry.public) this.#receive(entry.author, null, entry.content)
    })
    groupEntries.on(ARCHIVE_KIND, ({ author, group, content }) => {
      if (author === groups.administrator(group).id) this.#receive(author, group, content)
    })
    ownArchives.table.changed.on(() => events.changed('archives'))
  }

  announcementOf({ salt, name, holds, devices, deleted, at, site }: Archive): Announcement {
    const { seed, ...helpers } = site
    const agreement = this.#services.identity.agreer.publicKey
    return { salt, name, holds, devices, deleted, at, ...helpers, agreement, gate: gateOf(seed) }
  }

  all(): Known[] {
    const { identity, store, people, memberships, ownArchives } = this.#services
    const own = ownArchives.all().map((archive) => ({
      ...this.announcementOf(archive),
      id: archive.id,
      owner: identity.id,
      group: 'group' in archive.audience ? archive.audience.group : null,
    }))
    const heard = store
      .all<Row>('SELECT id, owner, group_id, content FROM archives WHERE content IS NOT NULL')
      .filter(({ owner, group_id }) => (group_id ? memberships.follows(group_id) : people.isFriend(owner)))
      .map(({ id, owner, group_id, content }) => ({
        ...ANNOUNCEMENT.decode(content),
        id,
        owner,
        group: group_id,
      }))
    return [...own, ...heard].sort((a, b) => a.name.localeCompare(b.name))
  }

  async pull(): Promise<void> {
    await Promise.all([this.#services.refresher.pull(), this.#services.groups.pull()])
  }

  /** With `pull`, first looks for news of it: on its owner's wall, or if it is unknown, on every wall. */
  async find(given: string, pull: boolean): Promise<Known> {
    const { identity, refresher, groups } = this.#services
    if (!pull) return this.resolve(given)
    const [known, other] = this.#matching(given)
    if (known && !other && known.owner !== identity.id) {
      await (known.group ? groups.pullOne(known.group) : refresher.pullWalls([known.owner]))
    }
    if (this.#matching(given).length !== 1) await this.pull()
    return this.resolve(given)
  }

  /** By its id, a start of that, or a name that only one archive has. */
  resolve(given: string, among = this.all()): Known {
    const describe = ({ id, owner }: Known): string =>
      `${id} of ${quoted(this.#services.people.view(owner).name)}`
    const found = lookUp(given, this.#named(among), ARCHIVES, describe)
    if (found) return found
    throw new KithError('not-found', `There is no archive ${quoted(given)} here. Check the list of archives.`)
  }

  #matching(given: string): Known[] {
    return matching(given, this.#named(this.all()), ARCHIVES)
  }

  #named(all: Known[]): (Known & Candidate)[] {
    const { id } = this.#services.identity
    return all.map((each) => ({
      ...each,
      names: [each.name],
      ownNames: each.owner === id ? [each.name] : [],
    }))
  }

  #receive(owner: PersonId, group: string | null, content: Uint8Array): void {
    const { identity, store, events } = this.#services
    const { salt, at, devices, deleted, index, router, settings } = ANNOUNCEMENT.decode(content)
    for (const { address } of router ? [index, router] : [index]) parseAddress(address, { withPeer: true })
    const id = archiveId(owner, salt)
    const others = store.number(
      'SELECT count(*) FROM archives WHERE owner = ? AND id != ? AND content NOT NULL',
      owner,
      id,
    )
    if (owner === identity.id || settings.router !== (router !== undefined)) return
    // A move, or a deletion and a new archive, may arrive in any order, so the limit leaves room.
    if (!deleted && others >= 2 * LIMITS.archives) return
    store.run(
      `INSERT INTO archives VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
       SET at = excluded.at, devices = excluded.devices, content = excluded.content
       WHERE content IS NOT NULL AND (excluded.content IS NULL OR (excluded.at, excluded.devices) > (at, devices))`,
      ...[id, owner, group, at, devices.length, deleted ? null : content],
    )
    store.run('DELETE FROM archive_keys WHERE archive = ? AND ?', id, Number(deleted))
    events.changed('archives')
  }
}
