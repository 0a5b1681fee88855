import { randomBytes } from 'node:crypto'
import { test } from 'vitest'
import { befriend, holder, Home, person } from './support/kith.ts'
import { openBrowser } from './support/windows.ts'
import { box, button, expect, Screen } from './window/screen.ts'

async function open(context, home) {
  const { page } = await openBrowser(context, home, ['app', '--no-demo'])
  return new Screen(page, home.name)
}

test('a family that is out of room is told so, told what helps, and sees it mended', async (context) => {
  const node = await holder()
  await node.home.json('budget', '4')
  const [home, bo] = await Promise.all(['Ada', 'Bo'].map((name) => person(name, '--peer', node.address)))
  await befriend(home, bo)
  const ada = await open(context, home)
  const post = async (text, bytes) => {
    await box(ada.composer, 'What would you like to share?').fill(text)
    const file = { name: `${text}.zip`, mimeType: 'application/zip', buffer: randomBytes(bytes) }
    await ada.attach(button(ada.composer, /file/i), file)
    await button(ada.composer, 'Post').click()
  }
  await post('The lake', 2_000_000)
  await expect(ada.post('The lake')).toContainText('Stored')
  await post('The summit', 1_500_000)
  const status = ada.page.getByRole('region', { name: 'Connection' })
  await expect(status).toContainText('Out of room')
  await expect(ada.post('The summit')).toContainText('Files waiting')
  expect(await home.json('storage')).toMatchObject({ onlyHere: [{ kind: 'post' }] })

  await status.getByRole('link', { name: 'What helps' }).click()
  const onlyHere = ada.main.getByRole('region', { name: 'Only on this device' })
  await expect(onlyHere.getByRole('link')).toContainText('The summit')
  await expect(onlyHere).toContainText('Delete posts with large files')
  await ada.audit()
  await ada.main.getByRole('region', { name: 'Your files' }).getByRole('link', { name: 'The lake' }).click()
  await ada.pick(button(ada.post('The lake'), 'Post options'), 'Delete')
  await ada.finish('Delete')
  await ada.go('Storage')
  await expect(onlyHere).toContainText('is also on another device')
  await ada.main.getByRole('radiogroup', { name: 'At most' }).getByText('500 MB').click()
  await expect(ada.main).toContainText('of 500 MB used')
  expect(ada.faults).toEqual([])
})

test('a forgotten passphrase leads to the phrase, in the window and in the terminal', async (context) => {
  const node = await holder()
  const home = Object.assign(new Home(), { env: { KITH_PASSPHRASE: 'forgotten' } })
  const { phrase } = await home.json('init', '--name', 'Ada', '--peer', node.address)
  await home.json('post', 'Still mine')
  home.env = { KITH_PASSPHRASE: 'forgotten too' }
  const restored = await home.run(['restore'], { input: phrase })
  expect(restored).toMatchObject({ status: 0, stderr: expect.stringContaining('set-aside-') })
  expect(await home.feed()).toEqual(['Still mine'])

  home.env = {}
  const ada = await open(context, home)
  await expect(button(ada.page, 'I forgot my passphrase')).toBeVisible()
  await button(ada.page, 'I forgot my passphrase').click()
  await box(ada.page, 'Recovery phrase').fill(phrase)
  await expect(ada.page.getByText('set aside, not deleted')).toBeVisible()
  await ada.audit()
  await button(ada.page, 'Restore').click()
  await expect(ada.post('Still mine')).toBeVisible()
})

test('a kit that names no peer is saved only after a warning', async (context) => {
  const ada = await open(context, await person('Ada'))
  await ada.saveKitDespite('names no other device')
})
