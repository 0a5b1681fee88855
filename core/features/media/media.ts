import { toHex } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkLength } from '../../base/text.ts'
import type { Address } from '../../network/record.ts'
import { ATTACHMENT, attachmentId, blobsOf, type Attachment } from '../../spaces/attachment.ts'
import type { Waiting } from '../../spaces/views.ts'
import type { Upload } from './api.ts'
import type { Services } from './module.ts'

/** The owner that 0.1.0 gave an attachment until its post or message was saved. */
const UNATTACHED = ''

/** Which files belong to what, from sending to deleting. */
export class Media extends Part<Services> {
  /** The uploads whose post or message is being made. Two must not share one, or deleting either would take it from both. */
  readonly #attaching = new Set<string>()

  /**
   * Gives `uploads` to whatever `send` makes. If that fails, those that came whole are dropped, and the others stay for
   * another try. The result counts the peers that have the least stored part of it.
   */
  async attach<T extends Published>(
    given: Upload[],
    send: (attachments: Attachment[]) => Promise<T>,
    { avatar = false, most = LIMITS.attachments }: { avatar?: boolean; most?: number } = {},
  ): Promise<T> {
    const { uploads, ledger } = this.services
    if (given.length > most)
      throw new KithError('too-large', `The limit is ${most} attachments at a time. Remove some.`)
    for (const { alt } of given) checkLength(alt, LIMITS.altText, 'The description')
    const ready = given.flatMap((each) => ('upload' in each ? each.upload : []))
    if (ready.some((id) => this.#attaching.has(id)))
      throw new KithError('busy', 'Those files are already being sent.')
    for (const id of ready) this.#attaching.add(id)
    const [attachments, taken]: [Attachment[], string[]] = [[], []]
    try {
      for (const each of given) {
        const quality = avatar ? 'avatar' : 'fullQuality' in each && each.fullQuality ? 'full' : 'standard'
        const { upload } =
          'upload' in each ? each : await uploads.take(each.name, each.data.length, [each.data], quality)
        if (!('upload' in each)) taken.push(upload)
        attachments.push({ ...uploads.get(upload).attachment, alt: each.alt })
      }
      // A window shows how far large files have got, and its draft must be cleared at once. A command stays for them.
      const staysForFiles = attachments.length > 0 && !ready.some((id) => uploads.isInDraft(id))
      const sent = await send(attachments)
      if (staysForFiles) await ledger.bulk
      return { ...sent, replicas: Math.min(sent.replicas, this.replicas(attachments) ?? 0) }
    } catch (error) {
      for (const id of taken) uploads.discard(id)
      throw error
    } finally {
      for (const id of ready) this.#attaching.delete(id)
    }
  }

  /** The fewest peers that have any block of these files of ours. `undefined` when that is not known here. */
  replicas(attachments: Attachment[]): number | undefined {
    const blocks = this.#blocks(attachments)
    return blocks && this.services.ledger.replicas(blocks)
  }

  /** Why these files of ours do not count as stored, if they do not. */
  waiting(attachments: Attachment[]): Waiting | null {
    const replicas = attachments.length > 0 ? this.replicas(attachments) : Infinity
    return replicas === undefined ? 'elsewhere' : replicas === 0 ? 'files' : null
  }

  /** How much of these files of ours some other node has, rounded down. */
  percentStored(attachments: Attachment[]): number {
    const blocks = this.#blocks(attachments) ?? []
    return Math.floor((100 * this.services.ledger.storedAmong(blocks)) / Math.max(1, blocks.length))
  }

  /** Makes attachments readable by id, for as long as `owner` (a post, a message or a field) exists. */
  register(owner: string, attachments: Attachment[]): void {
    const { store, uploads } = this.services
    for (const each of attachments) {
      uploads.release(each)
      store.run(
        'INSERT OR IGNORE INTO attachments VALUES (?, ?, ?)',
        attachmentId(each),
        owner,
        ATTACHMENT.encode(each),
      )
    }
  }

  /** Drops the files of something that has been deleted, or all but those that it `keeps`. With `own`, their holders are told to as well. */
  release(owner: string, { own, keeps = [] }: { own: boolean; keeps?: Attachment[] }): void {
    const { store, releases, blobs } = this.services
    const kept = new Set(keeps.flatMap(blobsOf).map(({ root }) => toHex(root)))
    const sql =
      'DELETE FROM attachments WHERE owner = ? AND id NOT IN (SELECT value FROM json_each(?)) RETURNING attachment'
    for (const bytes of store.column<Uint8Array>(sql, owner, JSON.stringify(keeps.map(attachmentId))))
      for (const blob of blobsOf(ATTACHMENT.decode(bytes)).filter(({ root }) => !kept.has(toHex(root)))) {
        if (own) releases.add(blob)
        blobs.forget(blob, { own })
      }
  }

  /** Drops the files whose post or message was never made. */
  dropUnattached(): void {
    const { store, uploads } = this.services
    uploads.dropStale()
    store.transaction(() => this.release(UNATTACHED, { own: true }))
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
    for (const { id, attachment } of this.own())
      for (const blob of blobsOf(ATTACHMENT.decode(attachment))) {
        if (blobs.blocks(blob)?.every((address) => records.ownFileBlock(address))) continue
        await blobs.takeOver(blob, 'file')
        // It may have been deleted while it was being fetched. A new caption changes its id, and it is then fetched again.
        if (!store.has('SELECT 1 FROM attachments WHERE id = ?', id)) blobs.forget(blob, { own: true })
      }
  }

  #blocks(attachments: Attachment[]): Address[] | undefined {
    const blocks = attachments.flatMap(blobsOf).map((blob) => this.services.blobs.blocks(blob))
    return blocks.every((each) => each !== undefined) ? blocks.flat() : undefined
  }
}
