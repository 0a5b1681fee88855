import { KithError } from '../../base/errors.ts'
import { lookUp, type Kind } from '../../base/lookup.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import type { PersonView } from '../../people/views.ts'
import { attachmentId } from '../../spaces/attachment.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import type { Header } from '../../spaces/group/header.ts'
import type { Newcomer } from '../../spaces/group/roll.ts'
import type { Services } from './module.ts'
import type { GroupView } from './views.ts'

const GROUPS: Kind = { plural: 'groups', ambiguous: 'ambiguous-group', shortestId: 8 }

/** Groups as people and other features see them. */
export class Groups extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { watches, memberships, groupEntries, groupHeaders, tasks } = services
    groupEntries.followed.on((group) => {
      const needsUs = groupHeaders.branches(group).length > 0 && memberships.administers(group)
      if (needsUs || groupHeaders.find(group)?.header.deleted)
        tasks.run('following a group', () => this.pullOne(group))
    })
    memberships.gained.on(
      (group) => watches.enabled && tasks.run('joining a group', () => this.pullOne(group)),
    )
  }

  /** By its id, a start of that, or a name that only one group has. */
  resolve(given: string): GroupId {
    const all = this.#known().map((id) => {
      const names = [this.header(id).name]
      return { id, names, ownNames: this.services.memberships.administers(id) ? names : [] }
    })
    const found = lookUp(given, all, GROUPS, ({ id }) => id.slice(0, 12))
    if (found) return found.id
    throw new KithError('not-found', `You are in no group ${quoted(given)}. Check the list of groups.`)
  }

  /** As `resolve`, but looks for a new welcome before it gives up. */
  async find(given: string): Promise<GroupId> {
    try {
      return this.resolve(given)
    } catch {
      await this.pull()
      return this.resolve(given)
    }
  }

  header(group: GroupId): Header {
    return this.services.groupHeaders.get(group).header
  }

  founder(group: GroupId): { id: PersonId; agreement: Uint8Array } {
    const { admin, agreement } = this.services.memberships.card(group)
    return { id: admin, agreement }
  }

  /** Everyone that the newest header here lists. It fetches the whole list. */
  async members(group: GroupId): Promise<Newcomer[]> {
    const seats = await this.services.groupRoll.seats(this.header(group))
    return seats.map(({ id, agreement, name }) => ({ id, agreement, name }))
  }

  async memberViews(group: GroupId): Promise<PersonView[]> {
    const views = (await this.members(group)).map(({ id, name }) => this.services.people.view(id, name))
    return views.sort((a, b) => a.name.localeCompare(b.name))
  }

  list(): GroupView[] {
    return this.#known()
      .map((group) => this.view(group))
      .sort((a, b) => a.name.localeCompare(b.name))
  }

  /** As `list`, once the groups' quotes have been checked. */
  async checkedList(): Promise<GroupView[]> {
    await Promise.all(this.#known().map((group) => this.services.groupAttestations.check(group)))
    return this.list()
  }

  /** As `view`, once the group's quote has been checked. */
  async checkedView(id: GroupId): Promise<GroupView> {
    await this.services.groupAttestations.check(id)
    return this.view(id)
  }

  view(id: GroupId): GroupView {
    const {
      people,
      alerts,
      items,
      memberships,
      groupBoard,
      groupHeaders,
      groupEpochs,
      groupEnclave,
      groupJoining,
    } = this.services
    const header = this.header(id)
    const { name, members, epoch, protection, sharesHistory, about, pinned = [] } = header
    const view = (person: PersonId): PersonView => people.view(person, groupBoard.nameOf(id, person))
    const [admins, founder] = [groupBoard.of(id), memberships.card(id).admin]
    return {
      ...{ id, name, members, epoch, protection, sharesHistory },
      attestation: this.services.groupAttestations.view(id),
      admin: view(admins[0].id),
      admins: admins.map((each) => view(each.id)),
      founder: view(founder),
      adminIsMember: header.adminIsMember || !groupBoard.has(id, founder),
      description: about?.text ?? '',
      picture: about?.picture ? attachmentId(about.picture) : null,
      pinned: pinned.filter((post) => items.find(id, post)),
      unread: this.unreadCount([id]),
      alerts: alerts.of(id),
      member: groupEpochs.joined(id) !== undefined,
      own: memberships.administers(id)
        ? { hasKeys: groupEnclave.has(id, header), requests: groupJoining.requests(id).length }
        : null,
      problem: groupHeaders.problem(id),
    }
  }

  /** By default, in the groups that are set to tell of every post. */
  unreadCount(
    groups = this.services.memberships.ids().filter((id) => this.services.alerts.of(id) === 'all'),
  ): number {
    const { store, people } = this.services
    const sql = `SELECT count(*) FROM posts WHERE unread
                 AND +space IN (SELECT value FROM json_each(?)) AND +author NOT IN (SELECT value FROM json_each(?))`
    return store.number(sql, JSON.stringify(groups), JSON.stringify(people.silenced()))
  }

  /** Looks for welcomes, and then pulls every group. */
  async pull(): Promise<void> {
    await this.services.messages.pull()
    await this.pullKnown()
    if (this.services.publisher.hasWork) await this.services.publisher.publish()
  }

  async pullKnown(): Promise<void> {
    await Promise.all([this.services.groupJoining.pull(), this.#returnIfLast()])
    await Promise.all(this.services.memberships.ids().map((group) => this.pullOne(group)))
  }

  /** Sends a header that was written offline, merged with whatever has been written meanwhile. */
  async sendHeader(group: GroupId): Promise<void> {
    const { groupEntries, groupAdmin, groupSlots } = this.services
    await groupEntries.pull(group)
    await groupAdmin.attend(group)
    if (groupSlots.unsent().includes(group))
      throw new KithError('unreachable', "No device in reach has the group's newest members and keys.")
  }

  /** One group's trouble, such as a helper that cannot be built, must not fail the pull of everything else. */
  async pullOne(group: GroupId): Promise<void> {
    const { memberships, groupEntries, groupAdmin, tasks } = this.services
    try {
      await groupEntries.pull(group)
      if (memberships.follows(group) && memberships.administers(group)) await groupAdmin.attend(group)
      await this.#obeyDeletion(group)
      await this.services.groupAttestations.check(group)
    } catch (error) {
      if (!(error instanceof KithError)) throw error
      if (!tasks.stopped) tasks.log(`pulling a group: ${error.message}`)
    }
  }

  /**
   * We are taken out when an administrator next runs. An administrator steps down first. A founder who is the only one
   * goes on administering from outside.
   */
  async leave(group: GroupId): Promise<Published> {
    const { identity, publisher, memberships, groupBoard, adminNotes, groupAdmin, groupAdmins } =
      this.services
    await this.pullOne(group)
    const stepsDown = memberships.administers(group)
    if (stepsDown) {
      const isAlone = groupBoard.of(group).length === 1 && memberships.card(group).admin === identity.id
      if (isAlone) return groupAdmin.remove(group, ['me'])
      await groupAdmins.depose(group, 'me')
    }
    return memberships.inTurn(group, () =>
      publisher.change(() => {
        const number = Math.max(this.header(group).sequence, memberships.added(group))
        adminNotes.send(group, { type: 'leave', number })
        // The header with which we stepped down added nobody, and is the one that we would return with.
        memberships.leave(group, number - Number(stepsDown))
      }),
    )
  }

  /** When the last administrators all leave while apart, the longest serving stays one, and must come back to merge. */
  async #returnIfLast(): Promise<void> {
    const { identity, store, notices, memberships, groupBoard, groupSlots } = this.services
    for (const { group, left } of memberships.former()) {
      if (!groupBoard.hasJustResigned(group)) continue
      const offers = await groupSlots.read(group, { isNew: false })
      if (!groupBoard.has(group) || offers.values().some(({ versions }) => versions[0]?.header.deleted))
        continue
      const excerpt = offers.get(identity.id)?.versions[0]?.header.name ?? ''
      store.durably(() => {
        memberships.add(memberships.card(group), left + 1)
        notices.add({
          id: `${group}/back/${left}`,
          kind: 'last-admin',
          person: identity.id,
          excerpt,
          space: group,
        })
      })
    }
  }

  async #obeyDeletion(group: GroupId): Promise<void> {
    const { store, items, notices, publisher, memberships, groupHeaders } = this.services
    const signed = groupHeaders.find(group)
    if (!signed?.header.deleted) return
    const { id, signer, header } = signed
    await publisher.change(() => {
      for (const item of store.column<string>('SELECT id FROM items WHERE space = ?', group))
        items.delete(group, item)
      notices.add({ id, kind: 'group-deleted', person: signer, name: header.adminName, excerpt: header.name })
      memberships.leave(group, header.sequence)
    })
  }

  #known(): GroupId[] {
    const { memberships, groupHeaders } = this.services
    return memberships.ids().filter((group) => groupHeaders.find(group) && !this.header(group).deleted)
  }
}
