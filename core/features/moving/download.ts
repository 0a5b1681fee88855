/** Finds the posts in an archive, whichever network it is from. */
import { buffer } from 'node:stream/consumers'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { decodeText, encodingWarning } from '../../base/files/text.ts'
import { LIMITS } from '../../base/limits.ts'
import { quoted } from '../../base/text.ts'
import type { Archive, Entry } from './archive.ts'
import { facebook } from './facebook.ts'
import { instagram } from './instagram.ts'
import { leftOut } from './left-out.ts'
import { mastodon } from './mastodon.ts'
import { own } from './own.ts'
import type { Item, PostsFile, Skipped, Source } from './source.ts'
import { twitter } from './twitter.ts'

const SOURCES = [own, mastodon, twitter, facebook, instagram]

export interface Download {
  source: string
  /** Oldest first. */
  items: Item[]
  /** The keys of records that must not stay, if an earlier import brought them. */
  retracted: string[]
  /** The paths of the files of posts. */
  read: string[]
  skipped: Skipped[]
  warnings: string[]
  audienceNotes: string[]
}

const baseOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

export function notAnArchive(archive: Archive): KithError {
  const names = archive.only ? [archive.only] : [...archive.files.keys()]
  const message = names.some((name) => /posts(_\d+|_.*)\.html?$|your_posts\.html$/i.test(name))
    ? 'That is an HTML download from Facebook or Instagram. Ask for it again, with the format set to JSON.'
    : 'That holds no posts from Mastodon, Twitter/X, Facebook, Instagram or Kith. Choose the file that was downloaded, or its folder. Of a download in several parts, choose the folder that has them all.'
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
  const bytes = await buffer(file.read()).catch((cause: unknown) => {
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

/** Beside a file that was named alone, these still count, or a post could come in cut short or for too many. */
const COMPANIONS = /^(note|twitter[-_]circle)[-_]tweet/i

function pathsToRead({ files, only }: Archive): string[] {
  const all = [...files.keys()].filter(
    (path) => !baseOf(path).startsWith('._') && SOURCES.some((each) => each.files.test(path)),
  )
  const companions =
    only && twitter.files.test(only) ? all.filter((path) => COMPANIONS.test(path) && path !== only) : []
  return only ? [only, ...companions] : all.sort()
}

/** Each gets a time of its own, because posts that share one would be shown in any order. */
function inOrder(items: Item[]): Item[] {
  let last = -Infinity
  return items
    .sort((a, b) => a.time - b.time || (a.rank ?? 0) - (b.rank ?? 0))
    .map((item) => ({ ...item, time: (last = Math.max(item.time, last + 1)) }))
}

/** `undefined` when the archive has no file of posts. */
export async function readDownload(archive: Archive, encoding?: string): Promise<Download | undefined> {
  const [skipped, warnings, retracted]: [Skipped[], string[], string[]] = [[], [], []]
  const [paths, found] = [pathsToRead(archive), new Map<Source, PostsFile[]>()]
  for (const path of paths) {
    const json = await jsonIn(archive, path, encoding, warnings)
    const source = SOURCES.find((each) => each.records(json))
    if (source)
      getOrCreate(found, source, () => []).push({ name: baseOf(path), records: source.records(json) ?? [] })
    else if (!Array.isArray(json) || json.length > 0)
      skipped.push({ item: path, reason: 'It holds no posts.' })
  }
  if (found.size === 0) return undefined
  const items = new Map<string, Item>()
  for (const [source, files] of found) {
    const keyOf = (key: string): string => (source === own ? key : `${source.name} ${key}`)
    for (const item of source.read(files, (warning) => warnings.push(warning))) {
      if ('reason' in item) {
        skipped.push({ item: item.item, reason: item.reason })
        if (item.retracts) retracted.push(keyOf(item.retracts))
        continue
      }
      const [key, album] = [keyOf(item.key), item.album && { of: item.album.of && keyOf(item.album.of) }]
      const before = items.get(key)
      const distinct = new Map([...(before?.files ?? []), ...item.files].map((file) => [file.path, file]))
      items.set(key, {
        ...item,
        key,
        album,
        limited: item.limited || !!before?.limited,
        files: [...distinct.values()],
      })
    }
  }
  // Facebook also files a post's photos in an album, which must not show those of a post that was taken off the profile.
  const hidden = new Set(
    [...items.values()].flatMap(({ limited, files }) => (limited ? files.map(({ path }) => path) : [])),
  )
  for (const album of items.values().filter((each) => each.album && !each.limited)) {
    for (const { path } of album.files.filter((file) => hidden.has(file.path)))
      skipped.push({
        item: path,
        reason: 'It is left out of its album, because its post was not for everyone.',
      })
    album.files = album.files.filter(({ path }) => !hidden.has(path))
  }
  const posted = new Set(
    [...items.values()].flatMap(({ isLoose, files }) => (isLoose ? [] : files.map(({ path }) => path))),
  )
  const wanted = [...items.values()].filter(
    ({ isLoose, files }) => !isLoose || !posted.has(files[0]?.path ?? ''),
  )
  return {
    source: [...found.keys()].map(({ name }) => name).join(' and '),
    items: inOrder(wanted),
    retracted,
    read: paths,
    skipped,
    warnings,
    audienceNotes: [...found.keys()].flatMap(({ audienceNote }) => audienceNote ?? []),
  }
}

/** Every file but those that were `read`, and those of `items`. A file that was named alone has no others. */
export function unusedFiles(archive: Archive, read: string[], items: Item[]): Skipped[] {
  const find = fileFinder(archive)
  const used = new Set([
    ...read.map((path) => archive.files.get(path)),
    ...items.flatMap(({ files }) => files.map(({ path }) => find(path))),
  ])
  return archive.only
    ? []
    : leftOut([...archive.files].flatMap(([path, entry]) => (used.has(entry) ? [] : path)))
}

/** Looks a record's file up by as much of its path as fits, since either may have a prefix that the other lacks. */
export function fileFinder({ files }: Archive): (path: string) => Entry | undefined {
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
