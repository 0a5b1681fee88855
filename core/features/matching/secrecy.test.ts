/** Records what each party in the table of docs/matching.md gets, and searches it for what it must not learn. */
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { utf8 } from '../../base/bytes.ts'
import { keyOf } from '../../identity/id.ts'
import { World } from '../../sim/world.ts'
import { LOOK_UP, PUT } from '../../roles/directory/server.ts'
import { DELIVER, inboxOf, openLetter } from '../../mail/exchange/letter.ts'

const world = new World()
let box, ada, bo, cy

beforeAll(async () => {
  box = await world.holder({ onDisk: false })
  const person = (name) => world.person(name, { length: 2, onDisk: false })
  ;[ada, bo, cy] = [await person('Ada Owner'), await person('Bo Member'), await person('Cy Authority')]
  await world.befriend(ada, bo)
  await world.befriend(ada, cy)
  await world.befriend(bo, cy)
})
afterAll(async () => {
  await world.stop()
  expect(world.log).toEqual([])
})

const within = (parts, needles) => needles.filter((needle) => Buffer.concat(parts).includes(needle))
const pending = (call) => expect(call).rejects.toMatchObject({ code: 'pending' })

/** From now until the test ends, every request that a node gets in any role, with its answer. */
function watch({ node }) {
  const [{ host }, calls] = [node.roles, []]
  const answer = host.answer.bind(host)
  host.answer = async (request, asker) => {
    const reply = await answer(request, asker)
    calls.push({ ...request, output: reply.output })
    return reply
  }
  onTestFinished(() => void delete host.answer)
  return calls
}

test('a letter in an inbox shows whoever has an invite neither its length, its writer nor its contents', async () => {
  await pending(ada.call('interests.match', { who: bo.id }))
  await pending(ada.call('contacts.match', { who: bo.id }))
  const [{ identity }, letters] = [bo.node.account, []]
  const inbox = inboxOf({ id: bo.id, agreement: identity.agreer.publicKey })
  await cy.node.account.channels.pull(inbox.address, { receive: (letter) => void letters.push(letter) })
  expect(letters.map((letter) => openLetter(identity, letter).from.id)).toEqual([ada.id, ada.id])
  expect(letters[0].length).toBe(letters[1].length)

  const writer = [ada.id, keyOf(ada.id), ada.node.account.identity.agreer.publicKey, ada.node.network.self]
  expect(within(letters, [...writer, 'interests', 'contacts'])).toEqual([])
  expect(() => openLetter(cy.node.account.identity, letters[0])).toThrow(
    expect.objectContaining({ code: 'bad-seal' }),
  )
})

test('a match carries no element either way, and looks the same to who answers whatever its result', async () => {
  await ada.call('interests.set', { interests: ['campanology', 'falconry'] })
  await pending(cy.call('interests.match', { who: ada.id }))
  const calls = watch(cy)
  const run = async (interests) => {
    await cy.call('interests.set', { interests })
    const shared = await ada.call('interests.match', { who: cy.id })
    const [{ input, output }, ...more] = calls.splice(0)
    const request = openLetter(cy.node.account.identity, DELIVER.input.decode(input)).letter.body
    const answer = openLetter(ada.node.account.identity, DELIVER.output.decode(output)).letter.body
    return { shared, request, answer, shape: [request.length, answer.length, more.length] }
  }
  const runs = [await run(['campanology', 'lacemaking', 'orienteering']), await run(['lacemaking'])]
  expect(runs.map(({ shared }) => shared)).toEqual([['campanology'], []])
  expect(runs[0].shape).toEqual(runs[1].shape)
  const carried = runs.flatMap(({ request, answer }) => [request, answer])
  expect(within(carried, ['jl10', 'campanology', 'falconry', 'lacemaking', 'orienteering'])).toEqual(['jl10'])

  // A plain hash of an element would come again in the second run, as each side keeps one of its own.
  const again = (bytes, other) =>
    Array.from({ length: bytes.length - 19 }, (_, at) => at).filter((at) =>
      Buffer.from(other).includes(bytes.subarray(at, at + 20)),
    )
  const repeats = ['request', 'answer'].flatMap((part) => again(runs[0][part], runs[1][part]))
  expect(repeats).toEqual([])
})

test('a query gives the box no column or value, and gives the owner and the authority nothing', async () => {
  const atBox = watch(box)
  const words = ['surname', 'diagnosis', 'Featherstone', 'featherstone', 'hiccups', 'Wren', 'sunburn']
  await ada.call('directories.create', {
    name: 'Patients',
    file: utf8('surname,diagnosis\nFeatherstone,hiccups\nWren,sunburn'),
    box: box.node.status().addresses[0],
    authority: cy.id,
  })
  const asking = { directory: 'Patients', query: 'diagnosis=hiccups' }
  await cy.call('directories.authorise', { ...asking, who: bo.id })
  await bo.call('sync', {})

  const others = [ada, cy].map(watch)
  const rows = await bo.call('directories.query', asking)
  expect(rows).toEqual([{ surname: 'Featherstone', diagnosis: 'hiccups' }])
  expect(atBox.map(({ name }) => name)).toEqual(expect.arrayContaining([PUT.name, LOOK_UP.name]))
  const inputs = atBox.map(({ input }) => input)
  expect(within(inputs, words)).toEqual([])
  expect(others).toEqual([[], []])
})
