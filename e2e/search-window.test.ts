import { test } from 'vitest'
import { person } from './support/kith.ts'
import { newPage, serveScreens } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

let town

/** A town takes long to fill, so the tests share one. */
async function visit(context) {
  const page = await newPage(context)
  town ??= person('Ada').then((home) => serveScreens(home, ['demo', '--friends', '1']))
  await page.goto((await town).url)
  return new Screen(page, 'Robin')
}

test("a kit that is the demo town's is saved only after a warning", async (context) => {
  await (await visit(context)).saveKitDespite('fictional person')
})

test("in the demo town, the visitor searches a friend's archive, and makes and manages their own", async (context) => {
  const robin = await visit(context)
  const region = (name) => robin.main.getByRole('region', { name, exact: true })
  const search = async (query) => {
    await robin.go('Search')
    await robin.main.getByRole('searchbox').fill(query)
    await robin.page.keyboard.press('Enter')
  }

  await robin.go('Archives')
  await expect(region('The bakery notebook')).toContainText('Amara Okafor')
  await search('rye OR (apples baked)')
  await expect(robin.post('The rye')).toBeVisible()
  await expect(region('The bakery notebook').locator('mark')).toHaveText(['rye', 'Bake', 'apples', 'Baking'])
  await robin.audit()

  await robin.go('Archives')
  await button(robin.main, 'New collection').click()
  await box(robin.dialog, 'Name').fill('Workshop')
  await robin.dialog.getByText('Files', { exact: true }).click()
  await robin.attach(button(robin.dialog, 'Choose files'), [
    { name: 'gears.txt', mimeType: 'text/plain', buffer: Buffer.from('Oil the <b>chain</b>') },
    { name: 'scan.pdf', mimeType: 'application/pdf', buffer: Buffer.from('%PDF-1.4') },
  ])
  await robin.dialog.getByText('Advanced').click()
  await robin.audit()
  await button(robin.dialog, 'Create').click()
  await expect(robin.dialog).toContainText('scan.pdf Skipped.')
  await robin.finish('Done')
  await region('Workshop').getByText('1 of 1 person can search it').click()
  await button(region('Workshop'), 'Revoke').click()
  await expect(region('Workshop')).toContainText('0 of 1 person')
  await robin.audit()
  await search('chains')
  await expect(region('Workshop')).toContainText('Oil the <b>chain</b>')
  expect(robin.faults).toEqual([])
})
