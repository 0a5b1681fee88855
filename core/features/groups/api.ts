import { z } from 'zod'
import { pull, route, who, type Published } from '../../base/route.ts'
import { alertLevel } from '../../people/alerts.ts'
import type { InviteView, OpenInviteView, PersonView, RequestView } from '../../people/views.ts'
import type { GroupId } from '../../spaces/group/card.ts'
import { wholeFile } from '../media/api.ts'
import type { Services } from './module.ts'
import type { AskedView, GroupView, LinkView } from './views.ts'

export type Changed = GroupView & Published

/** A group's id, a start of it, or its name. */
const group = z.string()
const people = z.array(who).min(1)

export async function readGroup(s: Services, input: { group: string; pull: boolean }): Promise<GroupId> {
  if (!input.pull) return s.groups.resolve(input.group)
  const id = await s.groups.find(input.group)
  await s.groups.pullOne(id)
  return id
}

export async function changeGroup(
  s: Services,
  given: string,
  work: (id: GroupId) => Promise<Published>,
): Promise<Changed> {
  const id = await s.groups.find(given)
  const { replicas } = await work(id)
  return { ...(await s.groups.checkedView(id)), replicas }
}

export const groupsApi = {
  'groups.list': route({ pull }, async (s: Services, i): Promise<GroupView[]> => {
    if (i.pull) await s.groups.pull()
    return s.groups.checkedList()
  }),
  'groups.get': route({ group, pull }, async (s: Services, i): Promise<GroupView> =>
    s.groups.checkedView(await readGroup(s, i)),
  ),
  /** Fetches the whole list, which nothing else needs. */
  'groups.members': route({ group, pull }, async (s: Services, i): Promise<PersonView[]> =>
    s.groups.memberViews(await readGroup(s, i)),
  ),
  'groups.leave': route({ group }, async (s: Services, i): Promise<Published> =>
    s.groups.leave(await s.groups.find(i.group)),
  ),
  /** Checks a link and says which group it is to, without asking to join. */
  'groups.previewLink': route({ link: z.string() }, (s: Services, i): LinkView =>
    s.groupJoining.preview(i.link),
  ),
  /** Asks the administrator who made the link. */
  'groups.join': route({ link: z.string() }, (s: Services, i): Promise<LinkView & Published> =>
    s.groupJoining.ask(i.link),
  ),
  'groups.asked': route({}, (s: Services): AskedView[] => s.groupJoining.asked()),
  'groups.declined': route({}, (s: Services): AskedView[] => s.groupJoining.declined()),
  /** Stops listing a request of ours, given by its id or the group's name. It does not take the request back. */
  'groups.dismiss': route({ request: z.string() }, (s: Services, i): Promise<Published> =>
    s.groupJoining.dismiss(i.request),
  ),

  /** With `member: false`, the creator administers a group that they cannot read. */
  'groups.create': route(
    {
      name: z.string(),
      sharesHistory: z.boolean().default(true),
      member: z.boolean().default(true),
      partitionSize: z.number().optional(),
    },
    async (s: Services, i): Promise<Changed> => {
      const { id, replicas } = await s.groupAdmin.create(i)
      return { ...(await s.groups.checkedView(id)), replicas }
    },
  ),
  'groups.add': route({ group, who: people }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, async (id) => {
      // Adding someone answers their request, if it has been fetched.
      await s.groupJoining.pull()
      return s.groupAdmin.add(id, i.who)
    }),
  ),
  'groups.remove': route({ group, who: people }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.groupAdmin.remove(id, i.who)),
  ),
  'groups.rename': route({ group, name: z.string() }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.groupSettings.rename(id, i.name)),
  ),
  /** Changes only what is given. A `picture` of `null` takes it away. */
  'groups.describe': route(
    { group, description: z.string().optional(), picture: wholeFile.nullable().optional() },
    (s: Services, i): Promise<Changed> => changeGroup(s, i.group, (id) => s.groupSettings.describe(id, i)),
  ),
  /** Fails with `outdated` if a member's Kith is too old to follow a second administrator, unless `anyway` is set. */
  'groups.addAdmin': route(
    { group, who, anyway: z.boolean().default(false) },
    (s: Services, i): Promise<Changed> =>
      changeGroup(s, i.group, (id) => s.groupAdmins.appoint(id, i.who, i)),
  ),
  /** With `me`, it hands the group over to the other administrators. */
  'groups.removeAdmin': route({ group, who }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.groupAdmins.depose(id, i.who)),
  ),
  /** For everyone, with all of its posts. */
  'groups.delete': route({ group }, async (s: Services, i): Promise<Published> => {
    const id = await s.groups.find(i.group)
    const published = await s.groupAdmin.delete(id)
    await s.groups.pullOne(id)
    return published
  }),
  /** Any member's own setting. */
  'groups.setAlerts': route({ group, level: alertLevel }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.publisher.change(() => s.alerts.set(id, i.level))),
  ),
  /** Newcomers never see what was posted before the setting last changed. */
  'groups.shareHistory': route({ group, shares: z.boolean() }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.groupAdmin.shareHistory(id, i.shares)),
  ),
  /** For lost or damaged sealed state, another device, or a new enclave. Members and posts stay. */
  'groups.recreateKeys': route({ group }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.groupAdmin.recreateKeys(id)),
  ),
  /** Publishes a new quote for the current keys, which also happens by itself. Fails with `no-quote` without SGX. */
  'groups.attest': route({ group }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.groupRenewal.renew(id)),
  ),
  'groups.link': route({ group }, async (s: Services, i): Promise<InviteView> =>
    s.groupJoining.link(await s.groups.find(i.group)),
  ),
  /** The links that can still be used, the newest first. */
  'groups.invites': route({ group, pull }, async (s: Services, i): Promise<OpenInviteView[]> =>
    s.groupJoining.open(await readGroup(s, i)),
  ),
  /** `link` is its id, a start of that, or its whole text. */
  'groups.cancelLink': route({ group, link: z.string() }, async (s: Services, i): Promise<Published> =>
    s.groupJoining.cancel(await s.groups.find(i.group), i.link),
  ),
  'groups.requests': route({ group, pull }, async (s: Services, i): Promise<RequestView[]> => {
    if (i.pull) await s.groupJoining.pull()
    const id = await readGroup(s, i)
    s.groupAdmin.require(id)
    return s.groupJoining.requests(id)
  }),
  'groups.answer': route({ group, who, approve: z.boolean() }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, async (id) => {
      await s.groupJoining.pull()
      return s.groupJoining.answer(id, i.who, i.approve)
    }),
  ),
}
