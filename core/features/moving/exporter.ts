import { mkdir, readdir, writeFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import type { PersonView } from '../../people/views.ts'
import type { Services } from './module.ts'
import { EXPORT } from './own.ts'
import type { Skipped } from './source.ts'
import type { Exported, ExportedFile, ExportResult } from './views.ts'
import { Written } from './written.ts'

const PRIVATE = { folder: { recursive: true, mode: 0o700 }, file: { mode: 0o600 } }
/** A browser would run these when the page links to them. */
const ACTIVE = /^\.(x?html?|svgz?|xml|xht|m?js|s?html)$/i

const named = ({ id, name }: PersonView): { id: string; name: string } => ({ id, name })

async function prepare(folder: string): Promise<void> {
  const there = await mkdir(folder, PRIVATE.folder).then(
    () => readdir(folder),
    (cause: unknown) =>
      Promise.reject(
        new KithError('file', `${folder} cannot be made into a folder. Choose another.`, { cause }),
      ),
  )
  if (there.length > 0 && !there.includes(EXPORT.file)) {
    throw new KithError('file', `${folder} already holds other files. Choose an empty folder, or a new one.`)
  }
  // Written first, so that an export that is cut off can be run again into the same folder.
  if (there.length === 0) await writeFile(join(folder, EXPORT.file), '', PRIVATE.file)
  await mkdir(join(folder, 'media'), PRIVATE.folder)
}

/** Writes everything of this account's, unencrypted: as JSON, its files, and a page to read them in. */
export async function exportTo(services: Services, folder: string): Promise<ExportResult> {
  const { identity, store, people, media, feed, threads, messages, profiles } = services
  await prepare(folder)
  const written = new Written(folder)
  const skipped: Skipped[] = []
  let files = 0
  const save = async (attachments: { id: string }[]): Promise<ExportedFile[]> => {
    const saved: ExportedFile[] = []
    for (const { id } of attachments) {
      try {
        const { data, type, name, alt } = await media.read(id)
        const ending = name === null ? `.${type.slice('image/'.length)}` : extname(name)
        const file = `media/${id}${/^\.\w{1,8}$/.test(ending) && !ACTIVE.test(ending) ? ending : '.bin'}`
        await written.note(file)
        await writeFile(join(folder, file), data, PRIVATE.file)
        saved.push({ file, type, name, alt, photo: name === null })
        files++
      } catch (error) {
        if (!(error instanceof KithError)) throw error
        skipped.push({ item: id, reason: error.message })
      }
    }
    return saved
  }

  const { person, fields } = profiles.get(undefined)
  const exported: Exported = {
    format: EXPORT.format,
    version: EXPORT.version,
    ...named(person),
    picture: (await save(person.avatar ? [{ id: person.avatar }] : []))[0] ?? null,
    fields,
    people: people.contacts().map(({ id, ownName, relation, circles, nickname, muted, blocked }) => ({
      id,
      name: ownName,
      relation,
      circles,
      nickname,
      muted,
      blocked,
    })),
    posts: [],
    comments: store
      .all<{ post: string; time: number; text: string }>(
        'SELECT post, comments.time, text FROM comments JOIN posts ON posts.id = post WHERE comments.author = ? AND posts.author <> comments.author ORDER BY 2 DESC',
        identity.id,
      )
      .map((comment) => ({ ...comment, time: iso(comment.time) })),
    conversations: [],
  }
  for (const id of store.column<string>(
    'SELECT id FROM posts WHERE author = ? AND content NOT NULL ORDER BY time DESC',
    identity.id,
  )) {
    const { time, text, warning, own, group, attachments } = feed.get(id)
    const comments = threads
      .get(id)
      .comments.map((each) => ({ author: named(each.author), time: each.time, text: each.text }))
    const audience = group ? `the group ${group.name}` : (own?.audience ?? 'me')
    exported.posts.push({ id, time, text, warning, audience, comments, attachments: await save(attachments) })
  }
  for (const { person: other } of messages.conversations()) {
    const said = []
    for (const { author, time, text, attachments } of messages.list(other.id)) {
      said.push({ author: named(author), time, text, attachments: await save(attachments) })
    }
    exported.conversations.push({ with: named(other), messages: said })
  }
  const { pageOf } = await import('./page.ts')
  await writeFile(join(folder, 'index.html'), pageOf(exported), PRIVATE.file)
  const spared = await written.removeStale(skipped.map(({ item }) => item))
  await writeFile(join(folder, EXPORT.file), JSON.stringify(exported, null, 2), PRIVATE.file)
  await written.finish(spared)
  return {
    posts: exported.posts.length,
    messages: exported.conversations.flatMap((each) => each.messages).length,
    files,
    skipped,
  }
}
