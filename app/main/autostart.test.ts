import { appendFileSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { entryPath, entryStarts, removeEntry, writeEntry } from './autostart.ts'

const config = mkdtempSync(join(tmpdir(), 'kith-test-'))
afterAll(() => rmSync(config, { recursive: true }))
const path = entryPath('/profiles/ada', config)

test('an entry starts this copy of Kith for this profile, until it is removed', () => {
  writeEntry(path, '/opt/Kith/kith-desktop', ['--hidden'])
  expect(entryStarts(path, '/opt/Kith/kith-desktop')).toBe(true)
  expect(entryStarts(path, '/moved/kith-desktop')).toBe(false)
  expect(entryStarts(entryPath('/profiles/bo', config), '/opt/Kith/kith-desktop')).toBe(false)
  removeEntry(path)
  expect(entryStarts(path, '/opt/Kith/kith-desktop')).toBe(false)
})

test.each(['Hidden=true', 'X-GNOME-Autostart-enabled=false'])('a desktop switches it off with %s', (line) => {
  writeEntry(path, '/kith', [])
  appendFileSync(path, `${line}\n`)
  expect(entryStarts(path, '/kith')).toBe(false)
})

test("a folder's name stays one argument, whatever is in it", () => {
  writeEntry(path, '/my apps/kith', ['--home=/100% "a" $b `c` \\d\nHidden=true'])
  expect(readFileSync(path, 'utf8').split('\n').at(-2)).toBe(
    'Exec="/my apps/kith" "--home=/100%% \\\\"a\\\\" \\\\$b \\\\`c\\\\` \\\\\\\\d\\nHidden=true"',
  )
})
