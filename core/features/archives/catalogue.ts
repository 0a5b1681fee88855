import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { lookUp, matching, type Candidate, type Kind } from '../../base/lookup.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { parseAddress } from '../../network/peer.ts'
import { gateOf } from '../../roles/archive/secrets.ts'
import type { Item, SpaceId } from '../../spaces/space.ts'
import { spaceAt } from '../groups/destination.ts'
import type { Services } from './module.ts'
import { ANNOUNCEMENT, archiveId, type Announcement, type Archive } from './record.ts'

const ARCHIVES: Kind = { plural: 'archives', ambiguous: 'ambiguous-archive', shortestId: 6 }

export type Known = Announcement & { id: string; owner: PersonId; space: SpaceId }

interface Row {
  id: string
  owner: PersonId
  space: SpaceId
  content: Uint8Array
}

/** The archives that this account has heard of, and its own. */
export class Catalogue extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { ownArchives, events } = services
    ownArchives.table.changed.on(() => events.changed('archives'))
    services.helperErrands.answered.on(
      ({ topic }) => topic.startsWith('search/') && events.changed('archives'),
    )
  }

  announcementOf({ salt, name, holds, devices, deleted, at, site }: Archive): Announcement {
    const { seed, ...helpers } = site
    const agreement = this.services.identity.agreer.publicKey
    return { salt, name, holds, devices, deleted, at, ...helpers, agreement, gate: gateOf(seed) }
  }

  all(): Known[] {
    const { identity, store, spaces, ownArchives } = this.services
    const own = ownArchives.all().map((archive) => ({
      ...this.announcementOf(archive),
      id: archive.id,
      owner: identity.id,
      space: spaceAt(this.services, archive.audience).id,
    }))
    const heard = store
      .all<Row>('SELECT id, owner, space, content FROM archives WHERE content IS NOT NULL')
      .filter(({ space }) => spaces.of({ space }).isJoined)
      .map(({ content, ...row }) => ({ ...ANNOUNCEMENT.decode(content), ...row }))
    return [...own, ...heard].sort((a, b) => a.name.localeCompare(b.name))
  }

  async pull(): Promise<void> {
    await Promise.all([this.services.refresher.pull(), this.services.groups.pull()])
  }

  /** With `pull`, first looks for news of it: where it was announced, or if it is unknown, everywhere. */
  async find(given: string, pull: boolean): Promise<Known> {
    const { identity, spaces } = this.services
    if (!pull) return this.resolve(given)
    const [known, other] = this.#matching(given)
    if (known && !other && known.owner !== identity.id) await spaces.of({ space: known.space }).pull()
    if (this.#matching(given).length !== 1) await this.pull()
    return this.resolve(given)
  }

  /** By its id, a start of that, or a name that only one archive has. */
  resolve(given: string, among = this.all()): Known {
    const describe = ({ id, owner }: Known): string =>
      `${id} of ${quoted(this.services.people.view(owner).name)}`
    const found = lookUp(given, this.#named(among), ARCHIVES, describe)
    if (found) return found
    throw new KithError('not-found', `There is no archive ${quoted(given)} here. Check the list of archives.`)
  }

  #matching(given: string): Known[] {
    return matching(given, this.#named(this.all()), ARCHIVES)
  }

  #named(all: Known[]): (Known & Candidate)[] {
    const { id } = this.services.identity
    return all.map((each) => ({
      ...each,
      names: [each.name],
      ownNames: each.owner === id ? [each.name] : [],
    }))
  }

  receive({ space, author: owner, content, ...item }: Item): void {
    const { identity, store, spaces, events } = this.services
    // Whoever runs an archive's helpers can read its queries, so a stranger cannot put one on our list.
    if (!content || item.public || owner !== spaces.of({ space }).owner) return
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
      ...[id, owner, space, at, devices.length, deleted ? null : content],
    )
    store.run('DELETE FROM archive_keys WHERE archive = ? AND ?', id, Number(deleted))
    events.changed('archives')
  }
}
