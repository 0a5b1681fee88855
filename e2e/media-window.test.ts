import { randomBytes } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, test } from 'vitest'
import Vips from 'wasm-vips'
import { folder } from './support/downloads.ts'
import { befriend, holder, person } from './support/kith.ts'
import { scratch } from './support/processes.ts'
import { openBrowser, openDesktop } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

const vips = await Vips({ dynamicLibraries: [] })
const sample = (name) => join(import.meta.dirname, 'samples', name)
const file = (name, buffer) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(buffer) })
const photo = (n) => file(`${n}.jpg`, vips.Image.gaussnoise(320, 240, { mean: 20 * n }).jpegsaveBuffer())
let ada, bo

beforeAll(async () => {
  const { address } = await holder()
  ;[ada, bo] = [await person('Ada', '--peer', address), await person('Bo', '--peer', address)]
  await befriend(ada, bo)
}, 120_000)

async function open(context, home, args = []) {
  const { app, page } = await openDesktop(context, home, ['--no-demo', ...args])
  const screen = new Screen(page, home.name)
  await expect(screen.composer).toBeVisible()
  /** What the system's dialogs answer from now on. */
  const answer = (path) =>
    app.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath })
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [filePath] })
    }, path)
  const close = () => (expect(screen.faults).toEqual([]), app.close())
  return { screen, answer, close }
}

async function plays(player, from = 0) {
  await player.evaluate(
    (element, start) => ((element.muted = true), (element.currentTime = start), element.play()),
    from,
  )
  await expect.poll(() => player.evaluate((element) => element.currentTime)).toBeGreaterThan(from)
}

test('an album is checked as it is picked, lasts through a restart, and is leafed through, added to and saved', async (context) => {
  let { screen, close } = await open(context, ada)
  await screen.attach(
    button(screen.composer, 'Add photos or videos'),
    file('cut.jpg', photo(0).buffer.subarray(0, 300)),
  )
  await expect(screen.page.getByText(/"cut.jpg" is damaged/)).toBeVisible()
  const heic = file('IMG_1.HEIC', readFileSync(sample('phone.heic')))
  await screen.attach(button(screen.composer, 'Add photos or videos'), [
    heic,
    ...Array.from({ length: 11 }, (_, n) => photo(n)),
  ])
  await expect(box(screen.composer, /^Description of photo/)).toHaveCount(12)
  await box(screen.composer, 'Description of photo 1').fill('The flag')
  await button(screen.composer, 'Make it an album').click()
  await box(screen.composer, 'The album’s name').fill('Coast')
  await screen.audit()
  await close()

  ;({ screen, close } = await open(context, ada))
  await expect(box(screen.composer, 'Description of photo 1')).toHaveValue('The flag')
  await button(screen.composer, 'Post').click()
  await screen
    .post('Coast')
    .getByRole('link', { name: /^Coast/ })
    .click()
  await screen.attach(button(screen.main, 'Add photos or videos'), sample('phone.mov'))
  await button(screen.main, 'Add').click()
  await expect(screen.main).toContainText('13 photos')
  await expect.poll(async () => (await ada.call('status')).waiting).toBe(0)
  await close()

  const reader = await open(context, bo)
  screen = reader.screen
  await expect(screen.post('Added to the album')).toBeVisible()
  await screen.go('Photos')
  await expect(screen.main.getByRole('img', { name: 'The flag' })).toHaveCount(2)
  await screen.audit()
  await screen.main.getByRole('link', { name: /Coast/ }).click()
  await expect(screen.page).toHaveTitle('Coast · Kith')
  await button(screen.main, 'The flag').click()
  await screen.page.keyboard.press('ArrowRight')
  await expect(screen.dialog).toContainText('2 of 13')
  await screen.dialog.getByRole('img').dragTo(screen.dialog.getByRole('img'), {
    sourcePosition: { x: 400, y: 99 },
    targetPosition: { x: 99, y: 99 },
  })
  await expect(screen.dialog).toContainText('3 of 13')
  await screen.audit()
  const target = join(scratch(), 'saved')
  mkdirSync(target)
  await reader.answer(join(target, 'one.jpg'))
  await button(screen.dialog, 'Save').click()
  await expect.poll(() => readdirSync(target)).toEqual(['one.jpg'])
  await screen.finish('Close')
  await reader.answer(target)
  await button(screen.main, 'Save all').click()
  await expect(screen.page.getByText('Saved 13 files.')).toBeVisible()
  const saved = readdirSync(target).map((name) => readFileSync(join(target, name)))
  expect([saved.length, Buffer.concat(saved).includes('SecretCam')]).toEqual([14, false])
  await reader.close()
}, 300_000)

test('a clip plays and seeks in place, a voice message is recorded, and a large file is saved whole', async (context) => {
  const [large, copy] = [join(scratch(), 'scans.bin'), join(scratch(), 'copy.bin')]
  writeFileSync(large, randomBytes(27 * 2 ** 20))
  const { screen, answer, close } = await open(context, ada, ['--use-fake-device-for-media-stream'])
  await screen.draft('From the *ferry*, 2*3')
  await expect(screen.composer.getByRole('figure')).toContainText('From the ferry, 2*3')
  await screen.attach(button(screen.composer, 'Attach a file'), [sample('phone.mov'), large])
  await button(screen.composer, 'Post').click()
  await expect(screen.post('ferry').locator('video')).toHaveAttribute('poster', /^blob:/)
  await plays(screen.post('ferry').locator('video'), 1)
  await screen.audit()
  await answer(copy)
  await button(screen.post('ferry'), 'Save scans.bin').click()
  await expect(() => expect(readFileSync(copy).equals(readFileSync(large))).toBe(true)).toPass()

  await screen.page.evaluate((id) => (location.hash = `/messages/${id}`), bo.id)
  await button(screen.main, 'Record a voice message').click()
  await expect(button(screen.main, 'Stop recording')).toHaveText(/0:(0[2-9]|[1-5]\d)/)
  await button(screen.main, 'Stop recording').click()
  await button(screen.main, 'Send').click()
  await plays(screen.main.getByRole('log').locator('audio'))
  await expect.poll(async () => (await ada.call('status')).waiting).toBe(0)
  await close()
  expect(await bo.json('messages', 'Ada')).toMatchObject([
    { attachments: [{ type: 'audio/webm', clip: { width: 0 } }] },
  ])

  const { page, server } = await openBrowser(context, bo, ['app', '--no-demo'])
  const post = new Screen(page, 'Bo').post('ferry')
  await plays(post.locator('video'), 1)
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    button(post, 'Save scans.bin').click(),
  ])
  expect([
    download.suggestedFilename(),
    readFileSync(await download.path()).equals(readFileSync(large)),
  ]).toEqual(['scans.bin', true])
  await server.stop()
}, 300_000)

test('every other file is picked and saved through the desktop', async (context) => {
  const { screen, answer, close } = await open(context, ada)
  const visit = (path) => screen.page.evaluate((hash) => (location.hash = hash), path)
  await screen.go('Your profile')
  await button(screen.main, /picture/i).click()
  await screen.attach(button(screen.dialog, 'Choose a photo'), sample('phone.heic'))
  await expect(screen.dialog.locator('.avatar img')).toHaveJSProperty('naturalWidth', 96)
  await screen.finish('Save')

  await screen.go('Matching')
  await button(screen.main, /^Import/).click()
  await screen.attach(button(screen.dialog, 'Choose a file'), file('a.csv', 'Imię;Adres\nAl;al@example.org'))
  await button(screen.dialog, 'Import').click()
  await expect(screen.dialog).toContainText(/E-mail addresses: .Adres/)
  await screen.finish('Done')

  await button(screen.main, 'New directory').click()
  await screen.attach(button(screen.dialog, 'Choose a file'), file('choir.csv', 'Name,Voice\nAl,bass'))
  await expect(screen.dialog).toContainText('choir.csv')
  await screen.finish('Close')

  await screen.go('Archives')
  await button(screen.main, 'New collection').click()
  await screen.dialog.getByText('Files', { exact: true }).click()
  await screen.attach(button(screen.dialog, 'Choose files'), file('one.txt', 'plums'))
  await expect(screen.dialog).toContainText('1 file')
  await screen.attach(button(screen.dialog, 'Choose a folder'), folder({ 'a.txt': 'a', 'b.txt': 'b' }))
  await expect(screen.dialog).toContainText(/[23] files/)
  await screen.finish('Close')

  await visit(`/groups/${(await ada.call('groups.create', { name: 'Club' })).id}`)
  await screen.pick(button(screen.main, 'Group options'), 'Description and picture')
  await screen.attach(button(screen.dialog, 'Choose a photo'), sample('phone.heic'))
  await expect(screen.dialog).toContainText('phone.heic')
  await screen.finish('Save')
  expect((await ada.call('groups.get', { group: 'Club' })).picture).not.toBeNull()

  await screen.go('Settings')
  const kit = join(scratch(), 'kit.txt')
  await answer(kit)
  await button(screen.main, 'Save a recovery kit').click()

  await expect(() => expect(readFileSync(kit, 'utf8')).toContain(ada.phrase.split(' ')[0])).toPass()

  await visit('/moving')
  const download = folder({
    'your_posts_1.json': JSON.stringify([{ timestamp: 1e9, data: [{ post: 'An *old* post' }] }]),
  })
  const [moveIn, moveOut] = ['Move in', 'Move out'].map((name) => screen.main.getByRole('region', { name }))
  for (const [label, path] of [
    ['Choose a folder', download],
    ['Choose a file', join(download, 'your_posts_1.json')],
  ]) {
    await answer(path)
    await button(moveIn, label).click()
    await expect(box(moveIn, 'The download, or its folder')).toHaveValue(path)
  }
  for (const step of ['Look inside', 'Import']) await button(moveIn, step).click()
  await expect(moveIn).toContainText('Imported 1 post.')
  await answer(join(scratch(), 'export'))
  await button(moveOut, 'Choose a folder').click()
  await button(moveOut, 'Export').click()
  await expect(moveOut).toContainText('Exported')
  await screen.go('Search')
  await screen.main.getByRole('searchbox').fill('old')
  await expect(screen.post('An *old* post')).toBeVisible()
  await close()
}, 300_000)
