import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { readWithEveryKey } from '../../../e2e/support/groups.ts'
import { World } from '../../sim/world.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'

await findSgxHelper()
const options = { mode: 'command', length: 2, onDisk: false } as const
const view = (member, group) => member.call('groups.get', { group, pull: true })
const texts = async (member, group) =>
  (await member.call('groups.feed', { group, limit: 100, pull: true })).map(({ text }) => text).sort()

const MEMBERS = 5
const ACTS = ['toggle', 'toggle', 'toggle', 'toggle', 'rename', 'post', 'post', 'regroup']
const step = fc.record({ act: fc.constantFrom(...ACTS), by: fc.nat(1000), what: fc.nat(1000) })

test('three administrators who act while apart end with one header, every removal in force and nobody innocent locked out', async () => {
  const world = new World()
  onTestFinished(() => world.stop())
  const [holders, admins, members] = [[], [], []]
  for (let n = 0; n < 3; n++) holders.push(await world.holder({ onDisk: false }))
  for (let n = 0; n < 3; n++) admins.push(await world.person(`A${n}`, options))
  for (let n = 0; n < MEMBERS; n++) members.push(await world.person(`M${n}`, options))
  for (const admin of admins)
    for (const other of admin === admins[0] ? [...admins.slice(1), ...members] : members)
      await world.befriend(admin, other)
  const everyone = [...admins, ...members]
  const seen = { merges: 0, removals: 0, posts: 0 }

  const property = fc.asyncProperty(
    fc.array(step, { minLength: 12, maxLength: 12 }),
    fc.nat(1000),
    async (steps, first) => {
      const { id: group } = await admins[0].call('groups.create', { name: 'Club', partitionSize: 3 })
      await admins[0].call('groups.add', { group, who: everyone.slice(1, -1).map(({ id }) => id) })
      for (const { id } of admins.slice(1)) await admins[0].call('groups.addAdmin', { group, who: id })
      for (const person of everyone.slice(0, -1)) await view(person, group)
      const scatter = async (number) => {
        await world.heal()
        const sides = holders.map((holder, n) => [
          holder,
          admins[n],
          ...members.filter((_, at) => Math.floor(number / 3 ** at) % 3 === n),
        ])
        for (const [n, side] of sides.entries()) world.partition(side, sides[(n + 1) % 3])
      }
      /** The model: each change, with the changes that its administrator had seen. */
      const changes = new Map()
      const seenBy = async (admin) => {
        const { groupHeaders, groupLineage, memberships } = admin.node.account
        const known = []
        for (const [signed, change] of changes) {
          const [tip, card] = [groupHeaders.get(group), memberships.card(group)]
          if (
            tip.id === signed.id ||
            (await groupLineage.compare(card, tip, signed).catch(() => 'apart')) === 'newer'
          )
            known.push(change)
        }
        return known
      }
      const posts = []
      await scatter(first)

      for (const [index, { act, by, what }] of steps.entries()) {
        await world.clock.sleep(1000)
        const admin = admins[by % 3]
        if (act === 'regroup') {
          await world.heal()
          await view(admin, group)
          await scatter(what)
        } else if (act === 'rename') await admin.call('groups.rename', { group, name: `Club ${index}` })
        else if (act === 'post') {
          const writer = everyone[what % everyone.length]
          const refusal = await writer.call('groups.post', { group, text: `post ${index}` }).then(
            () => null,
            ({ code }) => code,
          )
          expect([null, 'not-member', 'not-found', 'group-header']).toContain(refusal)
          if (!refusal) posts.push({ writer, text: `post ${index}` })
        } else {
          const person = members[what % MEMBERS]
          const isIn = (await admin.call('groups.members', { group, pull: true })).some(
            ({ id }) => id === person.id,
          )
          const past = await seenBy(admin)
          await admin.call(isIn ? 'groups.remove' : 'groups.add', { group, who: [person.id] })
          changes.set(admin.node.account.groupHeaders.get(group), { person, isRemoval: isIn, past })
        }
      }
      await world.heal()
      for (let round = 0; round < 2; round++) for (const person of everyone) await person.call('sync', {})

      const expected = everyone.filter((person) => {
        const theirs = [...changes.values()].filter((change) => change.person === person)
        const removals = theirs.filter(({ isRemoval }) => isRemoval)
        const wasIn = person !== everyone.at(-1) && removals.length === 0
        return (
          wasIn ||
          theirs.some(({ isRemoval, past }) => !isRemoval && removals.every((each) => past.includes(each)))
        )
      })
      const listed = await admins[0].call('groups.members', { group, pull: true })
      expect(listed.map(({ name }) => name)).toEqual(expected.map(({ name }) => name))
      for (const person of expected) {
        expect(await view(person, group), person.name).toMatchObject({ member: true, problem: null })
        await person.call('groups.post', { group, text: `last of ${person.name}` })
      }
      const headers = expected.map(({ node }) => node.account.groupHeaders.get(group).id)
      expect(new Set(headers).size).toBe(1)
      const wasRemoved = (person) =>
        [...changes.values()].some((change) => change.person === person && change.isRemoval)
      const owed = [
        ...posts.flatMap(({ writer, text }) => (wasRemoved(writer) ? [] : text)),
        ...expected.map(({ name }) => `last of ${name}`),
      ]
      const feed = await texts(admins[0], group)
      expect(feed).toEqual(expect.arrayContaining(owed))
      for (const person of expected)
        expect(await texts(person, group), person.name).toEqual(expect.arrayContaining(owed))
      for (const person of members.filter((each) => wasRemoved(each) && !expected.includes(each))) {
        expect(
          (await readWithEveryKey(person.node.account, group)).filter((text) => text.startsWith('last')),
        ).toEqual([])
        seen.removals++
      }
      seen.merges += admins[0].node.account.store.number(
        'SELECT count(*) FROM group_branches WHERE group_id = ?',
        group,
      )
      seen.posts += posts.length
      await admins[0].call('groups.delete', { group })
    },
  )
  await fc.assert(property, {
    seed: Number(process.env.KITH_SEED ?? 18),
    numRuns: Number(process.env.KITH_RUNS ?? 4),
    endOnFailure: true,
  })
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(0)
}, 900_000)

test("a club of 40 goes on after its founder's device and phrase are both lost", async () => {
  const world = new World()
  onTestFinished(() => world.stop())
  await world.holder({ onDisk: false })
  const founder = await world.person('Founder', options)
  const { id: group } = await founder.call('groups.create', { name: 'Hiking club' })
  const people = []
  async function join(admin, name) {
    const person = await world.person(name, options)
    const { invite } = await admin.call('groups.link', { group })
    await person.call('groups.join', { link: invite })
    await admin.call('groups.answer', { group, who: person.id, approve: true })
    people.push(person)
  }
  for (let n = 1; n < 40; n++) await join(founder, `Walker ${n}`)
  const [deputy, rude, leaver] = people
  await founder.call('groups.post', { group, text: 'welcome' })
  expect(await founder.call('groups.addAdmin', { group, who: deputy.id })).toMatchObject({ members: 40 })
  await founder.stop()

  for (const person of [rude, leaver]) await view(person, group)
  await deputy.call('groups.remove', { group, who: [founder.id, rude.id] })
  await leaver.call('groups.leave', { group })
  await join(deputy, 'Newcomer')
  await deputy.call('groups.addAdmin', { group, who: people.at(-1).id })
  await people.at(-1).call('groups.rename', { group, name: 'Hiking club 2' })
  await people[5].call('groups.post', { group, text: 'we go on' })
  for (const person of people.filter((each) => each !== rude && each !== leaver)) {
    expect(await view(person, group)).toMatchObject({
      name: 'Hiking club 2',
      members: 38,
      member: true,
      admin: { id: deputy.id },
    })
    expect(await texts(person, group)).toEqual(['we go on', 'welcome'])
  }
  expect(await readWithEveryKey(rude.node.account, group)).toEqual(['welcome'])
}, 900_000)
