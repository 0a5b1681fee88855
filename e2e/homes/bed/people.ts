/** What people do again and again in these tests. */
import { randomBytes } from 'node:crypto'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { scratch } from '../../support/processes.ts'
import type { Host } from './host.ts'

export function randomFile(bytes: number) {
  const path = join(scratch(), 'holiday.bin')
  writeFileSync(path, randomBytes(bytes))
  return path
}

/** The reader fetches the post's one file, and it is the one that was sent. */
export async function expectFile(reader: Host, text: string, sent: string) {
  const [{ id }] = (await reader.shows(text)).attachments
  const saved = join(scratch(), 'saved')
  await reader.json('save', id, saved)
  expect(readFileSync(saved).equals(readFileSync(sent))).toBe(true)
}

/** Says yes to the public network, and opens Kith. */
export async function openInPublic(...hosts: Host[]) {
  await Promise.all(
    hosts.map(async (host) => {
      expect(await host.json('network', 'public', 'on')).toEqual({ public: true })
      await host.open()
    }),
  )
}

export const closeAll = (...hosts: Host[]) => Promise.all(hosts.map((host) => host.close()))

/** Noise does not compress, so this stays far larger than a public relay allows. */
export async function randomPhoto() {
  const vips = await (await import('wasm-vips')).default({ dynamicLibraries: [] })
  const path = join(scratch(), 'view.jpg')
  const image = vips.Image.newFromMemory(randomBytes(3 * 1200 * 800), 1200, 800, 3, 'uchar')
  writeFileSync(path, image.writeToBuffer('.jpg'))
  vips.shutdown()
  return path
}
