import { fromHex } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkLength, checkName } from '../../base/text.ts'
import { attachmentId, type Attachment } from '../../spaces/attachment.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import type { Header, Settings } from '../../spaces/group/header.ts'
import type { WholeFile } from '../media/api.ts'
import type { Services } from './module.ts'

/** What an administrator says about a group. None of it touches a key, so any of their devices can, with no helper. */
export class GroupSettings extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, media, groupHeaders, memberships } = services
    groupHeaders.changed.on(({ group, header }) => {
      const picture = header.about?.picture
      const shown = store.value<string>('SELECT id FROM attachments WHERE owner = ?', group)
      if (shown === (picture && attachmentId(picture))) return
      media.release(group, { own: false })
      media.register(group, picture ? [picture] : [])
    })
    memberships.left.on((group) => media.release(group, { own: false }))
  }

  rename(group: GroupId, given: string): Promise<Published> {
    const name = checkName(given, "A group's name")
    return this.#set(group, () => ({ name }))
  }

  /** Changes only what is given. A `picture` of `null` takes it away. */
  describe(
    group: GroupId,
    { description, picture }: { description?: string | undefined; picture?: WholeFile | null | undefined },
  ): Promise<Published> {
    const text =
      description === undefined
        ? undefined
        : checkLength(description.trim(), LIMITS.groupDescription, 'The description')
    const save = ([made]: Attachment[]): Promise<Published> =>
      this.#set(group, ({ about }) => ({
        about: { text: text ?? about?.text ?? '', picture: picture === undefined ? about?.picture : made },
      }))
    return picture ? this.services.media.attach([picture], save, { avatar: true }) : save([])
  }

  /** `find` gives the item's whole id, once the newest header is here. The last to be pinned is shown first. */
  pin(group: GroupId, find: (header: Header) => string, isPinned: boolean): Promise<Published> {
    const { items } = this.services
    return this.#set(group, (header) => {
      const id = find(header)
      const others = (header.pinned ?? []).filter((each) => each !== id && !items.isDeleted(group, each))
      if (isPinned && others.length >= LIMITS.groupPins)
        throw new KithError('too-large', `The limit is ${LIMITS.groupPins} pinned posts. Unpin one first.`)
      return { pinned: isPinned ? [id, ...others] : others }
    })
  }

  /** Tells every member, under an administrator's signature, which node plays each role for the group. */
  setHelpers(group: GroupId, helpers: Header['helpers']): Promise<Published> {
    return this.#set(group, () => ({ helpers }))
  }

  /** Has every member delete an item. `find` is as for `pin`. */
  strike(group: GroupId, find: (header: Header) => string): Promise<Published> {
    const { blobs, groupTree, groupAdmin, headerEditor } = this.services
    return groupAdmin.change(group, async (header) => {
      const ids = [...(await groupTree.ids(header.struck)), find(header)]
      headerEditor.note(group, () => ({ struck: blobs.put(fromHex([...new Set(ids)].join(''))) }))
    })
  }

  #set(group: GroupId, fields: (header: Header) => Partial<Settings>): Promise<Published> {
    const { groupAdmin, headerEditor } = this.services
    return groupAdmin.change(group, (header) => headerEditor.note(group, () => fields(header)))
  }
}
