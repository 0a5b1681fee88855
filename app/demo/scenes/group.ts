import { SECOND } from '../../../core/base/limits.ts'
import { isSgxHelperBuilt, missingTools } from '../../../core/spaces/group/sgx/build.ts'
import { tomatoes } from '../pictures.ts'
import { fetchGroupPost, YOU, type Act, type Scene, type Stage } from '../stage.ts'
import { countLikes, takeReports } from './tallies.ts'

const [FOUNDER, GROWER] = ['ingrid', 'kofi']
const MEMBERS = [YOU, GROWER, 'amara', 'olek', 'priya']
const group = 'Larkhaven allotments'
/** Long enough for the rest of the town to be on screen, and for a town that only prints its feed to have gone. */
const BUILD_AFTER_MS = 10 * SECOND

async function found(stage: Stage): Promise<void> {
  const founder = stage.who(FOUNDER)
  const friends = MEMBERS.filter((handle) => stage.has(handle)).map((handle) => stage.who(handle))
  for (const friend of friends) {
    if (!founder.node.account.people.isFriend(friend.id)) await stage.world.befriend(founder, friend)
  }
  await founder.call('groups.create', { name: group })
  await founder.call('groups.add', { group, who: friends.map(({ id }) => id) })
  await founder.call('groups.addAdmin', { group, who: stage.who(GROWER).id })
  await founder.call('groups.describe', {
    group,
    description: 'Forty plots behind the chapel. The gate sticks: lift, then push.',
    picture: tomatoes(),
  })
}

async function announce(stage: Stage): Promise<void> {
  const text =
    'The water is back on at the top tap. Please coil the hose; the hedgehog has moved in under it again.'
  const { id: post } = await stage.who(FOUNDER).call('groups.post', { group, text })
  await stage.who(FOUNDER).call('groups.pin', { group, post })
}

async function offer(stage: Stage): Promise<void> {
  const [founder, grower] = [stage.who(FOUNDER), stage.who(GROWER)]
  const text =
    'I have sown far too many leeks. Thirty seedlings are by the shed, for whoever gets there first.'
  const { id: post } = await grower.call('groups.post', { group, text })
  await fetchGroupPost(founder, group, post)
  await founder.call('threads.comment', { post, text: 'Took ten, and left you some rhubarb.' })
}

const STEPS: [hoursAgo: number, play: Act['play']][] = [
  [120, found],
  [110, (stage) => takeReports(stage, 'olek', [FOUNDER, GROWER])],
  [52, announce],
  [20, (stage) => countLikes(stage, group, [FOUNDER, GROWER])],
  [5, offer],
]

/** The town never waits for the helper to be built. The group then comes late or, with no compiler, not at all. */
function groupScene(): Scene {
  const needs = [FOUNDER, GROWER]
  const played = new WeakSet<Stage>()
  const onTime = STEPS.map(([hoursAgo, play]) => ({
    hoursAgo,
    needs,
    async play(stage: Stage): Promise<void> {
      if (play === found && (await isSgxHelperBuilt())) played.add(stage)
      if (played.has(stage)) await play(stage)
    },
  }))
  const late = (stage: Stage): Promise<void> => {
    if (!played.has(stage) && !missingTools()) {
      stage.who(FOUNDER).node.account.tasks.later('founding a group', BUILD_AFTER_MS, async () => {
        for (const [, play] of STEPS) await play(stage)
      })
    }
    return Promise.resolve()
  }
  return [...onTime, { hoursAgo: 0, needs, play: late }]
}

export const allotments = groupScene()
