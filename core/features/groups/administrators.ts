import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { findPerson } from '../../people/who.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import { digestOf, type Settings } from '../../spaces/group/header.ts'
import type { Services } from './module.ts'

/** Appointing and removing a group's administrators. Any of them may do either. */
export class Administrators extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { identity, groupHeaders, groupBoard, notices } = services
    groupHeaders.changed.on(({ group, header }) => {
      const change = groupBoard.appointmentOf(group, identity.id)
      if (!change) return
      const by = {
        person: change.author,
        name: groupBoard.nameOf(group, change.author),
        time: change.body.turn,
      }
      notices.add({ id: change.id, kind: 'admin', ...by, excerpt: header.name, space: group })
    })
  }

  /** `who` must be a member. With `anyway`, it does not matter that some members' Kith is too old to follow them. */
  appoint(group: GroupId, who: string, { anyway }: { anyway: boolean }): Promise<Published> {
    const { groupBoard, headerEditor, spaces } = this.services
    const { groupAdmin, groupHeaders } = this.services
    return groupAdmin.change(group, async () => {
      await groupAdmin.releaseLeavers(group)
      const { id, agreement, name } = await groupAdmin.seatOf(group, groupHeaders.get(group).header, who)
      if (groupBoard.has(group, id))
        throw new KithError(
          'already-member',
          `${quoted(name)} is already an administrator. Nothing was changed.`,
        )
      if (groupBoard.of(group).length >= LIMITS.groupAdmins)
        throw new KithError(
          'too-large',
          `The limit is ${LIMITS.groupAdmins} administrators. Remove one first.`,
        )
      const old = anyway ? [] : await spaces.of({ space: group }).outdated()
      if (old.length > 0) {
        const names = old
          .slice(0, 5)
          .map((each) => quoted(each.name))
          .join(', ')
        const message = `The Kith of ${names} is too old for a second administrator, and would get no more posts once that one changes the group. Ask them to update first.`
        throw new KithError('outdated', message)
      }
      headerEditor.note(group, () => (groupBoard.change(group, { add: [{ id, agreement, name }] }), {}))
    })
  }

  /** They stay a member. Removing ourselves hands the group over to the others. */
  depose(group: GroupId, who: string): Promise<Published> {
    const { identity, people, groupBoard, groupEnclave, headerEditor } = this.services
    return this.services.groupAdmin.change(group, async (header) => {
      const admins = groupBoard.of(group).map(({ id }) => people.candidate(id, groupBoard.nameOf(group, id)))
      const person = findPerson(who, identity.id, () => admins)
      if (!person || !groupBoard.has(group, person))
        throw new KithError('not-member', `${quoted(who)} is not an administrator. Nothing was changed.`)
      if (admins.length === 1)
        throw new KithError(
          'usage',
          'A group needs an administrator. Appoint another first, or delete the group.',
        )
      if (person === identity.id) return this.#stepDown(group)
      const settings = (): Partial<Settings> => this.takeOff(group, [person])
      // Unless the master secret is here, it may be with the one who is going.
      if (groupEnclave.has(group, header)) headerEditor.note(group, settings)
      else await headerEditor.recreate(group, { settings })
    })
  }

  /** The others never saw the notes of those who asked us to take them out, so that is done first. */
  async #stepDown(group: GroupId): Promise<void> {
    const { identity, groupAdmin, groupBoard, groupHeaders, headerEditor } = this.services
    await groupAdmin.releaseLeavers(group)
    const { header } = groupHeaders.get(group)
    const last = digestOf({ ...header, sequence: header.sequence + 1 })
    headerEditor.note(group, () => (groupBoard.change(group, { remove: [identity.id], header: last }), {}))
  }

  /** For the `settings` of an amendment. */
  takeOff(group: GroupId, remove: PersonId[]): Partial<Settings> {
    if (remove.length > 0) this.services.groupBoard.change(group, { remove })
    return {}
  }
}
