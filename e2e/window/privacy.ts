import { PHOTO, test } from './cast.ts'
import { box, button, expect } from './screen.ts'

/** Quotes and a keyword, which an audience expression must carry as a plain name. */
const CLUB = 'Tea "and" books'

const fill = (owner, circle, ...who) => owner.call('circles.add', { circle, who })

test('a post to a circle reaches its members and nobody else', async ({ ada, bo, cy }) => {
  await cy.go('Friends')
  await ada.makeCircle('Family')
  await ada.addToCircle('Family', bo)
  await ada.draft('Lunch on Sunday', ['Family'])
  await expect(ada.composer.getByRole('status')).toHaveText('1 of your 2 friends can read it')
  await expect(ada.composer.getByRole('list', { name: 'Readers' }).getByRole('listitem')).toHaveText(['Bo'])
  await ada.audit()
  await button(ada.composer, 'Post').click()
  await expect(bo.post('Lunch on Sunday')).toBeVisible()

  // Once the later post has come, the earlier one would have too.
  await ada.write('Hello to all', 'All friends')
  await expect(cy.link('Home')).toContainText('new')
  await cy.go('Home')
  await expect(cy.post('Hello to all')).toBeVisible()
  await expect(cy.post('Lunch on Sunday')).toHaveCount(0)
  await expect(cy.link('Home')).not.toContainText('new')
})

test('friends join a circle by dragging or by keyboard, after a question about history', async ({
  ada,
  cy,
}) => {
  await fill(ada, 'Family', 'Bo')
  await ada.publish('Lunch on Sunday', 'Family')
  await ada.publish('Hello to all')
  await ada.makeCircle(CLUB)
  await ada.main.getByRole('row', { name: 'Bo' }).dragTo(ada.circle(CLUB))
  await expect(ada.dialog.getByRole('checkbox', { name: /earlier posts/ })).toBeChecked()
  await ada.audit()
  await ada.finish('Add')
  await expect(ada.circle(CLUB).getByRole('list')).toContainText('Bo')

  await button(ada.circle('Family'), 'Add someone').press('Enter')
  await ada.page.getByRole('searchbox', { name: 'Type a name' }).pressSequentially('c')
  await expect(ada.page.getByRole('menuitem', { name: 'Cy' })).toHaveAttribute('data-focused')
  await ada.page.keyboard.press('Enter')
  await ada.dialog.getByRole('checkbox').press('Space')
  await button(ada.dialog, 'Add').press('Enter')
  await expect(ada.circle('Family').getByRole('listitem')).toHaveText(['Bo', 'Cy'])
  await ada.audit()

  await ada.write('Cy has joined us', ['Family'])
  await expect(cy.post('Cy has joined us')).toBeVisible()
  await cy.post('Cy has joined us').getByRole('link', { name: 'Ada' }).click()
  await expect(cy.post('Hello to all')).toBeVisible()
  await expect(cy.post('Lunch on Sunday')).toHaveCount(0)
})

test('any of, all of and except choose exactly the faces that they show', async ({ ada, cy }) => {
  await fill(ada, 'Family', 'Bo', 'Cy')
  await fill(ada, CLUB, 'Bo')
  const readers = ada.composer.getByRole('list', { name: 'Readers' }).getByRole('listitem')
  await ada.draft('A surprise for @Bo!', [])
  await expect(button(ada.composer, 'Post')).toBeDisabled()
  await ada.addChip(ada.composer, 'Any of', 'Family')
  await expect(readers).toHaveText(['Bo', 'Cy'])
  await ada.addChip(ada.composer, 'All of', CLUB)
  await expect(readers).toHaveText(['Bo'])
  await button(ada.composer, `Remove ${CLUB}`).click()
  await ada.addChip(ada.composer, 'Except', 'Bo')
  await expect(readers).toHaveText(['Cy'])
  await expect(ada.composer).toContainText('who will not be able to read this')
  await button(ada.composer, 'Post').click()
  await expect(ada.post('A surprise')).toContainText('1 reader')
  await expect(cy.post('A surprise')).toBeVisible()
})

test('a post says who can really read it, also after someone has left its circle', async ({ ada }) => {
  await fill(ada, 'Family', 'Bo', 'Cy')
  await ada.publish('Cy has joined us', 'Family')
  await ada.go('Circles')
  await button(ada.circle('Family'), 'Remove Cy').click()
  await ada.finish('Take out')
  await expect(ada.circle('Family').getByRole('listitem')).toHaveText(['Bo'])
  await ada.go('Home')
  await button(ada.post('Cy has joined us'), /2 readers/).click()
  await expect(ada.dialog.getByRole('listitem').filter({ hasText: 'still has the key' })).toHaveText([/^Cy/])
  await ada.audit()
  await ada.finish('Close')
})

test('each detail of a profile has its own audience', async ({ ada, bo, cy }) => {
  await fill(ada, 'Family', 'Bo')
  await ada.publish('Hello to all')
  await cy.post('Hello to all').getByRole('link', { name: 'Ada' }).click()
  await ada.go('Your profile')
  for (const [label, value, to] of [
    ['Phone', '555 0100', ['Family']],
    ['About', 'Keeps bees', 'Public'],
  ]) {
    await button(ada.main, 'Add a detail').click()
    await box(ada.dialog, 'What is it?').fill(label)
    await box(ada.dialog, 'What should it say?').fill(value)
    await ada.choose(ada.dialog, to)
    if (label === 'About') await ada.audit()
    await ada.finish('Save')
  }
  await button(ada.main, 'Picture').click()
  await ada.attach(button(ada.dialog, 'Choose a photo'), PHOTO)
  await ada.finish('Save')
  await ada.audit()

  await bo.post('Hello to all').getByRole('link', { name: 'Ada' }).click()
  await expect(bo.main).toContainText('555 0100')
  await expect(bo.main.locator('.avatar.large img')).toBeVisible()
  await bo.audit()
  await expect(cy.main).toContainText('Keeps bees')
  await expect(cy.main).not.toContainText('555 0100')
})

test('View as shows what a stranger gets, and what each friend can read', async ({ ada }) => {
  // Enough to fill the eight tiles that a stranger's view has.
  for (const text of ['One', 'Two', 'Three']) await ada.publish(text)
  await fill(ada, 'Family', 'Bo', 'Cy')
  await ada.publish('Cy has joined us', 'Family')
  await ada.publish('A surprise for Bo', 'Family and not @Bo')
  await ada.call('profile.addField', { label: 'Phone', value: '555 0100', to: 'Family' })
  await ada.call('profile.addField', { label: 'About', value: 'Keeps bees', to: 'public' })

  await ada.write('Honey for sale', 'Public')
  await expect(ada.post('Honey for sale')).toContainText('Stored')
  await ada.go('View as')
  await expect(ada.post('')).toHaveText([/Honey for sale/])
  await expect(ada.main).toContainText('Keeps bees')
  await expect(ada.main).not.toContainText('555 0100')
  const sealed = ada.main.getByRole('list', { name: 'Sealed items' }).getByRole('listitem')
  await expect(sealed).toHaveCount(8)
  expect(new Set(await sealed.allTextContents()).size).toBe(1)
  await ada.audit()

  await ada.main.getByRole('link', { name: 'Bo', exact: true }).click()
  await expect(ada.main).toContainText('555 0100')
  await expect(ada.post('Cy has joined us')).toBeVisible()
  await expect(ada.post('A surprise')).toHaveCount(0)
})

test('a circle can be renamed and deleted', async ({ ada }) => {
  await fill(ada, 'Family', 'Bo')
  await fill(ada, CLUB, 'Bo')
  await ada.go('Circles')
  await ada.pick(button(ada.main, `Options for ${CLUB}`), 'Rename')
  await box(ada.dialog, 'Name').fill('Readers')
  await ada.finish('Save')
  await ada.pick(button(ada.main, 'Options for Readers'), 'Delete')
  await ada.finish('Delete')
  await expect(ada.main.getByRole('heading', { level: 2 })).toHaveText(['Family'])
})
