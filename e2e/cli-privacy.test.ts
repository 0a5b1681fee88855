import { beforeAll, expect, test } from 'vitest'
import { befriend, holder, person } from './support/kith.ts'

let ada, bo

beforeAll(async () => {
  const node = await holder()
  ;[ada, bo] = await Promise.all(['Ada', 'Bo'].map((name) => person(name, '--peer', node.address)))
  // Only Bo's commands must start a node of their own, which has heard of nothing since the last.
  await ada.serve()
  await befriend(ada, bo)
})

test('show asks the network first, unless it is told to stay offline', async () => {
  const { id } = await ada.json('post', 'first')
  expect(await bo.json('show', id)).toMatchObject({ text: 'first' })
  await ada.json('edit', id, 'second')
  await ada.json('comment', id, 'and more')
  expect(await bo.json('show', id, '--offline')).toMatchObject({ text: 'first' })
  expect(await bo.json('show', id)).toMatchObject({ text: 'second', comments: 1 })
})

test("a mention in a public post comes with a warning about the friend's id", async () => {
  const warning = 'the id of Bo'
  expect((await ada.run(['post', 'Thanks @Bo'])).stderr).not.toContain(warning)
  expect((await ada.run(['post', '--to', 'Public', 'Thanks @Bo'])).stderr).toContain(warning)
  const { id } = await ada.json('post', '--to', 'public', 'Thanks')
  expect((await ada.run(['edit', id, 'Thanks @Bo'])).stderr).toContain(warning)
})

test('invites can be listed, changed and cancelled', async () => {
  const { id } = await ada.json('invite')
  await ada.json('invites', 'hide-history', id)
  expect(await ada.json('invites')).toMatchObject([{ id, history: false }])
  await ada.json('invites', 'cancel', id)
  expect(await ada.json('invites')).toEqual([])
})
