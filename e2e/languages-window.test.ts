import { test } from 'vitest'
import { readCatalogue } from '../app/locales/tool/catalogues.ts'
import { Home, person } from './support/kith.ts'
import { openBrowser, openDesktop } from './support/windows.ts'
import { button, expect, Screen } from './window/screen.ts'

const arabic = { ...readCatalogue('window', 'ar'), ...readCatalogue('node', 'ar') }

test("a newcomer picks Arabic, and reads the node's refusal in it, mirrored and in Kith's own font", async (context) => {
  const { page } = await openBrowser(context, new Home(), ['app', '--no-demo'])
  const nur = new Screen(page, 'Nur')
  await button(page, 'Language: English').click()
  await nur.audit()
  await page.getByRole('menuitemradio', { name: 'العربية Model-translated' }).click()
  await expect(page.locator('html')).toHaveAttribute('dir', 'rtl')
  await page.getByRole('textbox').first().fill('\u200b')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('alert')).toContainText(arabic['Your name'])
  await expect(page.getByRole('alert')).not.toContainText('Type')
  const loadedFonts = () =>
    [...document.fonts].flatMap(({ family, status }) => (status === 'loaded' ? family : []))
  await expect.poll(async () => String(await page.evaluate(loadedFonts))).toContain('Noto Sans Arabic')
  await nur.audit()
  expect(nur.faults).toEqual([])
})

test("the desktop's menus follow the language, also after a restart", async (context) => {
  const home = await person('Ada')
  const labels = ({ Menu }) => Menu.getApplicationMenu().items.map(({ label }) => label)
  const edit = readCatalogue('desktop', 'de')['&Edit']
  const { app, page } = await openDesktop(context, home, ['--no-demo'])
  await page.evaluate(() => (location.hash = '/settings'))
  await button(page, 'Language: English').click()
  await page.getByRole('menuitemradio', { name: 'Deutsch' }).click()
  await expect.poll(() => app.evaluate(labels)).toContain(edit)
  await app.close()
  const again = await openDesktop(context, home, ['--no-demo'])
  expect(await again.app.evaluate(labels)).toContain(edit)
  await expect(again.page.locator('html')).toHaveAttribute('lang', 'de')
})
