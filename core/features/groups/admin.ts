import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { DAY } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkName, quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { findPerson, identify } from '../../people/who.ts'
import { groupId, headerWriter, type GroupId } from '../../spaces/group/card.ts'
import type { Founding } from '../../spaces/group/header-editor.ts'
import type { Header, Settings } from '../../spaces/group/header.ts'
import { WELCOME_KIND } from '../../spaces/group/memberships.ts'
import type { Newcomer, Seat } from '../../spaces/group/roll.ts'
import { unlessUnreachable } from '../../spaces/group/tree.ts'
import type { Services } from './module.ts'

const LIST_KEPT_READY = 1000
/** Whoever has the keys gets this long to take a leaver out, so that every administrator does not do so at once. */
const KEY_HOLDER_FIRST_MS = DAY

/** What only a group's administrators can do to its members and keys. */
export class Admin extends Part<Services> {
  /** Someone has been added to a group. Emitted inside that transaction. */
  readonly admitted = new Emitter<{ group: GroupId; person: PersonId; welcome: Uint8Array }>()

  async create(founding: Founding & { member: boolean }): Promise<{ id: GroupId } & Published> {
    const { identity, headerEditor } = this.services
    const name = checkName(founding.name, "A group's name")
    const secret = randomBytes(KEY_BYTES)
    const writer = headerWriter(identity, secret).publicKey
    const card = { admin: identity.id, agreement: identity.agreer.publicKey, writer, secret }
    await headerEditor.found(
      card,
      { ...founding, name },
      founding.member ? [this.services.friends.asMember(identity.id)] : [],
    )
    return { id: groupId(card), ...(await this.#publish(groupId(card))) }
  }

  /** Friends, or the administrator. They hear of it in the channel that carries their messages. */
  add(group: GroupId, who: string[]): Promise<Published> {
    const { identity, people, conversations } = this.services
    const ids = who.map((each) =>
      people.resolve(each) === identity.id ? identity.id : people.resolveFriend(each),
    )
    const newcomers = [...new Set(ids)].map((id) => this.services.friends.asMember(id))
    return this.admit(group, newcomers, (id, welcome) => conversations.enclose(id, WELCOME_KIND, welcome))
  }

  /** `tell` runs in the transaction, for each newcomer but ourselves. */
  admit(
    group: GroupId,
    add: Newcomer[],
    tell?: (id: PersonId, welcome: Uint8Array) => void,
  ): Promise<Published> {
    const { identity, memberships, groupRoll, headerEditor } = this.services
    const also = ({ sequence }: Header): void => {
      const welcome = memberships.welcomeTo(group, sequence)
      for (const { id } of add.filter((each) => each.id !== identity.id)) {
        tell?.(id, welcome)
        this.admitted.emit({ group, person: id, welcome })
      }
    }
    return this.change(group, async () => {
      // Someone who has asked to leave must be removed first, or they could not be added again.
      await this.releaseLeavers(group)
      const header = this.#header(group)
      for (const { id, name } of add) {
        if (!(await groupRoll.seat(group, header, id))) continue
        const message = `${quoted(name)} is already in ${quoted(header.name)}. Nothing was changed.`
        throw new KithError('already-member', message)
      }
      await headerEditor.amend(group, { add, also })
    })
  }

  remove(group: GroupId, who: string[]): Promise<Published> {
    return this.change(group, async (header) => {
      const seats = await Promise.all(who.map((each) => this.seatOf(group, header, each)))
      const remove = [...new Map(seats.map((seat) => [seat.id, seat])).values()]
      const { identity, memberships, groupBoard, headerEditor } = this.services
      const isFounder = memberships.card(group).admin === identity.id
      if (!isFounder && remove.some(({ id }) => id === identity.id))
        throw new KithError('usage', 'You cannot remove yourself. Leave the group instead.')
      const deposed = remove.flatMap(({ id }) => (id !== identity.id && groupBoard.has(group, id) ? id : []))
      await headerEditor.amend(group, {
        remove,
        settings: () => this.services.groupAdmins.takeOff(group, deposed),
      })
    })
  }

  shareHistory(group: GroupId, sharesHistory: boolean): Promise<Published> {
    return this.change(group, async (header) => {
      if (header.sharesHistory !== sharesHistory)
        await this.services.headerEditor.amend(group, { sharesHistory })
    })
  }

  recreateKeys(group: GroupId): Promise<Published> {
    const { groupHeaders, headerEditor } = this.services
    return this.change(group, async () => {
      // Keys made from an old header would fork the group, and nothing is gained by making them offline.
      const isNewest = await groupHeaders.pull(group)
      if (!isNewest && !groupHeaders.problem(group))
        throw new KithError(
          'unreachable',
          'No peer answered, so this device may not know the newest members. Connect and try again.',
        )
      await headerEditor.recreate(group)
    })
  }

  /** Every member's Kith then deletes the group and its posts. 0.1.0 sees that it has been removed. */
  delete(group: GroupId): Promise<Published> {
    const { groupRoll, headerEditor } = this.services
    return this.change(group, async (header) => {
      const settings = (): Partial<Settings> => ({ deleted: true, about: undefined, pinned: undefined })
      await headerEditor.recreate(group, { remove: await groupRoll.seats(header), settings })
    })
  }

  /** Merges what other administrators did while apart, and takes out the members who have said that they are leaving. */
  async attend(group: GroupId): Promise<void> {
    const { memberships, groupBoard, groupHeaders, groupRoll, adminNotes, groupEnclave, clock } =
      this.services
    await adminNotes.pull(group, () => this.attend(group))
    const header = groupHeaders.find(group)?.header
    if (!header || header.deleted || !memberships.administers(group)) return
    const hasKeys = groupEnclave.has(group, header)
    // Making new keys takes the whole list, which should be here for a change that is made offline.
    if (!hasKeys && header.members <= LIST_KEPT_READY) await groupRoll.seats(header).catch(unlessUnreachable)
    const isOurTurn = ({ id, seen }: { id: PersonId; seen: number }): boolean =>
      !groupBoard.has(group, id) &&
      (hasKeys || groupBoard.wasOnIt(group, id) || clock.now() - seen > KEY_HOLDER_FIRST_MS)
    const isDue = (await adminNotes.leavers(group, header)).some(isOurTurn)
    if (isDue || groupHeaders.branches(group).length > 0)
      await this.change(group, () => (isDue ? this.releaseLeavers(group) : undefined))
  }

  require(group: GroupId): void {
    const { people, groupBoard } = this.services
    if (groupBoard.has(group)) return
    const [{ id }, other] = groupBoard.of(group)
    const admin = quoted(people.view(id, groupBoard.nameOf(group, id)).name)
    throw new KithError(
      'not-yours',
      `Only the group's administrator${other ? 's' : ''} can do that. Ask ${admin}.`,
    )
  }

  /** Runs `work` on the newest header, with every branch merged. */
  async change(group: GroupId, work: (header: Header) => Promise<void> | void): Promise<Published> {
    const { memberships, groupHeaders, groupEpochs, headerEditor, adminNotes } = this.services
    await memberships.inTurn(group, async () => {
      if (memberships.administers(group)) await adminNotes.pull(group, () => this.attend(group))
      // What is out of reach must not hold up a removal. It is merged when it comes.
      await groupHeaders.pull(group).catch(unlessUnreachable)
      do await groupEpochs.learn(group).catch(unlessUnreachable)
      while (memberships.administers(group) && (await headerEditor.merge(group).catch(unlessUnreachable)))
      this.require(group)
      if (this.#header(group).deleted) throw new KithError('not-found', 'That group has been deleted.')
      await work(this.#header(group))
    })
    return this.#publish(group)
  }

  async #publish(group: GroupId): Promise<Published> {
    const published = await this.services.publisher.publish()
    await this.services.groupEntries.pull(group)
    return published
  }

  /** Call it inside `change`. */
  async releaseLeavers(group: GroupId): Promise<void> {
    const { adminNotes, headerEditor } = this.services
    const header = this.#header(group)
    // An administrator who has had to come back is not leaving after all.
    const leavers = (await adminNotes.leavers(group, header)).filter(
      ({ id }) => !this.services.groupBoard.has(group, id),
    )
    const remove = await Promise.all(leavers.map(({ id }) => this.seatOf(group, header, id)))
    if (remove.length > 0) await headerEditor.amend(group, { remove })
  }

  /** By id, by a friend's name, or by the name of one member. */
  async seatOf(group: GroupId, header: Header, who: string): Promise<Seat> {
    const { identity, people, groupRoll } = this.services
    // Only a name needs the whole list.
    const seats = identify(who, identity.id) ? [] : await groupRoll.seats(header)
    const person = findPerson(who, identity.id, () => seats.map(({ id, name }) => people.candidate(id, name)))
    const seat = person && (await groupRoll.seat(group, header, person))
    if (seat) return seat
    throw new KithError('not-member', `${quoted(who)} is not in ${quoted(header.name)}. Nothing was changed.`)
  }

  #header(group: GroupId): Header {
    return this.services.groupHeaders.get(group).header
  }
}
