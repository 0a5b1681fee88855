import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { everyEntry, openWithEveryKey } from '../../../e2e/support/chats.ts'
import { World } from '../../sim/world.ts'

const world = new World()
afterAll(() => world.stop())

const PEOPLE = 5
const ACTS = ['say', 'say', 'say', 'toggle', 'toggle', 'toggle', 'edit', 'delete', 'react', 'split', 'heal']
const step = fc.record({ act: fc.constantFrom(...ACTS), by: fc.nat(1000), what: fc.nat(1000) })

test('after adds, removals, edits and partitions, the members show one conversation, and nobody opens a message from outside their time', async () => {
  const holders = [await world.holder({ onDisk: false }), await world.holder({ onDisk: false })]
  const people = []
  for (let n = 0; n < PEOPLE; n++) {
    const person = await world.person(`P${n}`, { mode: 'command', length: 2, onDisk: false })
    for (const other of people) await world.befriend(other, person)
    people.push(person)
  }
  const seen = { changesApart: 0, messages: 0, edits: 0 }

  const property = fc.asyncProperty(fc.array(step, { minLength: 22, maxLength: 22 }), async (steps) => {
    const { id: chat } = await people[0].call('chats.create', {
      name: 'Run',
      who: [people[1].id, people[2].id, people[3].id],
    })
    const look = (person) =>
      person
        .call('chats.get', { chat, pull: true })
        .catch((error) => void expect(error.code).toBe('not-found'))
    const shown = async (person) => (await person.call('chats.read', { chat, limit: 100 })).messages
    /** Each message's first text and its writer, with whom that writer's screen listed as members. */
    const sent = new Map()
    let isSplit = false
    const split = (bits) => {
      const side = (n) => [holders[n], ...people.filter((_, at) => ((bits >> at) & 1) === n)]
      world.partition(side(0), side(1))
      isSplit = true
    }
    const heal = async () => {
      await world.heal()
      isSplit = false
      for (const person of people) await person.call('sync', {})
    }
    for (const person of people) await look(person)

    for (const [index, { act, by, what }] of steps.entries()) {
      await world.clock.sleep(1000)
      if (act === 'split' || index === 3) {
        if (!isSplit) split((what % 30) + 1)
        continue
      }
      if (act === 'heal') {
        await heal()
        continue
      }
      const [person, view] = [people[by % PEOPLE], await look(people[by % PEOPLE])]
      if (!view?.member) continue
      const visible = (await shown(person)).filter(({ deleted }) => !deleted)
      const own = visible.filter(({ author }) => author.id === person.id)
      if (act === 'say') {
        const { id } = await person.call('chats.send', { chat, text: `said ${index}` })
        sent.set(id, { text: `said ${index}`, author: person, audience: view.members.map((each) => each.id) })
      } else if (act === 'toggle') {
        const { id } = people[what % PEOPLE]
        const isIn = view.members.some((each) => each.id === id)
        if (!isIn || view.members.length > 2)
          await person.call(isIn ? 'chats.remove' : 'chats.add', { chat, who: [id] })
        seen.changesApart += Number(isSplit)
      } else if (act === 'react' && visible.length > 0) {
        await person.call('messages.react', { message: visible[what % visible.length].id, emoji: '👍' })
      } else if (own.length > 0) {
        const message = own[what % own.length].id
        await (act === 'edit'
          ? person.call('messages.edit', { message, text: `edited ${index}` })
          : person.call('messages.delete', { message }))
        seen.edits++
      }
    }
    for (let round = 0; round < 2; round++) await heal()

    const views = await Promise.all(people.map(look))
    const members = people.filter((_, n) => views[n]?.member)
    for (const view of views.filter((each) => each?.member))
      expect(view.members.map(({ id }) => id).sort()).toEqual(members.map(({ id }) => id).sort())
    for (const person of members) {
      const { id } = await person.call('chats.send', { chat, text: `last of ${person.name}` })
      sent.set(id, {
        text: `last of ${person.name}`,
        author: person,
        audience: members.map((each) => each.id),
      })
      await world.clock.sleep(1000)
    }
    await Promise.all(people.map(look))

    const screens = new Map()
    for (const person of people.filter((_, n) => views[n])) screens.set(person, await shown(person))
    const seating = members[0]?.node.account.chatMembers.seating(`chat/${chat}`)
    const stayed = (person) => seating.absences(person.id).length === 0
    const order = []
    for (const [id, { author, audience }] of sent) {
      const readers = members.filter((each) => audience.includes(each.id))
      const copies = readers.map((each) =>
        screens.get(each).find((message) => message.id === id && message.state !== 'missed'),
      )
      if (copies.some(Boolean)) {
        expect(copies.every(Boolean), `every member who was there shows ${id}`).toBe(true)
        order.push(id)
      } else if (readers.length > 0) {
        expect(stayed(author), 'only what a removed person wrote is dropped').toBe(false)
      }
      // Someone who was out for a while has missed the edits of that time too.
      const whole = copies.filter((copy, n) => copy && stayed(readers[n]))
      for (const copy of whole) expect([copy.text, copy.deleted]).toEqual([whole[0].text, whole[0].deleted])
    }
    for (const person of members) {
      const ids = screens
        .get(person)
        .flatMap(({ id, state }) => (state === 'missed' || !order.includes(id) ? [] : id))
      expect(ids).toEqual(order.filter((id) => sent.get(id).audience.includes(person.id)))
    }

    const entries = await everyEntry(
      people.map(({ node }) => node.account),
      `chat/${chat}`,
    )
    for (const person of people) {
      const theirs = [...sent.values()].flatMap(({ text, audience }) =>
        audience.includes(person.id) ? text : [],
      )
      const opened = openWithEveryKey(person.node.account, `chat/${chat}`, entries)
      expect(opened.filter((text) => !theirs.includes(text))).toEqual([])
      if (members.includes(person)) expect(opened).toEqual(theirs.sort())
    }
    seen.messages += sent.size
  })
  await fc.assert(property, {
    seed: Number(process.env.KITH_SEED ?? 18),
    numRuns: Number(process.env.KITH_RUNS ?? 6),
    endOnFailure: true,
  })
  for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(0)
}, 900_000)
