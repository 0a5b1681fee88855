import { fetchGroupPost, fetchPost, hireHelper, YOU, type Act, type Scene, type Stage } from '../stage.ts'

type Servers = Record<'proxy' | 'counter', string>
const hired = new WeakMap<Stage, Promise<Servers>>()

/** A proxy and a counter that are nobody's friends. The visitor can use them too. */
function serversOf(stage: Stage): Promise<Servers> {
  const servers =
    hired.get(stage) ?? (async () => ({ proxy: await hireHelper(stage), counter: await hireHelper(stage) }))()
  hired.set(stage, servers)
  return servers
}

function poll(
  by: string,
  hoursAgo: number,
  question: string,
  options: string[],
  votes: Record<string, string>,
  closes: boolean,
): Act {
  return {
    hoursAgo,
    needs: [by, ...Object.keys(votes)],
    async play(stage) {
      const [author, { proxy, counter }] = [stage.who(by), await serversOf(stage)]
      for (const voter of Object.keys(votes).map((handle) => stage.who(handle))) {
        if (voter !== author && !author.node.account.people.isFriend(voter.id))
          await stage.world.befriend(author, voter)
      }
      const { id } = await author.call('polls.create', {
        question,
        options,
        proxies: [proxy],
        counters: [counter],
      })
      const vote = async ([handle, option]: [string, string]): Promise<unknown> => {
        await fetchPost(stage.who(handle), author.id, id)
        return stage.who(handle).call('polls.vote', { poll: id, option })
      }
      await Promise.all(Object.entries(votes).map(vote))
      if (closes) await author.call('polls.close', { poll: id })
    },
  }
}

export const polls: Scene = [
  poll(
    'ingrid',
    30,
    'What should go in the empty plot by the gate?',
    ['Fruit trees', 'A pond', 'More leeks'],
    { ingrid: 'A pond', kofi: 'More leeks', olek: 'A pond' },
    true,
  ),
  poll(
    'ingrid',
    3,
    'When shall we dig it?',
    ['Saturday morning', 'Sunday afternoon'],
    { kofi: 'Saturday morning', olek: 'Sunday afternoon' },
    false,
  ),
]

/** A period of trends in a group of these people. The first administers it, and also takes reports from now on. */
export async function countLikes(stage: Stage, group: string, handles: [string, string]): Promise<void> {
  const [founder, grower] = [stage.who(handles[0]), stage.who(handles[1])]
  const plan = { group, threshold: 2, ...(await serversOf(stage)) }
  for (const kind of ['trends', 'reports'] as const) await founder.call('counts.start', { ...plan, kind })
  const { id: post } = await grower.call('groups.post', {
    group,
    text: 'The #compost is ready, and so is the #seedswap.',
  })
  for (const member of [founder, grower]) {
    await fetchGroupPost(member, group, post)
    await member.call('threads.react', { post, emoji: '👍' })
    await member.call('trends.share', { group, shares: true })
  }
  await founder.call('trends.close', { group })
}

/** Only an administrator sees reports, so the visitor runs a group of their own. */
export async function takeReports(stage: Stage, seller: string, reporters: string[]): Promise<void> {
  if (!stage.has(seller)) return
  const you = stage.who(YOU)
  const { id: group } = await you.call('groups.create', { name: 'Free to a good home' })
  await you.call('groups.add', { group, who: [seller, ...reporters].map((handle) => stage.who(handle).id) })
  await you.call('counts.start', { group, kind: 'reports', threshold: 2, ...(await serversOf(stage)) })
  const text = 'Not quite free: my old van, £900 or nearest offer. It nearly always starts.'
  const { id: post } = await stage.who(seller).call('groups.post', { group, text })
  for (const member of reporters.map((handle) => stage.who(handle))) {
    await fetchGroupPost(member, group, post)
    await member.call('reports.send', { post })
  }
}
