/** Finds the posts in an archive, whichever network it is from. */
import { KithError } from '../../base/errors.ts'
import { decodeText, encodingWarning } from '../../base/files/text.ts'
import { LIMITS } from '../../base/limits.ts'
import { quoted } from '../../base/text.ts'
import type { Archive } from './archive.ts'
import { facebook } from './facebook.ts'
import { mastodon } from './mastodon.ts'
import { own } from './own.ts'
import type { Item, Skipped, Source } from './source.ts'
import { twitter } from './twitter.ts'

const SOURCES = [own, mastodon, twitter, facebook]

export interface Download {
  source: string
  /** Oldest first. */
  items: Item[]
  skipped: Skipped[]
  warnings: string[]
}

const baseOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

function notAnArchive(archive: Archive): KithError {
  const names = archive.only ? [archive.only] : [...archive.files.keys()]
  const message = names.some((name) => /your_posts.*\.html?$/i.test(name))
    ? "That is Facebook's HTML download. Ask Facebook for it again, with the format set to JSON."
    : 'That holds no posts from Mastodon, Twitter/X, Facebook or Kith. Choose the file that was downloaded, or its folder.'
  return new KithError('bad-archive', message)
}

/** `undefined` when it does not even start like JSON. */
function parsePosts(path: string, file: string): unknown {
  // Twitter puts an assignment first. It is cut off, and never run.
  const text = file.trim().replace(/^[\w$. ]{1,200}=\s*(.*?);?$/s, '$1')
  if (!/^[[{]/.test(text)) return undefined
  try {
    return JSON.parse(text)
  } catch (cause) {
    throw new KithError('bad-archive', `${quoted(path)} is damaged or cut short. Download it again.`, {
      cause,
    })
  }
}

async function jsonIn(
  archive: Archive,
  path: string,
  encoding: string | undefined,
  warnings: string[],
): Promise<unknown> {
  const file = archive.files.get(path)
  if (!file || file.size > LIMITS.download.postsFileBytes) {
    throw new KithError(
      'too-large',
      `${quoted(path)} is larger than a file of posts can be. Check that it is the right one.`,
    )
  }
  const bytes = await file.read().catch((cause: unknown) => {
    throw new KithError('bad-archive', `${quoted(path)} cannot be unpacked. Download the archive again.`, {
      cause,
    })
  })
  try {
    const decoded = decodeText(bytes, encoding)
    const guess = encodingWarning(decoded)
    if (guess) warnings.push(`${path}: ${guess}`)
    return parsePosts(path, decoded.text)
  } catch (error) {
    // A file that is not text at all.
    throw error instanceof KithError && error.code === 'file' ? notAnArchive(archive) : error
  }
}

export async function readDownload(archive: Archive, encoding?: string): Promise<Download> {
  const isWanted = (path: string): boolean =>
    !baseOf(path).startsWith('._') && SOURCES.some(({ files }) => files.test(baseOf(path)))
  const items = new Map<string, Item>()
  const skipped: Skipped[] = []
  const warnings: string[] = []
  const found = new Set<Source>()
  for (const path of archive.only ? [archive.only] : [...archive.files.keys()].filter(isWanted).sort()) {
    const json = await jsonIn(archive, path, encoding, warnings)
    const source = SOURCES.find((each) => each.records(json))
    if (!source) {
      skipped.push({ item: path, reason: 'It holds no posts.' })
      continue
    }
    found.add(source)
    for (const [index, record] of (source.records(json) ?? []).entries()) {
      const item = source.read(record, `${baseOf(path)}, record ${index + 1}`)
      if ('reason' in item) {
        skipped.push(item)
        continue
      }
      const key = source === own ? item.key : `${source.name} ${item.key}`
      const files = [...(items.get(key)?.files ?? []), ...item.files]
      items.set(key, { ...item, key, files: [...new Map(files.map((file) => [file.path, file])).values()] })
    }
  }
  if (found.size === 0) throw notAnArchive(archive)
  const source = [...found].map(({ name }) => name).join(' and ')
  return { source, items: [...items.values()].sort((a, b) => a.time - b.time), skipped, warnings }
}

/** Looks a record's file up by as much of its path as fits, since either may have a prefix that the other lacks. */
export function fileFinder({ files }: Archive): (path: string) => ReturnType<Archive['files']['get']> {
  const byName = Map.groupBy(files.keys(), baseOf)
  return (path) => {
    const parts = path.split(/[/\\]/)
    const named = parts.includes('..') ? [] : (byName.get(parts.at(-1) ?? '') ?? [])
    // A name alone counts only when the record gives no more: many albums have a "1.jpg".
    for (let from = 0; from < Math.max(1, parts.length - 1); from++) {
      const ending = `/${parts.slice(from).join('/')}`
      const match = named.find((name) => `/${name}`.endsWith(ending))
      if (match) return files.get(match)
    }
    return undefined
  }
}
