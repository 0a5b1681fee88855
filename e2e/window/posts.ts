import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from '../support/processes.ts'
import { PHOTO, test } from './cast.ts'
import { box, button, expect } from './screen.ts'

const WRITER = 'What would you like to share?'

test('a post carries Markdown, links, hashtags and a completed mention', async ({ ada, bo }) => {
  await ada.draft('**Crème** brûlée at https://kith.example/menu. #dessert with ', 'All friends')
  await box(ada.composer, WRITER).press('End')
  await ada.page.keyboard.type('@b')
  await expect(ada.page.getByRole('option')).toHaveText(['Bo'])
  await ada.audit()
  await ada.page.keyboard.press('Enter')
  await ada.page.keyboard.press('ControlOrMeta+Enter')

  const post = bo.post('brûlée')
  await expect(post.locator('strong')).toHaveText('Crème')
  await expect(post.getByRole('link', { name: '@Bo' })).toBeVisible()
  await bo.app.evaluate(
    ({ shell }) => void (shell.openExternal = async (url) => void (globalThis.opened = url)),
  )
  await post.getByRole('link', { name: 'https://kith.example/menu' }).click()
  await expect.poll(() => bo.app.evaluate(() => globalThis.opened)).toBe('https://kith.example/menu')
  await post.getByRole('link', { name: '#dessert' }).click()
  await expect(bo.main.getByRole('searchbox')).toHaveValue('#dessert')
  await expect(bo.post('')).toHaveText([/brûlée/])
})

test('search ignores case and accents, and says when it finds nothing', async ({ ada, bo }) => {
  await ada.publish('**Crème** brûlée for dessert')
  await ada.publish('Crème fraîche')
  await expect(bo.post('')).toHaveCount(2)
  await bo.go('Search')
  await bo.main.getByRole('searchbox').fill('zeppelin')
  await expect(bo.main).toContainText('Nothing found')
  await bo.main.getByRole('searchbox').fill('CREME brul')
  await expect(bo.post('')).toHaveText([/brûlée/])
  await expect(bo.post('').locator('mark')).toHaveText([/crème/i, 'brûlée'])
  await bo.audit()
})

test('photos come by picker, drop and paste, and stay behind their warning', async ({ ada, bo }) => {
  await ada.draft('From the hives')
  await ada.attach(button(ada.composer, 'Add photos or videos'), PHOTO)
  await box(ada.composer, 'Description of photo 1').fill('A green tile')
  await box(ada.composer, WRITER).evaluate(
    (area, bytes) => {
      const data = new DataTransfer()
      data.items.add(new File([Uint8Array.from(bytes)], 'more.png', { type: 'image/png' }))
      area.dispatchEvent(new DragEvent('drop', { dataTransfer: data, bubbles: true, cancelable: true }))
      area.dispatchEvent(
        new ClipboardEvent('paste', { clipboardData: data, bubbles: true, cancelable: true }),
      )
    },
    [...PHOTO.buffer],
  )
  await expect(box(ada.composer, /^Description of photo/)).toHaveCount(3)
  await ada.attach(button(ada.composer, 'Attach a file'), {
    name: 'yield.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from('jars\n12\n'),
  })
  await button(ada.composer, 'Content warning').click()
  await box(ada.composer, 'What should readers be warned of?').fill('Bees, close up')
  await ada.audit()
  await button(ada.composer, 'Post').click()

  const post = bo.post('Bees, close up')
  await expect(post).toBeVisible()
  await expect(post).not.toContainText('From the hives')
  await expect(post.locator('.photos')).toHaveCount(0)
  await button(post, 'Show').click()
  await expect(post.locator('.photos img')).toHaveCount(3)
  await bo.audit()
  await post.getByRole('img', { name: 'A green tile' }).click()
  await expect(bo.dialog.getByRole('img')).toHaveJSProperty('naturalWidth', 512)
  await bo.page.keyboard.press('ArrowRight')
  await expect(bo.dialog.getByRole('status')).toHaveText('2 of 3')
  await bo.audit()
  await bo.finish('Close')

  const filePath = join(scratch(), 'saved')
  await bo.app.evaluate(
    ({ dialog }, filePath) => void (dialog.showSaveDialog = async () => ({ filePath })),
    filePath,
  )
  await button(post, 'Save yield.csv').click()
  await expect(() => expect(readFileSync(filePath, 'utf8')).toBe('jars\n12\n')).toPass()
})

test('a post that is refused stays in the composer', async ({ ada }) => {
  const long = 'word '.repeat(10_001)
  await ada.write(long)
  await expect(ada.page.getByRole('alertdialog').filter({ hasText: 'the limit is 50,000' })).toBeVisible()
  await expect(box(ada.composer, WRITER)).toHaveValue(long)
})

test('an edit and a deletion reach the reader', async ({ ada, bo }) => {
  await ada.write('Meet at nine')
  await expect(bo.post('Meet at nine')).toBeVisible()
  await ada.pick(button(ada.post('Meet at nine'), 'Post options'), 'Edit')
  await box(ada.dialog, 'Your post').fill('Meet at ten')
  await ada.audit()
  await ada.page.keyboard.press('ControlOrMeta+Enter')
  await expect(button(ada.post('Meet at ten'), 'Post options')).toBeFocused()
  await expect(bo.post('Meet at ten')).toContainText('Edited')
  await ada.pick(button(ada.post('Meet at ten'), 'Post options'), 'Delete')
  await ada.finish('Delete')
  await expect(bo.post('Meet at')).toHaveCount(0)
})

test('the feed holds still under a reader who has scrolled, and offers what is new', async ({
  ada,
  bo,
  onTestFinished,
}) => {
  for (const dish of ['Soup', 'Pie', 'Crème brûlée', 'Tea'])
    await ada.publish(`${dish}${'\n\nand more'.repeat(4)}`)
  await expect(bo.post('Tea')).toBeVisible()
  const size = await bo.page.evaluate(() => ({ width: innerWidth, height: innerHeight }))
  onTestFinished(() => bo.page.setViewportSize(size))
  await bo.page.setViewportSize({ width: 1000, height: 600 })
  const reading = bo.post('brûlée')
  await bo.main.locator('.page').evaluate((page) => page.scrollTo(0, 400))
  await reading.focus()
  await reading.evaluate((post) => post.scrollIntoView())
  await expect(bo.composer).not.toBeInViewport()
  const before = await reading.boundingBox()
  await ada.write('Hot off the press')
  await expect(button(bo.main, '1 new post')).toBeVisible()
  expect(await reading.boundingBox()).toEqual(before)

  await reading.press('Enter')
  await expect(bo.page).toHaveTitle('A post · Kith')
  await button(bo.main, 'Back').click()
  await expect(bo.page).toHaveTitle('Home · Kith')
  expect(await reading.boundingBox()).toEqual(before)
  await button(bo.main, '1 new post').click()
  await expect(bo.post('Hot off the press')).toBeInViewport()
})

test('the keyboard alone gets around', async ({ ada, bo }) => {
  for (const text of ['One', 'Two']) await ada.publish(text)
  await expect(bo.post('')).toHaveCount(2)
  const { keyboard } = bo.page
  await keyboard.type('jj')
  await expect(bo.post('').nth(1)).toBeFocused()
  // A menu gives the focus back.
  const options = button(bo.post('').nth(1), 'Post options')
  await options.press('Enter')
  await expect(bo.page.getByRole('menuitem').first()).toBeFocused()
  await keyboard.press('Escape')
  await expect(options).toBeFocused()
  await keyboard.type('gf')
  await expect(bo.page).toHaveTitle('Friends · Kith')
  await keyboard.type('?')
  await expect(bo.dialog).toContainText('Write a post')
  await bo.audit()
  await keyboard.press('Escape')
  await expect(bo.dialog).toHaveCount(0)
  await keyboard.type('n')
  await expect(box(bo.composer, WRITER)).toBeFocused()
})
