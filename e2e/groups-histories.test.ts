import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { World } from '../core/sim/world.ts'
import { readWithEveryKey } from './support/groups.ts'

await findSgxHelper()
const world = new World()
afterAll(() => world.stop())

const PEOPLE = 6
const steps = fc.array(fc.record({ toggle: fc.nat(PEOPLE - 1), writer: fc.nat(PEOPLE - 1) }), {
  minLength: 7,
  maxLength: 7,
})

test('after any history of adds and removes, each person reads exactly what the model gives them', async () => {
  const options = { mode: 'command', length: 2, onDisk: false } as const
  await world.holder({ onDisk: false })
  const admin = await world.person('Admin', options)
  const people = []
  for (let n = 0; n < PEOPLE; n++) {
    people.push(await world.person(`P${n}`, options))
    await world.befriend(admin, people[n])
  }
  let [run, moves] = [0, 0]

  const property = fc.asyncProperty(steps, async (history) => {
    const [sharesHistory, member] = [run % 2 === 0, run++ % 3 === 1]
    const settings = { name: `Run ${run}`, partitionSize: 3, sharesHistory, member }
    const { id: group } = await admin.call('groups.create', settings)
    await admin.call('groups.add', { group, who: people.map(({ id }) => id) })
    const { groups, groupRoll } = admin.node.account
    const seats = () => groupRoll.seats(groups.header(group))
    const inside = new Set(people)
    const reads = new Map(people.map((person) => [person, new Set()]))
    const all = []

    for (const [index, { toggle, writer }] of history.entries()) {
      const [person, before] = [people[toggle], await seats()]
      const joins = !inside.delete(person)
      if (joins) inside.add(person)
      if (joins && sharesHistory) reads.set(person, new Set(all))
      const changed = await admin.call(joins ? 'groups.add' : 'groups.remove', { group, who: [person.id] })
      expect(changed.members).toBe(inside.size + Number(member))
      const moved = ({ id, partition }) => before.some((old) => old.id === id && old.partition !== partition)
      if ((await seats()).some(moved)) moves++

      const text = `post ${index}`
      const posting = people[writer].call('groups.post', { group, text })
      if (!inside.has(people[writer])) {
        await expect(posting).rejects.toMatchObject({ code: 'not-member' })
        continue
      }
      await posting
      all.push(text)
      for (const each of inside) reads.get(each).add(text)
    }

    for (const person of people) {
      const expected = [...reads.get(person)].sort()
      const feed = await person.call('groups.feed', { group, pull: true })
      expect(feed.map(({ text }) => text).sort()).toEqual(expected)
      if (!inside.has(person)) expect(await readWithEveryKey(person.node.account, group)).toEqual(expected)
    }
  })
  await fc.assert(property, { seed: 5, numRuns: Number(process.env.KITH_RUNS ?? 4), endOnFailure: true })
  expect(moves, 're-partitionings').toBeGreaterThan(0)
  expect(world.log).toEqual([])
}, 600_000)
