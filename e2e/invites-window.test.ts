import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { person } from './support/kith.ts'
import { addressOf, startNode } from './support/nodes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

await findSgxHelper()

async function meet(context, ...names: string[]) {
  const address = addressOf(await startNode('serve'))
  const home = await person('Ada', '--peer', address)
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const others = await Promise.all(names.map((name) => startNode('command', name, [address])))
  return { home, address, ada: new Screen(page, 'Ada'), others }
}

test('the tick changes the invite that was already copied, and open invites can be cancelled', async (context) => {
  const { home, ada, others } = await meet(context, 'Bo', 'Cy')
  const [bo, cy] = others
  await home.json('post', 'history')
  await ada.go('Friends')
  await button(ada.main, 'Invite a friend').click()
  const invite = await box(ada.dialog, 'Invite link').inputValue()
  await ada.dialog.getByText('Let them read my earlier posts').click()
  await expect.poll(() => home.json('invites')).toMatchObject([{ history: false }])
  await expect(box(ada.dialog, 'Invite link')).toHaveValue(invite)
  await ada.finish('Close')
  const { id } = await bo.call('invite.accept', { invite })
  await expect(ada.main.getByRole('region', { name: '1 friend' })).toBeVisible()
  await home.json('post', 'news')
  expect(await bo.call('feed.list', { from: id, pull: true })).toMatchObject([{ text: 'news' }])

  await bo.call('profile.rename', { name: 'Mum' })
  await expect(ada.main).toContainText(/Formerly .?Bo/)
  const theirs = await cy.call('invite.create', {})
  await cy.call('invite.cancel', { invite: theirs.id })
  await home.json('accept', theirs.invite)
  await expect(ada.main.getByRole('region', { name: 'Not answered yet' })).toContainText('Cy')
  await ada.go('Home')
  await expect(ada.composer).toContainText('1 person · 1 waiting')
  await button(ada.composer, /^Audience:/).click()
  await cy.call('friends.list', { pull: true })
  await ada.invite()
  await expect(ada.main).toContainText('so you are not friends')
  const open = ada.main.getByRole('region', { name: 'Open invites' })
  await expect(open.getByRole('listitem')).toHaveCount(1)
  await ada.audit()
  await button(open, /^Cancel/).click()
  await button(ada.main, 'Dismiss').click()
  await expect(open).toHaveCount(0)
  await expect(ada.main).not.toContainText('Cy')
  await ada.pick(button(ada.main, 'Options for Mum'), 'Block')
  await expect(ada.dialog).toContainText('keep what they could already read')
  expect(ada.faults).toEqual([])
})

test('two people of one name who answer an invite are told apart by their ids', async (context) => {
  const { home, ada, others } = await meet(context, 'Bo', 'Bo', 'Bo')
  const invite = await home.json('invite', '--no-history')
  const [first, ...later] = others
  await ada.go('Friends')
  await first.call('invite.accept', invite)
  await expect(ada.main.getByRole('region', { name: '1 friend' })).toBeVisible()
  for (const other of later) await other.call('invite.accept', invite)
  const requests = ada.main.getByRole('region', { name: 'Requests' }).getByRole('listitem')
  await expect(requests).toHaveCount(2)
  const { id } = later[1].account.identity
  await button(requests.filter({ hasText: id }), 'Approve').click()
  await expect(ada.dialog).toContainText('does not share your earlier posts')
  await ada.finish('Become friends')
  expect(await home.json('friends')).toContainEqual(expect.objectContaining({ id }))
})

test('the composer keeps its audience true, and warns of a mention in a public post', async (context) => {
  const { home, ada, others } = await meet(context, 'Bo', 'Cy')
  for (const other of others) await other.call('invite.accept', await home.call('invite.create'))
  await expect(ada.composer).toContainText('2 people')
  await home.json('circle', 'add', 'Family', 'Bo')
  await ada.draft('Thanks @Bo!', ['Family', 'Cy'])
  await home.json('circle', 'rename', 'Family', 'Kin')
  await home.json('unfriend', 'Cy')
  const audience = button(ada.composer, /^Audience:/)
  await expect(audience).toContainText(/^Audience:Kin.*1 person$/)
  await ada.choose(ada.composer, 'Public')
  await expect(ada.composer).toContainText('gives anyone their Kith id')
  expect(ada.faults).toEqual([])
})

test('a group lists its open links, and a request that was turned down says so', async (context) => {
  const { home, ada, others } = await meet(context, 'Bo')
  const [bo] = others
  const { id: group } = await bo.call('groups.create', { name: 'Choir' })
  await home.json('group', 'join', (await bo.call('groups.link', { group })).invite)
  await ada.go('Groups')
  await expect(ada.main).toContainText('You have asked to join')
  await bo.call('groups.answer', { group, who: 'Ada', approve: false })
  await expect(ada.main).toContainText('was declined')
  await expect(ada.main).not.toContainText('You have asked to join')
  await home.json('group', 'create', 'Band')
  await home.json('group', 'invite', 'Band')
  await ada.main.getByRole('link', { name: /Band/ }).click()
  const links = ada.main.getByRole('region', { name: 'Open links' })
  await expect(links.getByRole('listitem')).toHaveCount(1)
  await ada.audit()
  await button(links, /^Cancel/).click()
  await expect(links).toHaveCount(0)
  expect(await home.json('group', 'invites', 'Band')).toEqual([])
  expect(ada.faults).toEqual([])
})

test('a directory that left out a deleted circle asks for its audience again', async (context) => {
  const { home, address, ada, others } = await meet(context, 'Bo')
  await others[0].call('invite.accept', await home.call('invite.create'))
  await expect(ada.composer).toContainText('1 person')
  const file = join(home.path, 'gifts.csv')
  writeFileSync(file, 'name,gift\nBo,kite\n')
  await home.json('circle', 'add', 'Family', 'Bo')
  await home.json('directory', 'create', 'Gifts', file, '--to', 'not Family', '--box', address)
  await home.json('circle', 'delete', 'Family')
  await ada.go('Matching')
  await button(ada.main, 'Update').click()
  await button(ada.dialog, 'Update').click()
  await expect(ada.dialog.getByRole('alert')).toContainText('Choose its audience again')
  await ada.choose(ada.dialog, 'Only me')
  await ada.finish('Update')
  expect(await others[0].call('directories.list', { pull: true })).toEqual([])

  await button(ada.main, 'New directory').click()
  await ada.dialog.getByText('Each look-up needs permission').click()
  const signer = ada.dialog.getByRole('group', { name: 'Who gives it' })
  await ada.pick(button(signer, 'Change'), 'Bo')
  await expect(signer).toContainText('Bo')
})
