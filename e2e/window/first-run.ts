import { startNode } from '../support/nodes.ts'
import { test } from './cast.ts'
import { box, button, expect } from './screen.ts'

const PASSPHRASE = 'a long walk by the river'

test('a first run makes an identity, and opens only once the phrase has been copied', async ({
  newcomer,
}) => {
  const ada = await newcomer('Ada')
  await button(ada.page, 'Make my identity').click()
  await expect(ada.page.getByRole('alert')).toContainText('cannot be empty')
  await ada.audit()
  await ada.makeIdentity()
  await ada.audit()
  await button(ada.page, 'I have written them down').click()
  await ada.typeWords(Array(12).fill('wrong!'))
  await expect(ada.page.getByRole('alert')).toContainText('does not match')
  await ada.audit()
  await ada.typeWords()
  await expect(ada.main).toContainText('Start with one friend')
  await ada.audit()
})

test('closing Kith halfway through skips neither the passphrase nor the phrase', async ({
  newcomer,
  skip,
}) => {
  const cy = await newcomer('Cy')
  await cy.makeIdentity(PASSPHRASE)
  const shown = cy.phrase
  await cy.reopen({ skip })
  await cy.page.getByLabel('Passphrase').fill('not it')
  await button(cy.page, 'Unlock').click()
  await expect(cy.page.getByRole('alert')).toContainText(/passphrase/i)
  await cy.audit()
  await cy.page.getByLabel('Passphrase').fill(PASSPHRASE)
  await button(cy.page, 'Unlock').click()
  expect(await cy.readPhrase()).toEqual(shown)
  await cy.keepPhrase()
})

test('a post written with nobody in reach waits, and says so', async ({ newcomer }) => {
  const ada = await (await newcomer('Ada')).settleIn()
  await expect(ada.page.getByRole('region', { name: 'Connection' })).toContainText('Nobody in reach')
  await ada.write('Before anyone came')
  await expect(ada.post('Before anyone came')).toContainText('Waiting')
  await expect(ada.page.getByText('nobody is in its audience yet')).toBeVisible()
})

test('an invite makes two people friends, and the waiting post goes out', async ({ newcomer }) => {
  const [ada, bo, cy] = await Promise.all(
    ['Ada', 'Bo', 'Cy'].map(async (name) => (await newcomer(name)).settleIn()),
  )
  await ada.publish('Before anyone came')
  await expect(ada.post('Before anyone came')).toContainText('Waiting')
  await ada.go('Friends')
  await button(ada.main, 'Invite a friend').click()
  await expect(ada.dialog.getByRole('img', { name: 'The invite as a QR code' })).toBeVisible()
  await ada.audit()
  const invite = await box(ada.dialog, 'Invite link').inputValue()
  await ada.finish('Close')

  await button(bo.main, 'Use an invite').click()
  await box(bo.dialog, 'Paste the invite or link').fill(invite.slice(0, -20))
  await expect(bo.dialog.getByRole('alert')).toContainText(/damaged|incomplete|cut/)
  await expect(button(bo.dialog, 'Become friends')).toBeDisabled()
  await bo.audit()
  await bo.finish('Cancel')
  await bo.accept(invite, ada)
  await expect(ada.main.getByRole('region', { name: '1 friend' })).toContainText('Bo')
  await ada.go('Home')
  await expect(ada.post('Before anyone came')).toContainText('Stored')

  // The second person to use an invite has to be approved.
  await cy.accept(invite, ada)
  await ada.go('Friends')
  await expect(ada.main.getByRole('region', { name: 'Requests' })).toContainText('Cy')
  await ada.audit()
  await button(ada.main, 'Approve').click()
  await ada.finish('Become friends')
  await expect(ada.main.getByRole('region', { name: '2 friends' })).toContainText('Cy')
  await expect(cy.main.getByText('Waiting for their device')).toHaveCount(0)
})

test("a new friend's earlier posts are on their profile, and not in the feed", async ({ bo }) => {
  const di = await startNode('command', 'Di')
  await di.call('posts.create', { text: 'Before anyone came' })
  await bo.befriend(di)
  await bo.go('Friends')
  await bo.main.getByRole('link', { name: 'Di', exact: true }).click()
  await expect(bo.post('Before anyone came')).toBeVisible()
  await bo.go('Home')
  await expect(bo.main).toContainText('All quiet')
})
