import { tmpdir } from 'node:os'
import { toHex } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { DAY, HOUR, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { checkSize, quoted } from '../../base/text.ts'
import type { BlobRef, FileSource } from '../../network/blobs.ts'
import type { Address } from '../../network/record.ts'
import {
  ATTACHMENT,
  attachmentId,
  contentOf,
  viewAttachment,
  type Attachment,
} from '../../spaces/attachment.ts'
import type { AttachmentView } from '../../spaces/views.ts'
import { clean } from './cleaning.ts'
import type { Services } from './module.ts'
import { photoFormat, type Quality } from './photo.ts'
import { Spool } from './spool.ts'
import type { UploadView } from './views.ts'

/** For a moment a clip is on the disk three times: as it came, cleaned, and in blocks. */
const COPIES = 3
const LIFETIME_MS = { open: HOUR, finished: DAY, inDraft: 90 * DAY }

interface Open {
  name: string
  bytes: number
  spool: Spool
  touched: number
}

interface Finishing {
  quality: Quality
  poster?: Uint8Array | undefined
  /** It belongs to a draft, which may lie for weeks. */
  keep?: boolean
}

/** Files that have been picked and not yet sent. They are cleaned and encrypted at once, and no peer hears of them. */
export class Uploads extends Part<Services> {
  readonly #open = new Map<string, Open>()
  readonly #finishing = new Set<string>()

  begin(name: string, bytes: number): string {
    const { network, clock } = this.services
    checkSize(name, bytes, LIMITS.largeFileBytes)
    this.dropStale()
    if (bytes > LIMITS.fileBytes && network.budget.freeDisk() < COPIES * bytes + LIMITS.diskLeftBytes.words) {
      const needed = Math.ceil((COPIES * bytes) / 2 ** 20).toLocaleString('en')
      throw new KithError(
        'disk-full',
        `Preparing ${quoted(name)} takes ${needed} MB of free disk. Free some space and try again.`,
      )
    }
    if (this.#open.size >= LIMITS.openUploads)
      throw new KithError('busy', 'Too many files are being attached at once. Try again in a moment.')
    const id = toHex(randomBytes(16))
    this.#open.set(id, { name, bytes, spool: this.#openSpool(), touched: clock.monotonic() })
    return id
  }

  write(id: string, at: number, data: Uint8Array): void {
    const open = this.#opened(id)
    try {
      checkSize(open.name, at + data.length, LIMITS.largeFileBytes)
      if (at === 0 && photoFormat(data)) checkSize(open.name, open.bytes, LIMITS.photoInputBytes)
      open.spool.write(at, data)
      open.touched = this.services.clock.monotonic()
    } catch (error) {
      this.discard(id)
      throw error
    }
  }

  async finish(id: string, { quality, poster, keep = false }: Finishing): Promise<UploadView> {
    const { store, pool, clock } = this.services
    const { name, spool } = this.#opened(id)
    this.#open.delete(id)
    this.#finishing.add(id)
    try {
      const tools = {
        openSpool: () => this.#openSpool(),
        save: (source: FileSource) => this.#save(id, source),
      }
      const { attachment, notes } = await clean(spool, { pool, name, quality, poster, ...tools })
      const expires = clock.now() + (keep ? LIFETIME_MS.inDraft : LIFETIME_MS.finished)
      const values = [
        id,
        attachmentId(attachment),
        toHex(attachment.blob.root),
        ATTACHMENT.encode(attachment),
        JSON.stringify(notes),
        expires,
      ]
      store.run('INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, ?)', ...values, Number(keep))
      return this.view(id)
    } catch (error) {
      this.discard(id)
      throw error
    } finally {
      this.#finishing.delete(id)
      spool.close()
    }
  }

  /** All three steps, for a file that the node reads itself. */
  async take(
    name: string,
    bytes: number,
    chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
    quality: Quality,
  ): Promise<UploadView> {
    const id = this.begin(name, bytes)
    try {
      let at = 0
      for await (const chunk of chunks) this.write(id, (at += chunk.length) - chunk.length, chunk)
    } catch (error) {
      this.discard(id)
      throw error
    }
    return this.finish(id, { quality })
  }

  /** The same file in blocks of its own, which outlast the original's. */
  copy({ id, name, bytes }: AttachmentView): Promise<UploadView> {
    return this.take(name ?? 'photo', bytes, this.services.downloads.pieces(id), 'full')
  }

  /** The very same bytes under new keys, which only this identity can release. It is sent by attaching it. */
  async reseal(old: Attachment): Promise<Attachment> {
    const { store, blobs, downloads, clock } = this.services
    const id = toHex(randomBytes(16))
    const again = async (ref: BlobRef): Promise<BlobRef> => {
      const spool = this.#openSpool()
      try {
        const whole = ref === contentOf(old) ? undefined : await blobs.get(ref, LIMITS.blobBytes)
        for await (const piece of whole ? [whole] : downloads.pieces(attachmentId(old)))
          spool.write(spool.size, piece)
        if (spool.size !== ref.size) throw this.#gone()
        return await this.#save(id, spool)
      } finally {
        spool.close()
      }
    }
    this.#finishing.add(id)
    try {
      const fresh = {
        ...old,
        blob: await again(old.blob),
        preview: old.preview && (await again(old.preview)),
      }
      if ('large' in fresh && fresh.large)
        fresh.large = { ...fresh.large, blob: await again(fresh.large.blob) }
      const values = [id, attachmentId(fresh), toHex(fresh.blob.root), ATTACHMENT.encode(fresh), '[]']
      store.run(
        'INSERT INTO uploads VALUES (?, ?, ?, ?, ?, ?, 0)',
        ...values,
        clock.now() + LIFETIME_MS.finished,
      )
      return fresh
    } catch (error) {
      this.discard(id)
      throw error
    } finally {
      this.#finishing.delete(id)
    }
  }

  get(id: string): { attachment: Attachment; notes: string[] } {
    const row = this.services.store.get<{ attachment: Uint8Array; notes: string }>(
      'SELECT attachment, notes FROM uploads WHERE id = ?',
      id,
    )
    if (!row) throw this.#gone()
    return { attachment: ATTACHMENT.decode(row.attachment), notes: JSON.parse(row.notes) as string[] }
  }

  isInDraft(id: string): boolean {
    return this.services.store.has('SELECT 1 FROM uploads WHERE id = ? AND in_draft', id)
  }

  view(id: string): UploadView {
    const { attachment, notes } = this.get(id)
    return { ...viewAttachment(attachment), upload: id, notes }
  }

  /** Lets an attachment's blocks out, if it is one of these. Call it in the transaction that saves what it is attached to. */
  release({ blob }: Attachment): void {
    const { store, ledger } = this.services
    const id = store.value<string>('DELETE FROM uploads WHERE root = ? RETURNING id', toHex(blob.root))
    if (id === undefined) return
    const blocks = store.all<{ address: Address; size: number }>(
      'SELECT address, size FROM upload_blocks WHERE upload = ? ORDER BY rowid',
      id,
    )
    for (const { address, size } of blocks) ledger.begin(address, 'file', size)
    store.run('DELETE FROM upload_blocks WHERE upload = ?', id)
  }

  /** Does nothing to one that has been sent. */
  discard(id: string): void {
    const { store, records } = this.services
    this.#open.get(id)?.spool.close()
    this.#open.delete(id)
    const blocks = store.transaction(() => {
      store.run('DELETE FROM uploads WHERE id = ?', id)
      const addresses = store.column<Address>(
        'DELETE FROM upload_blocks WHERE upload = ? RETURNING address',
        id,
      )
      records.forget(addresses, { own: true })
      return addresses.length
    })
    if (blocks > 0) store.scrub()
  }

  /** Drops those that were left lying, or were being cleaned when Kith was cut off. */
  dropStale(): void {
    const { store, clock } = this.services
    const idle = [...this.#open].filter(([, { touched }]) => clock.monotonic() - touched > LIFETIME_MS.open)
    const sql = `SELECT id FROM uploads WHERE expires < ? UNION SELECT upload FROM upload_blocks WHERE upload NOT IN (SELECT id FROM uploads)`
    for (const id of [...idle.map(([each]) => each), ...store.column<string>(sql, clock.now())])
      if (!this.#finishing.has(id)) this.discard(id)
  }

  #save(id: string, source: FileSource): Promise<BlobRef> {
    const { store, blobs, records } = this.services
    return blobs.putFile(source, (block) =>
      store.transaction(() => {
        records.keepBack(block)
        store.run('INSERT INTO upload_blocks VALUES (?, ?, ?)', id, block.address, block.bytes.length)
      }),
    )
  }

  /** Beside the profile, because the system's temporary folder may be in memory. */
  #openSpool(): Spool {
    return Spool.open(this.services.store.folder ?? tmpdir())
  }

  #opened(id: string): Open {
    const open = this.#open.get(id)
    if (open) return open
    throw this.#gone()
  }

  #gone(): KithError {
    return new KithError('not-found', 'One of the files is no longer here. Remove it, and attach it again.')
  }
}
