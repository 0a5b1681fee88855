import { concat, fromHex } from '../../base/bytes.ts'
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkName, quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { findPerson, identify } from '../../people/who.ts'
import { groupId, headerWriter, type GroupId } from '../../spaces/group/card.ts'
import type { Founding } from '../../spaces/group/header-editor.ts'
import type { Header } from '../../spaces/group/header.ts'
import { WELCOME_KIND } from '../../spaces/group/memberships.ts'
import type { Newcomer, Seat } from '../../spaces/group/roll.ts'
import type { Services } from './module.ts'

/** What only a group's administrator can do. */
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
      founding.member ? [this.#newcomer(identity.id)] : [],
    )
    return { id: groupId(card), ...(await this.#publish(groupId(card))) }
  }

  /** Friends, or the administrator. They hear of it in the channel that carries their messages. */
  add(group: GroupId, who: string[]): Promise<Published> {
    const { identity, people, conversations } = this.services
    const ids = who.map((each) =>
      people.resolve(each) === identity.id ? identity.id : people.resolveFriend(each),
    )
    const newcomers = [...new Set(ids)].map((id) => this.#newcomer(id))
    return this.admit(group, newcomers, (id, welcome) => conversations.enclose(id, WELCOME_KIND, welcome))
  }

  /** `tell` runs in the transaction, for each newcomer but ourselves. */
  admit(
    group: GroupId,
    add: Newcomer[],
    tell?: (id: PersonId, welcome: Uint8Array) => void,
  ): Promise<Published> {
    const { identity, memberships, groupRoll, adminNotes, headerEditor } = this.services
    const also = ({ sequence }: Header): void => {
      const welcome = memberships.welcomeTo(group, sequence)
      for (const { id } of add.filter((each) => each.id !== identity.id)) {
        tell?.(id, welcome)
        this.admitted.emit({ group, person: id, welcome })
      }
    }
    return this.#change(group, async () => {
      // Someone who has asked to leave must be removed first, or they could not be added again.
      await adminNotes.pull(group)
      await this.#releaseLeavers(group)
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
    return this.#change(group, async (header) => {
      const seats = await Promise.all(who.map((each) => this.#seatOf(group, header, each)))
      const remove = [...new Map(seats.map((seat) => [seat.id, seat])).values()]
      await this.services.headerEditor.amend(group, { remove })
    })
  }

  shareHistory(group: GroupId, sharesHistory: boolean): Promise<Published> {
    return this.#change(group, async (header) => {
      if (header.sharesHistory !== sharesHistory)
        await this.services.headerEditor.amend(group, { sharesHistory })
    })
  }

  recreateKeys(group: GroupId): Promise<Published> {
    const { groupHeaders, headerEditor } = this.services
    return this.#change(group, async () => {
      // Keys made from an old header would fork the group, and bring back whoever has been removed since.
      const isNewest = await groupHeaders.pull(group)
      if (!isNewest && !groupHeaders.problem(group))
        throw new KithError(
          'unreachable',
          'No peer answered, so this device may not know the newest members. Connect and try again.',
        )
      await headerEditor.recreate(group)
    })
  }

  rename(group: GroupId, given: string): Promise<Published> {
    const name = checkName(given, "A group's name")
    return this.#change(group, () => this.services.headerEditor.note(group, () => ({ name })))
  }

  /** Tells every member, under the administrator's signature, which node plays each role for the group. */
  setHelpers(group: GroupId, helpers: Header['helpers']): Promise<Published> {
    return this.#change(group, () => this.services.headerEditor.note(group, () => ({ helpers })))
  }

  /** Has every member delete an item. `find` gives its whole id, once the newest header is here. */
  strike(group: GroupId, find: (header: Header) => string): Promise<Published> {
    const { blobs, groupTree, headerEditor } = this.services
    return this.#change(group, async (header) => {
      const id = fromHex(find(header))
      const before = header.struck
        ? await groupTree.fetch(header.struck, LIMITS.groupListBytes)
        : new Uint8Array()
      headerEditor.note(group, () => ({ struck: blobs.put(concat(before, id)) }))
    })
  }

  /** Takes out the members who have said that they are leaving. */
  async attend(group: GroupId): Promise<void> {
    const { memberships, groupHeaders, adminNotes, groupEnclave } = this.services
    await adminNotes.pull(group, () => this.attend(group))
    const header = groupHeaders.find(group)?.header
    if (!header || !memberships.administers(group) || !groupEnclave.has(group, header)) return
    if ((await adminNotes.leavers(group, header)).length > 0)
      await this.#change(group, () => this.#releaseLeavers(group))
  }

  require(group: GroupId): void {
    const { people, memberships } = this.services
    if (memberships.administers(group)) return
    const admin = quoted(people.view(memberships.card(group).admin).name)
    throw new KithError('not-yours', `Only the group's administrator can do that. Ask ${admin}.`)
  }

  async #change(group: GroupId, work: (header: Header) => Promise<void> | void): Promise<Published> {
    const { memberships, groupHeaders, groupEpochs } = this.services
    this.require(group)
    await memberships.inTurn(group, async () => {
      await groupHeaders.pull(group)
      await groupEpochs.learn(group)
      await work(this.#header(group))
    })
    return this.#publish(group)
  }

  async #publish(group: GroupId): Promise<Published> {
    const published = await this.services.publisher.publish()
    await this.services.groupEntries.pull(group)
    return published
  }

  async #releaseLeavers(group: GroupId): Promise<void> {
    const { adminNotes, headerEditor } = this.services
    const header = this.#header(group)
    const leavers = await adminNotes.leavers(group, header)
    const remove = await Promise.all(leavers.map((id) => this.#seatOf(group, header, id)))
    if (remove.length > 0) await headerEditor.amend(group, { remove })
  }

  /** By id, by a friend's name, or by the name of one member. */
  async #seatOf(group: GroupId, header: Header, who: string): Promise<Seat> {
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

  #newcomer(id: PersonId): Newcomer {
    const { identity, self, friendships, people } = this.services
    const agreement = friendships.table.get(id)?.agreement ?? identity.agreer.publicKey
    return { id, agreement, name: id === identity.id ? self.name : people.ownName(id) }
  }
}
