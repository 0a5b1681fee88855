/** Other networks' downloads, as a folder, a zip or a tarball. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { crc32, deflateRawSync } from 'node:zlib'
import { create } from 'tar'
import { afterAll } from 'vitest'

export const root = mkdtempSync(join(tmpdir(), 'kith-'))
let made = 0

afterAll(() => rmSync(root, { recursive: true }))

export function folder(files) {
  const path = join(root, String(made++))
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true })
    writeFileSync(join(path, name), data)
  }
  return path
}

/** By hand, because a library would refuse to write the bad ones. */
export function zip(files) {
  const [bodies, index] = [[], []]
  const numbers = (...fields) =>
    Buffer.concat(fields.map(([size, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, size)))
  for (const [name, contents] of Object.entries(files)) {
    const [data, packed] = [Buffer.from(contents), deflateRawSync(contents)]
    const shared = numbers(
      [2, 20],
      [2, 0],
      [2, 8],
      [4, 0],
      [4, crc32(data)],
      [4, packed.length],
      [4, data.length],
      [2, name.length],
      [2, 0],
    )
    const place = numbers([2, 0], [4, 0], [4, 0], [4, Buffer.concat(bodies).length])
    index.push(numbers([4, 0x02014b50], [2, 20]), shared, place, Buffer.from(name))
    bodies.push(numbers([4, 0x04034b50]), shared, Buffer.from(name), packed)
  }
  const [body, list, count] = [Buffer.concat(bodies), Buffer.concat(index), Object.keys(files).length]
  const end = numbers(
    [4, 0x06054b50],
    [4, 0],
    [2, count],
    [2, count],
    [4, list.length],
    [4, body.length],
    [2, 0],
  )
  return join(folder({ 'download.zip': Buffer.concat([body, list, end]) }), 'download.zip')
}

export async function tarball(files) {
  const file = join(root, `${made++}.tar.gz`)
  await create({ gzip: true, file, cwd: folder(files) }, Object.keys(files))
  return file
}
