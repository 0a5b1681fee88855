import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import { FILE_CHUNK_BYTES } from '../../network/blobs.ts'
import type { Keeping } from '../../network/records.ts'
import { ATTACHMENT, contentOf, viewAttachment, type Attachment } from '../../spaces/attachment.ts'
import type { AttachmentView } from '../../spaces/views.ts'
import type { Services } from './module.ts'

const PIECE_CHUNKS = 4
/** Trimming the cache asks holders, so a long file does it only now and then. */
const PIECES_PER_TRIM = 32

const ABSENT = 'No peer has that attachment just now. Try again later.'
const TEXT_ONLY =
  'That attachment has to wait: the routers allow no direct link, and the public relay carries only text. ' +
  'It would help to forward a port at either end, or to connect to a Kith node that both can reach.'

function keeping(attachment: Attachment): Keeping {
  return {
    keep: 'copy',
    hidden: !('name' in attachment) || contentOf(attachment).size <= LIMITS.hiddenFileBytes,
  }
}

/** Reads attachments, whole or in pieces. Each block is kept as it comes, so a fetch that was cut off goes on. */
export class Downloads extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.network.budget.changed.on(() => services.tasks.run('trimming the cache', () => this.#trim()))
  }

  describe(id: string): AttachmentView & { pieceBytes: number } {
    return { ...viewAttachment(this.#find(id)), pieceBytes: PIECE_CHUNKS * FILE_CHUNK_BYTES }
  }

  async read(id: string): Promise<AttachmentView & { data: Uint8Array }> {
    const attachment = this.#find(id)
    const blob = contentOf(attachment)
    if (blob.size > LIMITS.blobBytes)
      throw new KithError('too-large', 'That attachment is too large to read at once. Read it in pieces.')
    const data = this.#require(await this.services.blobs.get(blob, LIMITS.blobBytes, keeping(attachment)))
    this.services.events.announce({ type: 'fetching', id, done: 1, total: 1 })
    await this.#trim()
    return { ...viewAttachment(attachment), data }
  }

  async piece(id: string, index: number): Promise<Uint8Array> {
    const { blobs, events } = this.services
    const attachment = this.#find(id)
    const blob = contentOf(attachment)
    const total = Math.ceil(blob.size / (PIECE_CHUNKS * FILE_CHUNK_BYTES))
    const data = this.#require(
      await blobs.chunks(blob, index * PIECE_CHUNKS, PIECE_CHUNKS, keeping(attachment)),
    )
    events.announce({ type: 'fetching', id, done: index + 1, total })
    if (index + 1 === total || (index + 1) % PIECES_PER_TRIM === 0) await this.#trim()
    return data
  }

  async *pieces(id: string): AsyncGenerator<Uint8Array> {
    const { bytes, pieceBytes } = this.describe(id)
    for (let index = 0; index * pieceBytes < bytes; index++) yield await this.piece(id, index)
  }

  async preview(id: string): Promise<Uint8Array | null> {
    const { preview } = this.#find(id)
    if (!preview) return null
    return this.#require(
      await this.services.blobs.get(preview, LIMITS.previewBytes, { keep: 'copy', hidden: true }),
    )
  }

  #find(given: string): Attachment {
    const id = given.trim().toLowerCase()
    const sql =
      'SELECT attachment FROM attachments WHERE id = ? UNION ALL SELECT attachment FROM uploads WHERE shown = ? LIMIT 1'
    const bytes = this.services.store.value<Uint8Array>(sql, id, id)
    if (bytes) return ATTACHMENT.decode(bytes)
    throw new KithError(
      'not-found',
      `There is no attachment ${quoted(given)} here. Read the feed to see their ids.`,
    )
  }

  #require(data: Uint8Array | undefined): Uint8Array {
    if (data) return data
    throw new KithError('unreachable', this.services.network.textOnlyPeers().length > 0 ? TEXT_ONLY : ABSENT)
  }

  #trim(): Promise<void> {
    return this.services.records.trim(this.services.network.held.cacheRoom)
  }
}
