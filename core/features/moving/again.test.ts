import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { World } from '../../sim/world.ts'

const world = new World()
const root = mkdtempSync(join(tmpdir(), 'kith-'))
let ada

beforeAll(async () => {
  await world.holder({ onDisk: false })
  ada = await world.person('Ada', { mode: 'command', length: 2 })
})
afterAll(async () => {
  await world.stop()
  rmSync(root, { recursive: true })
})

const post = async (text) =>
  (await ada.call('posts.create', { text, attachments: [{ name: 'a.txt', data: Buffer.from(text) }] })).id
const exportTo = (folder) => ada.call('export.run', { path: folder })
const media = (folder) =>
  readdirSync(join(folder, 'media'))
    .map((name) => readFileSync(join(folder, 'media', name), 'utf8'))
    .sort()

test('exporting again removes the files of deleted posts, and nothing that the person put there', async () => {
  const folder = join(root, 'again')
  const [regretted, kept] = [await post('regretted'), await post('kept')]
  await exportTo(folder)
  writeFileSync(join(folder, 'media', `${'a'.repeat(32)}.txt`), 'mine')
  writeFileSync(join(root, 'outside.txt'), 'outside')
  const json = JSON.parse(readFileSync(join(folder, 'kith.json'), 'utf8'))
  writeFileSync(join(folder, 'kith.json'), JSON.stringify({ ...json, picture: { file: '../outside.txt' } }))
  await ada.call('posts.delete', { post: regretted })
  await exportTo(folder)
  expect(media(folder)).toEqual(['kept', 'mine'])
  expect(readdirSync(root)).toContain('outside.txt')
  await ada.call('posts.delete', { post: kept })
})

test('exporting again also removes what an export that was cut off had written', async () => {
  const folder = join(root, 'cut')
  await exportTo(folder)
  const regretted = await post('regretted')
  rmSync(join(folder, 'index.html'))
  mkdirSync(join(folder, 'index.html'))
  await expect(exportTo(folder)).rejects.toMatchObject({ message: expect.stringContaining('EISDIR') })
  rmSync(join(folder, 'index.html'), { recursive: true })
  await ada.call('posts.delete', { post: regretted })
  await exportTo(folder)
  expect(media(folder)).toEqual([])
})
