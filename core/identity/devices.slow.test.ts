import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../sim/world.ts'
import { anyKeyOpens } from '../sim/any-key.ts'

const RUNS = Number(process.env.KITH_RUNS ?? 4)
const light = { mode: 'command', length: 2, onDisk: false } as const
const world = new World()
let holders, people

beforeAll(async () => {
  holders = [await world.holder(), await world.holder()]
  people = await Promise.all([0, 1, 2, 3].map((p) => world.person(`Person ${p}`, light)))
})
afterAll(() => world.stop())

const texts = async (member, from) =>
  (await member.call('feed.list', { from, pull: true, limit: 500 })).map(({ text }) => text).sort()

const person = fc.nat(3)
const steps = fc.array(
  fc.oneof(
    fc.record({ op: fc.constant('post'), to: fc.constantFrom('friends', 'family', 'not family') }),
    fc.record({ op: fc.constantFrom('befriend', 'add', 'add', 'remove', 'remove', 'unfriend'), person }),
  ),
  { minLength: 8, maxLength: 14 },
)

/** Does what it can of `steps`. Nobody is let back in by the device that removed them. */
async function live(device, name, steps) {
  const did = {
    posts: [],
    befriended: new Set(),
    added: new Set(),
    unfriended: new Set(),
    removed: new Set(),
  }
  for (const [index, { op, to, person: p }] of steps.entries()) {
    const who = people[p]?.id
    const friend = (await device.call('friends.list', {})).find(({ id }) => id === who)
    if (op === 'post') {
      did.posts.push(`${name} ${index}`)
      await device.call('posts.create', { text: `${name} ${index}`, to })
    } else if (op === 'befriend' && !friend && !did.unfriended.has(p)) {
      await world.befriend(device, people[p])
      did.befriended.add(p)
    } else if (op === 'add' && friend && !did.removed.has(p)) {
      await device.call('circles.add', { circle: 'family', who: [who] })
      did.added.add(p)
    } else if (op === 'remove' && friend?.circles.length) {
      await device.call('circles.remove', { circle: 'family', who: [who] })
      did.removed.add(p)
    } else if (op === 'unfriend' && friend) {
      await device.call('friends.remove', { who })
      did.unfriended.add(p)
    }
  }
  return did
}

test(
  'two devices used apart lose no post when they meet, and every removal sticks',
  { timeout: RUNS * 90_000 },
  async () => {
    let removals = 0
    const property = fc.asyncProperty(steps, steps, fc.boolean(), async (first, second, secondIsOffline) => {
      const one = await world.person('Owner', light)
      for (const friend of people.slice(0, 3)) await world.befriend(one, friend)
      await one.call('circles.add', { circle: 'family', who: [people[0].id, people[1].id] })
      const two = await world.device(one, { mode: 'command', onDisk: false })
      // Each keeps a holder of its own, so both publish and the network has two versions of everything.
      world.partition([one, holders[0]], [two, holders[1]])
      if (secondIsOffline) world.partition([two], [holders[1]])
      const possible = second.filter(({ op }) => op !== 'befriend' || !secondIsOffline)
      const did = [await live(one, 'one', first), await live(two, 'two', possible)]
      await world.heal()
      for (const device of [one, two, one, two]) await device.call('sync', {})

      const posts = did.flatMap((each) => each.posts).sort()
      for (const device of [one, two]) expect(await texts(device, one.id)).toEqual(posts)
      const any = (what, p) => did.some((each) => each[what].has(p))
      const isFriend = (p) => (p < 3 || any('befriended', p)) && !any('unfriended', p)
      const audiences = {
        friends: isFriend,
        family: (p) => isFriend(p) && (p < 2 || any('added', p)) && !any('removed', p),
      }
      for (const [index, device] of [one, two].entries()) {
        for (const [to, includes] of Object.entries(audiences)) {
          const { id } = await device.call('posts.create', { text: `after ${index} ${to}`, to })
          const [{ envelope }] = device.node.account.audiences.subjects.get(id).versions
          for (const [p, reader] of people.entries()) {
            expect((await texts(reader, one.id)).includes(`after ${index} ${to}`)).toBe(includes(p))
            if (!includes(p)) expect(await anyKeyOpens(world.pool, reader, one.id, envelope)).toBe(false)
          }
        }
      }
      removals += did.reduce((sum, each) => sum + each.removed.size + each.unfriended.size, 0)
      for (const device of [one, two]) await device.stop()
    })
    await fc.assert(property, { seed: Number(process.env.KITH_SEED ?? 8), numRuns: RUNS, endOnFailure: true })
    expect(removals).toBeGreaterThan(0)
  },
)
