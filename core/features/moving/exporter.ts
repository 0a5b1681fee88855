import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { renamePatiently } from '../../base/files/rename.ts'
import { viewAttachment } from '../../spaces/attachment.ts'
import { partsOf, type CommentRow } from '../threads/comments.ts'
import type { Services } from './module.ts'
import { EXPORT } from './own.ts'
import type { Skipped } from './source.ts'
import { exportPlans, exportTalk, named } from './together.ts'
import type { Exported, ExportedFile, ExportResult } from './views.ts'
import { Written } from './written.ts'

const PRIVATE = { folder: { recursive: true, mode: 0o700 }, file: { mode: 0o600 } }
/** A browser would run these when the page links to them. */
const ACTIVE = /^\.(x?html?|svgz?|xml|xht|m?js|s?html)$/i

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
  const { identity, store, people, downloads, feed, threads, profiles } = services
  await prepare(folder)
  const written = new Written(folder)
  const skipped: Skipped[] = []
  let files = 0
  const save = async (attachments: { id: string }[]): Promise<ExportedFile[]> => {
    const saved: ExportedFile[] = []
    for (const { id } of attachments) {
      try {
        const { type, name, alt } = downloads.describe(id)
        const ending = name === null ? `.${type.slice('image/'.length)}` : extname(name)
        const file = `media/${id}${/^\.\w{1,8}$/.test(ending) && !ACTIVE.test(ending) ? ending : '.bin'}`
        // An earlier copy stays whole if the file is out of reach halfway.
        const part = join(folder, 'media', `${id}.part`)
        await written.note(`media/${id}.part`)
        await writeFile(part, downloads.pieces(id), PRIVATE.file)
          .then(() => written.note(file))
          .then(() => renamePatiently(part, join(folder, file)))
          .finally(() => rm(part, { force: true }))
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
    comments: [],
    ...(await exportTalk(services, save)),
    ...exportPlans(services),
  }
  const verbatim = new Set<string>()
  for (const id of store.column<string>(
    'SELECT id FROM posts WHERE author = ? AND content NOT NULL ORDER BY time DESC',
    identity.id,
  )) {
    const { time, text, warning, own, group, attachments, album, imported } = feed.get(id)
    if (imported) verbatim.add(id)
    const comments = []
    for (const each of threads.get(id).comments)
      comments.push({
        author: named(each.author),
        time: each.time,
        text: each.text,
        attachments: await save(each.attachments),
      })
    const audience = group ? `the group ${group.name}` : (own?.audience ?? 'me')
    exported.posts.push({
      id,
      time,
      text,
      warning,
      audience,
      comments,
      attachments: await save(attachments),
      album: album?.id,
    })
  }
  for (const row of store.all<CommentRow & { post: string }>(
    'SELECT comments.* FROM comments JOIN posts ON posts.id = post WHERE comments.author = ? AND posts.author <> comments.author ORDER BY comments.time DESC',
    identity.id,
  )) {
    const attachments = await save(partsOf(row).attachments.map(viewAttachment))
    exported.comments.push({ post: row.post, time: iso(row.time), text: row.text, attachments })
  }
  const { pageOf } = await import('./page.ts')
  await writeFile(join(folder, 'index.html'), pageOf(exported, verbatim), PRIVATE.file)
  const spared = await written.removeStale(skipped.map(({ item }) => item))
  await writeFile(join(folder, EXPORT.file), JSON.stringify(exported, null, 2), PRIVATE.file)
  await written.finish(spared)
  return {
    posts: exported.posts.length,
    messages: [...exported.conversations, ...exported.chats].flatMap((each) => each.messages).length,
    files,
    skipped,
  }
}
