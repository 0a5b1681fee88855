/** The files of a download, whether it is a zip, a tar.gz, a folder or one file out of it. */
import { mkdtemp, open, readdir, rm, stat } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join, relative } from 'node:path'
import { createGunzip } from 'node:zlib'
import { createReadStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import { openPromise } from 'yauzl'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { quoted } from '../../base/text.ts'

export interface Entry {
  size: number
  read(): AsyncIterable<Uint8Array>
}

export interface Archive {
  /** By path, with forward slashes. */
  files: Map<string, Entry>
  /** Set when one file was named: the only one to read posts from. */
  only?: string
  close(): Promise<void>
}

const ESCAPES = /^([a-z]:)?[/\\]|(^|[/\\])\.\.([/\\]|$)/i

function escapes(name: string): KithError {
  return new KithError(
    'bad-archive',
    `The archive has a path that leads out of it: ${quoted(name)}. Download it again.`,
  )
}

/** Adds up an archive's entries, and throws as soon as they are more than any real download holds. */
function budgetFor(packedBytes: number): (name: string, size: number) => void {
  const { entries, bytes, ratio, anyRatioBytes } = LIMITS.download
  let [count, total] = [0, 0]
  return (name, size) => {
    if (ESCAPES.test(name)) throw escapes(name)
    if (
      ++count > entries ||
      (total += size) > Math.min(bytes, Math.max(anyRatioBytes, ratio * packedBytes))
    ) {
      throw new KithError(
        'too-large',
        'The archive expands to far more than a real download does, so it was not opened.',
      )
    }
  }
}

async function openZip(path: string, size: number): Promise<Archive> {
  const zip = await openPromise(path, { autoClose: false, lazyEntries: true })
  const archive: Archive = { files: new Map(), close: () => Promise.resolve(zip.close()) }
  const spend = budgetFor(size)
  try {
    for await (const entry of zip.eachEntry()) {
      spend(entry.fileName, entry.uncompressedSize)
      // yauzl stops a stream that gives more than its entry declared.
      const read = async function* (): AsyncIterable<Uint8Array> {
        yield* await zip.openReadStreamPromise(entry)
      }
      if (!entry.fileName.endsWith('/'))
        archive.files.set(entry.fileName, { size: entry.uncompressedSize, read })
    }
    return archive
  } catch (error) {
    zip.close()
    const [, name] = /^(?:invalid relative|absolute) path: (.*)/s.exec((error as Error).message) ?? []
    throw name === undefined ? error : escapes(name)
  }
}

/** Links are passed over, so nothing outside the folder can be posted. */
async function openFolder(root: string, { deep }: { deep: boolean }): Promise<Archive> {
  const files: Archive['files'] = new Map()
  const folders = [root]
  for (const folder of folders) {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name)
      if (entry.isDirectory() && (deep || folder !== root || /media|activity|posts|album/.test(entry.name)))
        folders.push(path)
      if (files.size + folders.length > LIMITS.download.entries) {
        throw new KithError(
          'too-large',
          "That folder holds too many files. Choose the download's own folder.",
        )
      }
      if (!entry.isFile()) continue
      files.set(relative(root, path).replaceAll('\\', '/'), {
        size: (await stat(path)).size,
        read: () => createReadStream(path),
      })
    }
  }
  return { files, close: () => Promise.resolve() }
}

/** A tar can only be read from its start, so it is unpacked to a private folder first. */
async function openTar(path: string, size: number): Promise<Archive> {
  const { extract } = await import('tar')
  const folder = await mkdtemp(join(tmpdir(), 'kith-import-'))
  const close = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 5 })
  try {
    // Measured before anything is written, padding included.
    const spend = budgetFor(size)
    let unpacked = 0
    await pipeline(createReadStream(path), createGunzip(), async (chunks: AsyncIterable<Buffer>) => {
      for await (const chunk of chunks) budgetFor(size)('', (unpacked += chunk.length))
    })
    let refusal: Error | undefined
    const filter = (name: string, entry: { size: number; type?: string }): boolean => {
      try {
        spend(name, entry.size)
      } catch (error) {
        refusal ??= error as Error
      }
      return !refusal && entry.type === 'File'
    }
    await extract({ file: path, cwd: folder, strict: true, filter })
    if (refusal) throw refusal
    return { ...(await openFolder(folder, { deep: true })), close }
  } catch (error) {
    await close()
    throw error
  }
}

async function signatureOf(path: string): Promise<string> {
  const file = await open(path)
  try {
    return (await file.read(Buffer.alloc(2))).buffer.toString('hex')
  } finally {
    await file.close()
  }
}

/** A large download comes as several zips, with the posts in one and their photos in the others. */
async function withZips(folder: Archive, root: string): Promise<Archive> {
  const zips: Archive[] = []
  for (const [name, { size }] of [...folder.files].filter(([each]) => /^[^/]+\.zip$/i.test(each))) {
    // One that cannot be opened stays among the files, and so is listed as left out.
    const zip = await openZip(join(root, name), size).catch(() => undefined)
    if (!zip) continue
    zips.push(zip)
    folder.files.delete(name)
    for (const [path, entry] of zip.files) folder.files.set(`${name}/${path}`, entry)
  }
  return { ...folder, close: async () => void (await Promise.all(zips.map((zip) => zip.close()))) }
}

export async function openArchive(path: string): Promise<Archive> {
  const found = await stat(path).catch(() => undefined)
  if (!found?.isDirectory() && !found?.isFile()) {
    throw new KithError('file', `There is no file or folder ${JSON.stringify(path)}. Check the path.`)
  }
  try {
    if (found.isDirectory()) return await withZips(await openFolder(path, { deep: true }), path)
    const signature = await signatureOf(path)
    if (signature === '504b') return await openZip(path, found.size)
    if (signature === '1f8b') return await openTar(path, found.size)
    return { ...(await openFolder(dirname(path), { deep: false })), only: basename(path) }
  } catch (cause) {
    if (cause instanceof KithError) throw cause
    const reason = (cause as Error).message.split('\n')[0]
    throw new KithError(
      'bad-archive',
      `${quoted(basename(path))} cannot be read (${reason}). Download it again.`,
      { cause },
    )
  }
}
