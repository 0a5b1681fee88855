import { afterAll, beforeAll, expect, test } from 'vitest'
import { World, type Member } from '../../sim/world.ts'

const world = new World()
const person = (name, options = {}) => world.person(name, { mode: 'command', length: 3, ...options })
const addressOf = (member: Member) => member.node.status().addresses[0]
const files = (texts: Record<string, string>) =>
  Object.entries(texts).map(([name, text]) => ({ name, data: Buffer.from(text) }))
const search = async (member: Member, archive: string, query: string, more = {}) =>
  (await member.call('archives.search', { archive, query, pull: true, ...more })).map(({ text }) => text)
const refusal = (code: string, text = '') => ({ code, message: expect.stringContaining(text) })

let index: Member, router: Member, spare: Member, ada: Member, bo: Member, cy: Member
const create = (name: string, more = {}) =>
  ada.call('archives.create', { name, index: addressOf(index), router: addressOf(router), ...more })
const circle = (circle: string, who: string[], history?: boolean) =>
  ada.call('circles.add', { circle, who, history })
const PIE = files({ pie: 'apple pie' })

beforeAll(async () => {
  ;[index, router, spare] = [await world.holder(), await world.holder(), await world.holder()]
  ;[ada, bo, cy] = [await person('Ada'), await person('Bo'), await person('Cy')]
  for (const friend of [bo, cy]) await world.befriend(ada, friend)
})
afterAll(() => world.stop())

test('an archive of posts follows them as they are written, edited and deleted', async () => {
  await circle('walkers', ['Bo'])
  const first = await ada.call('posts.create', { text: 'Walking the coast', to: 'walkers' })
  await ada.call('posts.create', { text: 'A walk that is not for them', to: '@Cy' })
  expect(await create('Walks', { to: 'walkers' })).toMatchObject({ documents: 1 })
  const second = await ada.call('posts.create', { text: 'We walked the moor', to: 'walkers' })
  expect(await search(bo, 'walks', 'walk')).toEqual(['We walked the moor', 'Walking the coast'])
  await ada.call('posts.edit', { post: first.id, text: 'Cycling the coast' })
  await ada.call('posts.delete', { post: second.id })
  await ada.stop()
  expect(await search(bo, 'Walks', 'walk OR moor')).toEqual([])
  expect(await search(bo, 'Walks', 'coast')).toEqual(['Cycling the coast'])
  await expect(search(cy, 'Walks', 'coast')).rejects.toMatchObject(refusal('not-found'))
  await ada.start()
})

test('someone who joins without history gets an archive only when it is granted', async () => {
  await circle('cooks', ['Cy'], false)
  const { own } = await create('Recipes', { to: 'cooks', files: PIE })
  expect(own.people).toMatchObject([{ name: 'Cy', access: 'no-history' }])
  await expect(search(cy, 'Recipes', 'pie')).rejects.toMatchObject(refusal('no-access'))
  await circle('cooks', ['Bo'])
  expect(await search(bo, 'Recipes', 'pie')).toEqual(['apple pie'])
  await ada.call('archives.grant', { archive: 'Recipes', who: 'Cy' })
  expect(await search(cy, 'Recipes', 'pie')).toEqual(['apple pie'])

  await ada.call('circles.remove', { circle: 'cooks', who: ['Cy'] })
  await circle('cooks', ['Cy'])
  await expect(search(cy, 'Recipes', 'pie')).rejects.toMatchObject(refusal('no-access'))
})

test('an audience with "not" never extends to someone who comes into it later', async () => {
  await circle('family', ['Cy'])
  await create('Surprise', { to: 'not family', files: PIE })
  await ada.call('circles.remove', { circle: 'family', who: ['Cy'] })
  expect(await search(bo, 'Surprise', 'pie')).toEqual(['apple pie'])
  const { own } = (await ada.call('archives.list', {})).find(({ name }) => name === 'Surprise')
  expect(own.people.map(({ access }) => access)).toEqual(['yes', 'no-history'])
})

test('a revocation that cannot reach the router says so, and goes out later, also from a restored device', async () => {
  await create('Tools', { to: 'friends', files: PIE })
  world.partition([ada], [router])
  const { own } = await ada.call('archives.revoke', { archive: 'Tools', who: 'Bo' })
  expect(own).toMatchObject({
    waiting: { access: true },
    problem: expect.stringContaining(addressOf(router)),
  })
  expect(await search(bo, 'Tools', 'pie')).toEqual(['apple pie'])
  await ada.stop()
  await world.heal()
  await ada.start()
  await expect(search(bo, 'Tools', 'pie')).rejects.toMatchObject(refusal('no-access'))
  expect(await search(cy, 'Tools', 'pie')).toEqual(['apple pie'])

  const laptop = await world.device(ada, { mode: 'command' })
  await laptop.call('archives.revoke', { archive: 'Tools', who: 'Cy' })
  await laptop.stop()
  await expect(search(cy, 'Tools', 'pie')).rejects.toMatchObject(refusal('no-access'))
  expect(await search(bo, 'Walks', 'coast')).toEqual(['Cycling the coast'])
})

test('helpers keep an archive across a restart; one that is down is named, and the archive can move', async () => {
  const [old, before] = [addressOf(index), spare.node.roles.host.quota.used]
  const usedOnOld = index.node.roles.host.quota.used
  await create('Maps', { to: 'friends', files: PIE })
  for (const helper of [index, router]) await helper.stop()
  await expect(search(bo, 'Maps', 'pie')).rejects.toMatchObject(refusal('unreachable', 'query router'))
  await router.start()
  await expect(search(bo, 'Maps', 'pie')).rejects.toMatchObject(
    refusal('unreachable', `index server at ${old}`),
  )
  await ada.call('archives.move', { archive: 'Maps', index: addressOf(spare) })
  expect(await search(bo, 'Maps', 'pie')).toEqual(['apple pie'])
  await index.start()
  expect(await search(bo, 'Recipes', 'pie')).toEqual(['apple pie'])
  await ada.call('jobs.retry', {})
  expect(index.node.roles.host.quota.used).toBe(usedOnOld)

  expect(spare.node.roles.host.quota.used).toBeGreaterThan(before)
  await ada.call('archives.delete', { archive: 'Maps' })
  expect(spare.node.roles.host.quota.used).toBe(before)
  await expect(search(bo, 'Maps', 'pie')).rejects.toMatchObject(refusal('not-found'))
})

test('long documents and long results come whole, and a limit is met after false positives are dropped', async () => {
  const book = Array.from({ length: 60_000 }, (_, at) => `w${at % 4000}`).join(' ')
  const rows = Array.from({ length: 9000 }, (_, at) => (at < 8990 ? 'red fox' : 'fox red'))
  await create('Big', { to: 'friends', files: files({ book, 'rows.csv': ['text', ...rows].join('\n') }) })
  expect(await search(bo, 'Big', 'w0 w3999')).toEqual([book])
  expect(await search(bo, 'Big', 'fox')).toHaveLength(9000)
  expect(await search(bo, 'Big', '"fox red"', { limit: 3 })).toEqual(Array(3).fill('text: fox red'))
  expect(await search(bo, 'Big', `${'a OR b ('.repeat(8)}"c d" e OR f${')'.repeat(8)}`)).toEqual([])
})

test('what cannot be made is refused with its cause, and leaves nothing behind', async () => {
  const cases = [
    [{ to: 'public' }, 'bad-audience'],
    [{ to: 'friends', router: addressOf(index) }, 'same-helper'],
    [{ to: 'friends', name: 'recipes' }, 'bad-name'],
    [{ to: 'friends', files: files({ blank: ' ' }) }, 'empty'],
    [{}, 'usage'],
  ] as const
  for (const [plan, code] of cases) await expect(create('New', plan)).rejects.toMatchObject({ code })
  const { quota } = index.node.roles.host
  const [used, charge] = [quota.used, 2 ** 32 - quota.used - 600]
  for (const range of ['a', 'b']) quota.charge('filler', range, Math.floor(charge / 2))
  await expect(create('New', { to: 'friends', files: PIE })).rejects.toMatchObject(
    refusal('no-room', addressOf(index)),
  )
  quota.release('filler')
  expect(quota.used).toBe(used)
  await expect(bo.call('archives.revoke', { archive: 'Big', who: 'Ada' })).rejects.toMatchObject({
    code: 'not-yours',
  })
})

test('unfriending ends access to every archive at once', async () => {
  await ada.call('friends.remove', { who: 'Bo' })
  for (const archive of ['Walks', 'Big'])
    await expect(search(bo, archive, 'x')).rejects.toMatchObject(refusal('no-access'))
})
