import { z } from 'zod'
import { pull, route, who, type Published } from '../../base/route.ts'
import type {
  AudienceView,
  CircleView,
  ContactView,
  DeclinedView,
  FriendView,
  InviterView,
  InviteView,
  OpenInviteView,
} from '../../people/views.ts'
import { byOwnName } from '../../people/who.ts'
import type { Services } from './module.ts'

/** Left out, it means yes, except for someone who was removed before. */
const history = z.boolean().optional()
/** A circle's name or id. */
const circle = z.string()
/** One of our invites: its id, a start of that, or its whole text. */
const own = z.string()

/** `used` means that someone has already become a friend through it, which the change does not undo. */
type Changed = { used: boolean } & Published

/** Takes in our other devices' changes, and the answers to invites. */
async function catchUp(s: Services): Promise<void> {
  await s.publisher.pullOwn()
  await s.invites.pull()
}

export const friendsApi = {
  'invite.create': route({ history }, (s: Services, i): Promise<InviteView> => s.invites.create(i.history)),
  /** Changes whether an invite that is already out shares earlier posts. */
  'invite.update': route({ invite: own, history }, (s: Services, i): Promise<Changed> =>
    s.invites.update(i.invite, i.history),
  ),
  'invite.cancel': route({ invite: own }, (s: Services, i): Promise<Changed> => s.invites.cancel(i.invite)),
  /** Checks an invite and says whose it is, without accepting it. */
  'invite.preview': route({ invite: z.string() }, (s: Services, i): InviterView =>
    s.invites.preview(i.invite),
  ),
  'invite.accept': route(
    { invite: z.string(), history },
    async (s: Services, i): Promise<InviterView & Published> => {
      const accepted = await s.invites.accept(i.invite, i.history)
      // A node that stays running is then told of a refusal at once.
      if (s.watches.enabled)
        s.tasks.run('awaiting an answer', () => s.invites.pullReplies(({ id }) => id === accepted.id))
      return accepted
    },
  ),

  'friends.list': route({ pull }, async (s: Services, i): Promise<FriendView[]> => {
    if (i.pull) await s.invites.pull()
    return s.people.friends()
  }),
  /** Our invites that nobody has used yet, the newest first. */
  'friends.invites': route(
    { pull },
    async (s: Services, i): Promise<(OpenInviteView & { history: boolean })[]> => {
      if (i.pull) await catchUp(s)
      return s.invites.open()
    },
  ),
  'friends.declined': route({}, (s: Services): DeclinedView[] => s.invites.declined()),
  /** Takes someone off the list of those who declined. */
  'friends.dismiss': route({ who }, (s: Services, i): Promise<Published> =>
    s.invites.dismiss(s.people.resolve(i.who, s.invites.declined().map(byOwnName))),
  ),
  'friends.remove': route({ who }, (s: Services, i): Promise<Published> => s.friends.unfriend(i.who)),
  /** Friends, and everyone who is followed, muted or blocked. */
  'people.list': route({ pull }, async (s: Services, i): Promise<ContactView[]> => {
    if (i.pull) await catchUp(s)
    return s.people.contacts()
  }),
  /** Changes only what is given. Blocking also unfriends and unfollows. */
  'people.update': route(
    {
      who,
      following: z.boolean().optional(),
      muted: z.boolean().optional(),
      blocked: z.boolean().optional(),
      verified: z.boolean().optional(),
      nickname: z.string().nullable().optional(),
    },
    (s: Services, { who, ...change }): Promise<Published> => s.friends.update(who, change),
  ),

  'circles.list': route({ pull }, async (s: Services, i): Promise<CircleView[]> => {
    if (i.pull) await catchUp(s)
    return s.circles.list()
  }),
  /** Creates the circle if it is new, also with nobody in it. */
  'circles.create': route({ name: z.string() }, (s: Services, i): Promise<Published> =>
    s.circles.create(i.name),
  ),
  'circles.add': route({ circle, who: z.array(who), history }, (s: Services, i): Promise<Published> =>
    s.circles.add(i.circle, i.who, i.history),
  ),
  'circles.remove': route({ circle, who: z.array(who) }, (s: Services, i): Promise<Published> =>
    s.circles.remove(i.circle, i.who),
  ),
  'circles.rename': route({ circle, name: z.string() }, (s: Services, i): Promise<Published> =>
    s.circles.rename(i.circle, i.name),
  ),
  'circles.delete': route({ circle }, (s: Services, i): Promise<Published> => s.circles.delete(i.circle)),
  /** Who would read a post to this expression. `public` lists the friends, though anyone can read it. */
  'audience.preview': route({ to: z.string(), pull }, async (s: Services, i): Promise<AudienceView> => {
    if (i.pull) await catchUp(s)
    return s.circles.preview(i.to)
  }),
}
