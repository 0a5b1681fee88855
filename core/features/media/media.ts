import { lookup } from 'mrmime'
import type { Pool } from '../../../wasm/pool.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkLength, quoted } from '../../base/text.ts'
import type { BlobRef } from '../../network/blobs.ts'
import {
  ATTACHMENT,
  attachmentId,
  plainFileName,
  viewAttachment,
  type Attachment,
} from '../../spaces/attachment.ts'
import type { AttachmentView, Waiting } from '../../spaces/views.ts'
import type { Upload } from './api.ts'
import type { Services } from './module.ts'
import { cleanPhoto, photoFormat, type Photo } from './photo.ts'

/** The placeholder owner of an attachment whose post or message has not been saved yet. */
const UNATTACHED = ''

const ABSENT = 'No peer has that attachment just now. Try again later.'
const TEXT_ONLY =
  'That attachment has to wait: the routers allow no direct link, and the public relay carries only text. ' +
  'It would help to forward a port at either end, or to connect to a Kith node that both can reach.'

function checkSize({ name, data }: Pick<Upload, 'name' | 'data'>, most: number): void {
  if (data.length <= most) return
  const [has, limit] = [data.length, most].map((bytes) => `${Math.ceil(bytes / 2 ** 20)} MB`)
  throw new KithError(
    'too-large',
    `${quoted(name)} is ${has}, and the limit is ${limit}. Choose a smaller file.`,
  )
}

async function clean(pool: Pool, upload: Upload, edge: number): Promise<Photo | undefined> {
  const format = photoFormat(upload.data)
  if (!format) return undefined
  checkSize(upload, LIMITS.photoInputBytes)
  const photo = await cleanPhoto(pool, { data: upload.data, format, edge })
  if (photo) return photo
  // Sending it as a plain file would send its location too.
  const message = `${quoted(upload.name)} is damaged, too large, or a kind of photo that Kith cannot clean. Save it as JPEG or PNG.`
  throw new KithError('bad-image', message)
}

/** Checks, cleans and stores every attachment, and reads them back. */
export class Media extends Part<Services> {
  /** The ids of the attachments whose post or message is still being made. */
  readonly #attaching = new Set<string>()

  constructor(services: Services) {
    super(services)
    const { network, records, tasks } = services
    network.budget.changed.on(() =>
      tasks.run('trimming the cache', () => records.trim(network.held.cacheRoom)),
    )
  }

  /**
   * Saves `uploads` for whatever `send` makes, and drops them again if that fails. The result counts the peers that
   * have the least stored part of it.
   */
  async attach<T extends Published>(
    uploads: Upload[],
    send: (attachments: Attachment[]) => Promise<T>,
    options: { avatar?: boolean } = {},
  ): Promise<T> {
    const attachments = await this.add(uploads, options)
    try {
      const sent = await send(attachments)
      return { ...sent, replicas: Math.min(sent.replicas, this.replicas(attachments) ?? 0) }
    } catch (error) {
      for (const each of attachments) this.#attaching.delete(attachmentId(each))
      this.services.tasks.run('dropping unused files', () => this.dropUnattached())
      throw error
    }
  }

  /** The fewest peers that have any block of these files of ours. `undefined` when that is not known here. */
  replicas(attachments: Attachment[]): number | undefined {
    const { ledger, blobs } = this.services
    const blocks = attachments.map(({ blob }) => blobs.blocks(blob))
    return blocks.every((each) => each !== undefined) ? ledger.replicas(blocks.flat()) : undefined
  }

  /** Why these files of ours do not count as stored, if they do not. */
  waiting(attachments: Attachment[]): Waiting | null {
    const replicas = attachments.length > 0 ? this.replicas(attachments) : Infinity
    return replicas === undefined ? 'elsewhere' : replicas === 0 ? 'files' : null
  }

  /** Checks and cleans every upload before it saves any. */
  async add(uploads: Upload[], { avatar = false } = {}): Promise<Attachment[]> {
    if (uploads.length > LIMITS.attachments) {
      throw new KithError(
        'too-large',
        `The limit is ${LIMITS.attachments} attachments at a time. Remove some.`,
      )
    }
    const prepare = async (
      upload: Upload,
    ): Promise<{ data: Uint8Array; alt: string } & (Photo | { name: string; type: string })> => {
      const alt = checkLength(upload.alt, LIMITS.altText, 'The description')
      const photo = await clean(
        this.services.pool,
        upload,
        avatar ? LIMITS.avatarEdgePixels : LIMITS.photoEdgePixels,
      )
      if (avatar && !photo)
        throw new KithError('bad-image', `${quoted(upload.name)} is not a photo. Choose a JPEG or PNG.`)
      checkSize({ name: upload.name, data: (photo ?? upload).data }, LIMITS.fileBytes)
      const name = plainFileName(upload.name)
      // Only what has been cleaned may call itself an image.
      const type = lookup(name)?.replace(/^image\/.*/, '') || 'application/octet-stream'
      return { alt, ...(photo ?? { data: upload.data, name, type }) }
    }
    const prepared = await Promise.all(uploads.map(prepare))
    return this.services.store.transaction(() => {
      const attachments = prepared.map(({ data, ...rest }) => ({
        ...rest,
        blob: this.services.blobs.put(data, { media: true }),
      }))
      this.register(UNATTACHED, attachments)
      for (const each of attachments) this.#attaching.add(attachmentId(each))
      return attachments
    })
  }

  /** Makes attachments readable by id, for as long as `owner` (a post, a message or a field) exists. */
  register(owner: string, attachments: Attachment[]): void {
    const { store } = this.services
    for (const each of attachments) {
      const id = attachmentId(each)
      store.run('DELETE FROM attachments WHERE id = ? AND owner = ?', id, UNATTACHED)
      store.run('INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)', id, owner, ATTACHMENT.encode(each))
    }
  }

  /** Drops the files of something that has been deleted. With `own`, their holders are told to as well. */
  release(owner: string, options: { own: boolean }): void {
    const sql = 'DELETE FROM attachments WHERE owner = ? RETURNING attachment'
    for (const bytes of this.services.store.column<Uint8Array>(sql, owner))
      this.#drop(ATTACHMENT.decode(bytes).blob, options)
  }

  /** Drops the files whose post or message was never made, because that failed or Kith was cut off. */
  dropUnattached(): void {
    const { store } = this.services
    const sql = `DELETE FROM attachments WHERE owner = ? AND id NOT IN (SELECT value FROM json_each(?))
                 RETURNING attachment`
    store.transaction(() => {
      for (const bytes of store.column<Uint8Array>(sql, UNATTACHED, JSON.stringify([...this.#attaching])))
        this.#drop(ATTACHMENT.decode(bytes).blob, { own: true })
    })
  }

  /** The attachments of everything that we have written, on any device. */
  own(): { id: string; attachment: Uint8Array }[] {
    const { identity, store, tables } = this.services
    const owners = tables
      .filter((table) => table.attachments)
      .map(({ name }) => `SELECT id FROM ${name} WHERE author = ?`)
    const sql = `SELECT DISTINCT id, attachment FROM attachments WHERE owner IN (${owners.join(' UNION ')})`
    return store.all(sql, ...owners.map(() => identity.id))
  }

  /** Fetches what our other devices attached, so that this one can keep it alive without them. */
  async adoptOwn(): Promise<void> {
    const { store, records, blobs } = this.services
    for (const { id, attachment } of this.own()) {
      const { blob } = ATTACHMENT.decode(attachment)
      if (blobs.blocks(blob)?.every((address) => records.ownFileBlock(address))) continue
      await blobs.takeOver(blob, 'file')
      // It may have been deleted while it was being fetched.
      if (!store.has('SELECT 1 FROM attachments WHERE id = ?', id)) blobs.forget(blob, { own: true })
    }
  }

  #drop(blob: BlobRef, { own }: { own: boolean }): void {
    if (own) this.services.releases.add(blob)
    this.services.blobs.forget(blob, { own })
  }

  async read(id: string): Promise<AttachmentView & { data: Uint8Array }> {
    const bytes = this.services.store.value<Uint8Array>(
      'SELECT attachment FROM attachments WHERE id = ?',
      id.trim().toLowerCase(),
    )
    if (!bytes)
      throw new KithError(
        'not-found',
        `There is no attachment ${quoted(id)} here. Read the feed to see their ids.`,
      )
    const attachment = ATTACHMENT.decode(bytes)
    const hidden = !('name' in attachment) || attachment.blob.size <= LIMITS.hiddenFileBytes
    const data = await this.services.blobs.get(attachment.blob, LIMITS.fileBytes, { keep: 'copy', hidden })
    if (!data)
      throw new KithError(
        'unreachable',
        this.services.network.textOnlyPeers().length > 0 ? TEXT_ONLY : ABSENT,
      )
    await this.services.records.trim(this.services.network.held.cacheRoom)
    return { ...viewAttachment(attachment), data }
  }
}
