import { z } from 'zod'
import { pull, route, who, type Published } from '../base/route.ts'
import type { Circles } from './circles.ts'
import type { Friends } from './friends.ts'
import type { Invites } from './invites.ts'
import type { People } from './people.ts'
import type {
  CircleView,
  ContactView,
  FriendView,
  InviterView,
  InviteView,
  PersonView,
  RequestView,
} from './views.ts'

interface Services {
  people: People
  friends: Friends
  invites: Invites
  circles: Circles
}

/** Left out, it means yes, except for someone who was removed before. */
const history = z.boolean().optional()
const circle = z.string()

export const friendsApi = {
  'invite.create': route({ history }, (s: Services, i): Promise<InviteView> => s.invites.create(i.history)),
  /** Checks an invite and says whose it is, without accepting it. */
  'invite.preview': route({ invite: z.string() }, (s: Services, i): InviterView =>
    s.invites.preview(i.invite),
  ),
  'invite.accept': route(
    { invite: z.string(), history },
    (s: Services, i): Promise<InviterView & Published> => s.invites.accept(i.invite, i.history),
  ),
  'requests.list': route({ pull }, async (s: Services, i): Promise<RequestView[]> => {
    if (i.pull) await s.invites.pull()
    return s.invites.requests()
  }),
  'requests.answer': route({ who, approve: z.boolean(), history }, (s: Services, i): Promise<Published> =>
    s.invites.answer(i.who, i.approve, i.history),
  ),

  'friends.list': route({ pull }, async (s: Services, i): Promise<FriendView[]> => {
    if (i.pull) await s.invites.pull()
    return s.people.friends()
  }),
  'friends.remove': route({ who }, (s: Services, i): Promise<Published> => s.friends.unfriend(i.who)),
  /** Friends, and everyone who is followed, muted or blocked. */
  'people.list': route({}, (s: Services): ContactView[] => s.people.contacts()),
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

  'circles.list': route({}, (s: Services): CircleView[] => s.circles.list()),
  /** Creates the circle if it is new, also with nobody in it. */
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
  'audience.preview': route({ to: z.string() }, (s: Services, i): { public: boolean; people: PersonView[] } =>
    s.circles.preview(i.to),
  ),
}
