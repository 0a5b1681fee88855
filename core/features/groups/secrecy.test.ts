import { afterAll, expect, test } from 'vitest'
import { fromHex, utf8 } from '../../base/bytes.ts'
import { keyOf } from '../../identity/id.ts'
import { RECORD_PROTOCOL } from '../../network/wire.ts'
import { World } from '../../sim/world.ts'
import { headerAddress } from '../../spaces/group/card.ts'
import { findSgxHelper } from '../../spaces/group/sgx/build.ts'

const world = new World()
afterAll(() => world.stop())

test("a holder gets no group's name, member or post, and someone with a link gets no member or post", async () => {
  await findSgxHelper()
  const { holder } = (await world.holder({ onDisk: false })).node.network
  const person = (name) => world.person(name, { mode: 'command', length: 2, onDisk: false })
  const [ada, bo, eve] = [await person('Ada Admin'), await person('Bo Member'), await person('Eve Asker')]
  await world.befriend(ada, bo)
  const [answer, requests] = [holder.answer.bind(holder), []]
  holder.answer = (request, client) => (
    requests.push(RECORD_PROTOCOL.request.encode(request)),
    answer(request, client)
  )

  const [name, text] = ['Bellringers', 'The belfry key is under the mat']
  const { id: group } = await ada.call('groups.create', { name })
  await ada.call('groups.add', { group, who: [bo.id] })
  await bo.call('groups.post', { group, text })
  await eve.call('groups.join', { link: (await ada.call('groups.link', { group })).invite })

  const member = [bo.id, keyOf(bo.id), bo.name, bo.node.account.identity.agreer.publicKey]
  const header = fromHex(headerAddress(ada.node.account.memberships.card(group)))
  const within = (parts, needles) => needles.filter((needle) => Buffer.concat(parts).includes(needle))
  expect(within(requests, [header, name, text, ...member])).toEqual([header])

  const knownToEve = async () => {
    await eve.call('groups.list', { pull: true })
    const { store } = eve.node.account
    return store
      .column("SELECT name FROM sqlite_schema WHERE type = 'table' AND sql NOT LIKE '%VIRTUAL%'")
      .flatMap((table) => store.all(`SELECT * FROM "${table}"`).flatMap(Object.values))
      .map((cell) => (cell instanceof Uint8Array ? cell : utf8(String(cell))))
  }
  expect(within(await knownToEve(), [name, header, text, ...member])).toEqual([name])
  await ada.call('groups.requests', { group, pull: true })
  await ada.call('groups.answer', { group, who: eve.id, approve: true })
  expect(within(await knownToEve(), [text, bo.id])).toEqual([text, bo.id])
})
