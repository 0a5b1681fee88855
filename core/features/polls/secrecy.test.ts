import { afterAll, expect, test } from 'vitest'
import { toHex } from '../../base/bytes.ts'
import { World } from '../../sim/world.ts'

const world = new World()
afterAll(() => world.stop())

test('the author and a reader get the same answers whoever voted, and whichever way each did', async () => {
  const servers = [await world.holder({ onDisk: false }), await world.holder({ onDisk: false })]
  const [proxies, counters] = servers.map(({ node }) => node.status().addresses.slice(0, 1))
  const people = []
  for (const name of ['Ada', 'Bo', 'Cy', 'Di', 'Eve'])
    people.push(await world.person(name, { mode: 'command', length: 2, onDisk: false }))
  const [ada, bo, cy, di, eve] = people
  for (const friend of people.slice(1)) await world.befriend(ada, friend)

  let answers = []
  for (const { node } of servers) {
    const { host } = node.roles
    const answer = host.answer.bind(host)
    host.answer = async (request, asker) => {
      const reply = await answer(request, asker)
      if (!servers.some((server) => server.node.roles.self === asker.peer))
        answers.push(`${request.name} ${reply.code ?? toHex(reply.output)}`)
      return reply
    }
  }
  /** All that the servers tell Ada, who asks, and Eve, who only reads, once these votes are in. */
  const toldAfter = async (...votes) => {
    const draft = { question: 'Lunch?', options: ['Soup', 'Pie'], threshold: 2, proxies, counters }
    const { id: poll } = await ada.call('polls.create', draft)
    for (const [voter, option] of votes) await voter.call('polls.vote', { poll, option })
    answers = []
    for (const member of [ada, eve]) await member.call('polls.get', { poll, pull: true })
    await ada.call('polls.close', { poll })
    await eve.call('polls.get', { poll, pull: true })
    return answers.splice(0)
  }

  const told = await toldAfter([bo, 'Soup'], [cy, 'Pie'])
  expect(await toldAfter([di, 'Pie'], [cy, 'Soup'])).toEqual(told)
  expect(await toldAfter([bo, 'Soup'], [cy, 'Soup'])).not.toEqual(told)
})
