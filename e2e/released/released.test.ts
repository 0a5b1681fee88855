import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { surface } from './surface.ts'

const lists = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.txt'))

test.each(lists)('every call, field, export, command and flag in %s is still there', (list) => {
  const released = readFileSync(join(import.meta.dirname, list), 'utf8')
    .trim()
    .split(/\r?\n/)
  const today = new Set(surface())
  expect(released.filter((line) => !today.has(line))).toEqual([])
})
