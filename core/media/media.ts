import { lookup } from 'mrmime'
import { toHex } from '../base/bytes.ts'
import { KithError } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { checkLength, quoted } from '../base/text.ts'
import type { Identity } from '../identity/identity.ts'
import type { Blobs } from '../network/blobs.ts'
import type { Network } from '../network/network.ts'
import type { Records } from '../network/records.ts'
import type { Store } from '../store/store.ts'
import type { Upload } from './api.ts'
import { ATTACHMENT, attachmentId, plainFileName, viewAttachment, type Attachment } from './attachment.ts'
import { cleanPhoto, photoFormat, type Photo } from './photo.ts'
import type { AttachmentView } from './views.ts'

interface Services {
  identity: Identity
  store: Store
  network: Network
  records: Records
  blobs: Blobs
}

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

async function clean(upload: Upload, edge: number): Promise<Photo | undefined> {
  const format = photoFormat(upload.data)
  if (!format) return undefined
  checkSize(upload, LIMITS.photoInputBytes)
  const photo = await cleanPhoto({ data: upload.data, format, edge })
  if (photo) return photo
  // Sending it as a plain file would send its location too.
  const message = `${quoted(upload.name)} is damaged, too large, or a kind of photo that Kith cannot clean. Save it as JPEG or PNG.`
  throw new KithError('bad-image', message)
}

/** The only door through which files enter, and where they are read back. */
export class Media {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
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
      const photo = await clean(upload, avatar ? LIMITS.avatarEdgePixels : LIMITS.photoEdgePixels)
      if (avatar && !photo)
        throw new KithError('bad-image', `${quoted(upload.name)} is not a photo. Choose a JPEG or PNG.`)
      checkSize({ name: upload.name, data: (photo ?? upload).data }, LIMITS.fileBytes)
      const name = plainFileName(upload.name)
      // Only what has been cleaned may call itself an image.
      const type = lookup(name)?.replace(/^image\/.*/, '') || 'application/octet-stream'
      return { alt, ...(photo ?? { data: upload.data, name, type }) }
    }
    const prepared = await Promise.all(uploads.map(prepare))
    return this.#services.store.transaction(() =>
      prepared.map(({ data, ...rest }) => ({
        ...rest,
        blob: this.#services.blobs.put(data, { media: true }),
      })),
    )
  }

  /** Makes attachments readable by id, for as long as `owner` (a post, a message or a field) exists. */
  register(owner: string, attachments: Attachment[]): void {
    for (const each of attachments) {
      this.#services.store.run(
        'INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)',
        attachmentId(each),
        owner,
        ATTACHMENT.encode(each),
      )
    }
  }

  release(owner: string, options: { own: boolean }): void {
    const sql = 'DELETE FROM attachments WHERE owner = ? RETURNING attachment'
    for (const bytes of this.#services.store.column<Uint8Array>(sql, owner))
      this.#services.blobs.forget(ATTACHMENT.decode(bytes).blob, options)
  }

  /** Fetches what our other devices attached, so that this one can keep it alive without them. */
  async adoptOwn(): Promise<void> {
    const sql = `SELECT attachment FROM attachments WHERE owner IN (
      SELECT id FROM posts WHERE author = ? UNION SELECT id FROM fields WHERE author = ?
      UNION SELECT id FROM messages WHERE author = ?)`
    const { identity, store, records, blobs } = this.#services
    for (const bytes of store.column<Uint8Array>(sql, identity.id, identity.id, identity.id)) {
      const { blob } = ATTACHMENT.decode(bytes)
      if (!records.isOwn(toHex(blob.root))) await blobs.get(blob, LIMITS.fileBytes, { keep: 'own' })
    }
  }

  async read(id: string): Promise<AttachmentView & { data: Uint8Array }> {
    const [bytes] = this.#services.store.column<Uint8Array>(
      'SELECT attachment FROM attachments WHERE id = ?',
      id.trim().toLowerCase(),
    )
    if (!bytes)
      throw new KithError(
        'not-found',
        `There is no attachment ${quoted(id)} here. Read the feed to see their ids.`,
      )
    const attachment = ATTACHMENT.decode(bytes)
    const data = await this.#services.blobs.get(attachment.blob, LIMITS.fileBytes, { keep: 'copy' })
    if (!data)
      throw new KithError(
        'unreachable',
        this.#services.network.textOnlyPeers().length > 0 ? TEXT_ONLY : ABSENT,
      )
    this.#services.records.trim(this.#services.network.budget.cache)
    return { ...viewAttachment(attachment), data }
  }
}
