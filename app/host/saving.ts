/** Writing attachments to the disk, in pieces, so that memory does not grow with a file. */
import { existsSync, lstatSync, statSync } from 'node:fs'
import { truncate, writeFile } from 'node:fs/promises'
import { join, parse } from 'node:path'
import type { Kith } from '../../core/api.ts'
import { KithError, toKithError } from '../../core/base/errors.ts'
import { renamePatiently } from '../../core/base/files/rename.ts'
import { LIMITS } from '../../core/base/limits.ts'
import type { AttachmentView } from '../../core/spaces/views.ts'
import { fileError } from './file-error.ts'

export const fileNameOf = ({ name, type }: AttachmentView): string =>
  name ?? `photo.${type.replace('image/', '').replace('jpeg', 'jpg')}`

/** The pieces from `first` up to `end`, with `ahead` more always being fetched. */
export async function* pieces(
  kith: Kith,
  id: string,
  first: number,
  end: number,
  ahead: number,
): AsyncGenerator<Uint8Array> {
  const asked: Promise<Uint8Array>[] = []
  for (let index = first; index < end || asked.length > 0;) {
    while (index < end && asked.length <= ahead) {
      const piece = kith.call('media.piece', { id, index: index++ })
      // The reader may stop, or an earlier piece fail, before this one is awaited.
      piece.catch(() => undefined)
      asked.push(piece)
    }
    yield await (asked.shift() as Promise<Uint8Array>)
  }
}

async function write(
  kith: Kith,
  { id, bytes, pieceBytes }: AttachmentView & { pieceBytes: number },
  path: string,
): Promise<void> {
  const from = (first: number): AsyncIterable<Uint8Array> =>
    pieces(kith, id, first, Math.ceil(bytes / pieceBytes), 3)
  if (bytes <= LIMITS.fileBytes) return writeFile(path, (await kith.call('media.read', { id })).data)
  // A pipe, a device or a link must not be replaced by a file.
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) return writeFile(path, from(0))
  const part = `${path}.${id.slice(0, 8)}.part`
  const whole = Math.floor((statSync(part, { throwIfNoEntry: false })?.size ?? 0) / pieceBytes)
  if (existsSync(part)) await truncate(part, whole * pieceBytes)
  await writeFile(part, from(whole), { flag: 'a' })
  renamePatiently(part, path)
}

/** A large file grows under another name, from which a save that was cut off goes on. */
export async function saveAttachment(kith: Kith, id: string, path: string): Promise<AttachmentView> {
  const { pieceBytes, ...attachment } = await kith.call('media.get', { id })
  await write(kith, { ...attachment, pieceBytes }, path).catch((cause: unknown) => {
    throw cause instanceof KithError ? cause : fileError('write', path, cause)
  })
  return attachment
}

/** Numbers them in order, and replaces nothing that is in the folder. One that is out of reach does not stop the rest. */
export async function saveAll(kith: Kith, ids: string[], folder: string): Promise<string[]> {
  const [saved, absent]: [string[], string[]] = [[], []]
  for (const [index, id] of ids.entries()) {
    const attachment = await kith.call('media.get', { id })
    const { name, ext } = parse(fileNameOf(attachment))
    const path = join(
      folder,
      `${String(index + 1).padStart(3, '0')} ${name} ${attachment.id.slice(0, 8)}${ext}`,
    )
    try {
      if (statSync(path, { throwIfNoEntry: false })?.size !== attachment.bytes)
        await saveAttachment(kith, id, path)
      saved.push(path)
    } catch (error) {
      if (toKithError(error).code !== 'unreachable') throw error
      absent.push(id)
    }
  }
  if (absent.length === 0) return saved
  throw new KithError(
    'unreachable',
    `Saved ${saved.length} of ${ids.length}. No peer has the others just now: save again later, to the same folder.`,
  )
}
