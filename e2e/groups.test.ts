import { expect, test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { KithNode } from '../core/node.ts'
import { readWithEveryKey, writeWithEveryKey } from './support/groups.ts'
import { befriend, holder, person } from './support/kith.ts'
import { logOf } from './support/log.ts'

await findSgxHelper()

test('across processes, a removed member reads nothing newer and cannot post, and the others read on', async () => {
  const { address } = await holder()
  const [ada, bo, cy] = await Promise.all(['Ada', 'Bo', 'Cy'].map((name) => person(name, '--peer', address)))
  await ada.serve()
  await Promise.all([befriend(ada, bo), befriend(ada, cy)])
  const texts = async (home) => (await home.json('group', 'feed', 'book club')).map(({ text }) => text)

  const { id, protection } = await ada.json('group', 'create', 'Book club', '--partition-size', '2')
  expect(protection).toBe('software')
  expect(await ada.json('group', 'add', id, 'Bo', cy.id)).toMatchObject({ epoch: 0, members: 3 })
  await cy.json('group', 'post', 'Book club', 'before')
  expect(await ada.json('group', 'remove', 'Book club', 'Cy')).toMatchObject({ epoch: 1, members: 2 })
  // A member needs no helper.
  bo.env = { KITH_SGX_HELPER: `${bo.path}/none` }
  expect((await bo.json('group', 'post', id, 'after')).replicas).toBeGreaterThan(0)

  const [refused, unbuilt] = await Promise.all([
    cy.run(['--json', 'group', 'post', id, 'let me in']),
    bo.run(['--json', 'group', 'create', 'Mine']),
  ])
  expect([refused.status, JSON.parse(refused.stdout).error.code]).toEqual([1, 'not-member'])
  expect([unbuilt.status, JSON.parse(unbuilt.stdout).error.code]).toEqual([1, 'sgx-helper-missing'])
  const node = await KithNode.start({ home: cy.path, mode: 'command', loopback: true, log: logOf('Cy') })
  try {
    await node.joined
    expect(await readWithEveryKey(node.account, id)).toEqual(['before'])
    await writeWithEveryKey(node.account, id, 'smuggled')
    expect(await readWithEveryKey(node.account, id)).toEqual(['before', 'smuggled'])
  } finally {
    await node.stop()
  }

  expect(await Promise.all([ada, bo, cy].map(texts))).toEqual([
    ['after', 'before'],
    ['after', 'before'],
    ['before'],
  ])
  expect(await bo.json('group', 'list')).toMatchObject([
    { id, name: 'Book club', members: 2, epoch: 1, protection },
  ])
}, 360_000)
