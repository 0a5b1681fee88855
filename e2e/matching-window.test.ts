import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { befriend, holder, person } from './support/kith.ts'
import { scratch } from './support/processes.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

const TABLE = 'Name,Firm,Phone\nSeán Daly,Smith and Sons,020 7946 0001\nZoë Berg,Smith and Sons,020 7946 0002'

async function twoFriends() {
  const node = await holder()
  const [home, bo] = await Promise.all(
    ['Ada', 'Bo'].map((name) => person(name, '--length', '2', '--peer', node.address)),
  )
  await befriend(home, bo)
  return { node, home, bo }
}

async function openBo(ada: Screen) {
  await ada.go('Friends')
  await ada.main.getByRole('link', { name: 'Bo' }).first().click()
}

test('answers from a friend who was away show by themselves, and an owner changes who may ask', async (context) => {
  const { node, home, bo } = await twoFriends()
  const table = join(scratch(), 'club.csv')
  writeFileSync(table, TABLE)
  await home.json('directory', 'create', 'Staff', table, '--box', node.address, '--authority', 'me')
  await bo.json('directory', 'create', 'Club', table, '--box', node.address)
  await Promise.all([home.json('interests', 'set', 'Chess'), bo.json('interests', 'set', 'Chess', 'Golf')])
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const ada = new Screen(page, 'Ada')
  const [club, staff, common] = ['Club', 'Staff', 'In common'].map((name) => ada.circle(name))
  const look = (name) => ada.inspect(`matching-${name}`)

  await ada.go('Matching')
  await expect(ada.main.getByRole('heading', { name: /^(Club|Staff)$/ })).toHaveText(['Club', 'Staff'])
  await box(club, 'Name').fill('sean daly')
  await box(club, 'Phone').fill('(020) 79460001')
  await button(club, 'Look up').click()
  await expect(club).toContainText('is away')
  await expect(club.getByText(node.address)).toBeHidden()
  await look('waiting')
  await page.reload()
  await expect(box(club, 'Name')).toHaveValue('sean daly')

  await openBo(ada)
  await expect(common).toContainText('once they have been online')
  await button(common, 'Compare interests').click()
  await button(ada.dialog, 'Agree and compare').click()
  await expect(ada.dialog).toContainText('Waiting for')
  await look('asked')
  await bo.run(['interests', 'match', 'Ada'])
  await expect(ada.dialog.getByRole('listitem')).toHaveText(['Chess'])
  await ada.finish('Close')
  await expect(common).toContainText('No mutual friends')
  await expect(common).toContainText('You share 1 interest')
  await common.scrollIntoViewIfNeeded()
  await look('in-common')

  await ada.go('Matching')
  await expect(club.getByRole('cell')).toHaveText(['Seán Daly', 'Smith and Sons', '020 7946 0001'])
  await club.getByText('Technical details').click()
  await expect(club.getByText(node.address)).toBeVisible()
  await look('answered')

  await button(staff, 'Allow a look-up').click()
  await ada.pick(button(ada.dialog, 'Choose a friend'), 'Bo')
  await box(ada.dialog, 'Name').fill('Zoe Berg')
  await box(ada.dialog, 'Firm').fill('Smith and Sons')
  await button(ada.dialog, 'Allow').click()
  await expect(ada.dialog).toContainText('every row where "Name" is "Zoe Berg"')
  await look('allow')
  await ada.finish('Allow the wider question')
  const query = 'firm=Smith and Sons and name=Zoë Berg'
  expect(await bo.json('directory', 'query', 'Staff', query)).toHaveLength(1)

  const audience = staff.getByRole('group', { name: 'Who can look things up' })
  await expect(audience).toContainText('All friends')
  await button(audience, 'Change').click()
  await ada.choose(ada.dialog, 'Only me')
  await look('audience')
  await ada.finish('Save')
  await expect(audience).toContainText('Only me')
  await button(staff, 'Write a query').click()
  await box(staff, 'Query').fill('phone=(020) 7946 0002')
  await button(staff, 'Look up').click()
  await expect(staff.getByRole('cell').first()).toHaveText('Zoë Berg')
  await look('query')
  await button(staff, 'Update').click()
  await look('update')
  await ada.finish('Update')
  expect(ada.faults).toEqual([])
}, 360_000)

test('a refusal that comes later is shown, and the friend is not asked again unbidden', async (context) => {
  const { home, bo } = await twoFriends()
  await bo.json('matching', '--no-answers')
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  const ada = new Screen(page, 'Ada')
  const common = ada.circle('In common')
  await openBo(ada)
  await expect(common).toContainText('once they have been online')
  await ada.go('Home')
  await bo.json('sync')
  await openBo(ada)
  await expect(common).toContainText('turned off')
  await page.reload()
  await expect(common).toContainText('turned off')
  await button(common, 'Check again').click()
  await expect(common).toContainText('once they have been online')
}, 360_000)
