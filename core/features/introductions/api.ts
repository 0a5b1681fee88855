import { z } from 'zod'
import { pull, route, who, type Published } from '../../base/route.ts'
import { looksLikeId } from '../../identity/id.ts'
import type { FriendRequestView, RequestView } from '../../people/views.ts'
import { byOwnName, findPerson } from '../../people/who.ts'
import type { Outdated } from '../../spaces/space.ts'
import type { Services } from './module.ts'
import { whereMet } from './places.ts'

/** Left out, it means yes, except for someone who was removed before. */
const history = z.boolean().optional()

/**
 * Introductions come in conversations, and an offer may name a chat or a group that we have yet to hear of. A friend's
 * wall, or a member of a group, tells that someone has retired.
 */
async function catchUp(s: Services): Promise<void> {
  await Promise.all([s.groups.pull(), s.walls.pull(s.audiences.roster.members('friends'))])
  for (const kind of ['rumours of retirement', 'retired in groups']) await s.jobs.run({ kind })
  await Promise.all([s.chats.pullKnown(), s.invites.pull()])
}

function allRequests(s: Services): FriendRequestView[] {
  return [
    ...new Map(
      [...s.offers.requests(), ...s.invites.requests(), ...s.successors.requests()].map((each) => [
        each.id,
        each,
      ]),
    ).values(),
  ]
}

export const introductionsApi = {
  /** Those who answered an invite that did not complete, those who ask, those who have been introduced, and those who have moved. */
  'requests.list': route({ pull }, async (s: Services, i): Promise<FriendRequestView[]> => {
    if (i.pull) await catchUp(s)
    return allRequests(s)
  }),
  /** `friends` is false after a yes to an introduction, until the other person has said yes too. */
  'requests.answer': route(
    { who, approve: z.boolean(), history },
    async (s: Services, i): Promise<Published & { friends: boolean; moved?: true }> => {
      const find = (): string | undefined =>
        findPerson(i.who, s.identity.id, () => allRequests(s).map(byOwnName))
      if (!allRequests(s).some(({ id }) => id === find())) await catchUp(s)
      const person = find()
      if (person && s.successors.requests().some(({ id }) => id === person))
        return {
          ...(await s.successors.answer(person, i.approve)),
          friends: s.people.isFriend(person),
          moved: true,
        }
      const isOffer =
        [s.invites, s.offers].findIndex((kind) => kind.requests().some(({ id }) => id === person)) === 1
      if (isOffer) await s.offers.pull()
      const published = await (isOffer
        ? s.offers.answer(person as string, i.approve, i.history)
        : s.invites.answer(i.who, i.approve, i.history))
      return { ...published, friends: person !== undefined && s.people.isFriend(person) }
    },
  ),
  /** Whether people whom you have met, or who have been introduced, are shown as requests. Invites work either way. */
  'requests.allowed': route({}, (s: Services): boolean => s.offers.areAllowed),
  'requests.allow': route({ allowed: z.boolean() }, (s: Services, i): Promise<Published> =>
    s.offers.allow(i.allowed),
  ),

  /** Asks someone whom you have met in a thread, a chat or a group. `friends` is true if they had already asked you. */
  'friends.ask': route(
    { who, history },
    async (s: Services, i): Promise<{ id: string; name: string; friends: boolean } & Published> => {
      const person = s.people.resolve(i.who)
      if (looksLikeId(i.who) && !(await whereMet(s, person))) {
        await Promise.all([catchUp(s), s.refresher.pull()])
        await s.threads.pullActive({ onlyNew: false })
      }
      return s.offers.ask(person, i.history)
    },
  ),
  /** Those whom you have asked, or said yes to, and who have not answered. */
  'friends.asked': route({}, (s: Services): RequestView[] => s.offers.waiting()),
  'friends.withdraw': route({ who }, (s: Services, i): Promise<Published> =>
    s.offers.withdraw(s.people.resolve(i.who, s.offers.waiting().map(byOwnName))),
  ),
  /** Each of these friends then sees the others as requests. */
  'friends.introduce': route({ who: z.array(who) }, (s: Services, i): Promise<Published & Outdated> =>
    s.introductions.introduce(i.who),
  ),
}
