import { Part } from '../../base/module.ts'
import type { Address, DhtRecord } from '../../network/record.ts'
import { envelopeId } from './envelope.ts'
import { decodePage, encodePage, HEAD_LABEL, headAddress, pageToBlock, type Page } from './head.ts'
import type { Services } from './module.ts'

/** Five envelopes of the default suite fill a 16 KiB block. The head keeps at least three. */
const ENVELOPES = { most: 7, page: 5 }
const LINKS = { most: 128, page: 120 }

/** Writes this account's head so that it leads to every envelope that any of its devices has published. */
export class OwnHead extends Part<Services> {
  readonly address: Address = headAddress(this.services.identity.id)

  append(id: string, bytes: Uint8Array): void {
    const { store } = this.services
    store.run('INSERT OR IGNORE INTO head_entries VALUES (?, ?)', id, bytes)
    store.run('INSERT OR IGNORE INTO unsent_envelopes VALUES (?, 0)', id)
  }

  /** Takes in a head that another device wrote, also one that lost to ours. */
  include(version: DhtRecord): void {
    const { identity, store, opener } = this.services
    if (version.kind !== 'slot') return
    const page = decodePage(version.value)
    this.#require(page)
    // Keep its envelopes now. We may move them into a page that we write ourselves, and we never fetch such a page.
    opener.keep(identity.id, page.envelopes)
    store.setSetting('head-checked', null)
  }

  isUnsent(envelope: string): boolean {
    return this.services.store.has('SELECT 1 FROM unsent_envelopes WHERE id = ?', envelope)
  }

  get hasNewEnvelopes(): boolean {
    return this.services.store.has('SELECT 1 FROM unsent_envelopes WHERE NOT in_head LIMIT 1')
  }

  get needsCheck(): boolean {
    const { store, records } = this.services
    return this.hasNewEnvelopes || (records.tag(this.address) ?? null) !== store.setting('head-checked')
  }

  /** Writes the head for the next flush, if anything of ours is missing from it. */
  prepare(): void {
    if (!this.needsCheck) return
    const { identity, store, records, pages } = this.services
    let slot = records.slot(this.address)
    const head = slot ? decodePage(slot.value) : { envelopes: [], links: [] }
    const direct = new Set([...head.envelopes.map((bytes) => this.#id(bytes)), ...head.links])
    let missing = store
      .all<{ id: string; bytes: Uint8Array | null }>('SELECT id, bytes FROM head_entries ORDER BY rowid')
      .filter(({ id }) => !direct.has(id))
    if (slot && slot.tag !== store.setting('head-checked')) {
      const deeper = pages.behind(identity.id, head.links)
      missing = missing.filter(({ id }) => !deeper.has(id))
      records.adopt(slot, { own: 'wall' })
    }
    if (missing.length > 0) {
      for (const { id, bytes } of missing) {
        if (bytes) head.envelopes.push(bytes)
        else head.links.push(id)
      }
      while (head.envelopes.length > ENVELOPES.most) {
        head.links.push(this.#spill({ envelopes: head.envelopes.splice(0, ENVELOPES.page), links: [] }))
      }
      while (head.links.length > LINKS.most) {
        head.links.unshift(this.#spill({ envelopes: [], links: head.links.splice(0, LINKS.page) }))
      }
      slot = records.putSlot(identity.signer, HEAD_LABEL, encodePage(head, slot?.value), 'heads')
    }
    store.run('DELETE FROM head_entries')
    this.#require(head)
    store.run('UPDATE unsent_envelopes SET in_head = 1')
    store.setSetting('head-checked', slot?.tag ?? null)
  }

  /** Call after a flush. Returns whether any envelope has just reached a peer. */
  noteFlushed(): boolean {
    const { store, records } = this.services
    if (records.isWaiting(this.address) || records.tag(this.address) !== store.setting('head-checked'))
      return false
    return store.run('DELETE FROM unsent_envelopes WHERE in_head') > 0
  }

  #require({ envelopes, links }: Page): void {
    const sql = 'INSERT OR IGNORE INTO head_entries VALUES (?, ?)'
    for (const link of links) this.services.store.run(sql, link, null)
    for (const bytes of envelopes) this.services.store.run(sql, this.#id(bytes), bytes)
  }

  #spill(page: Page): Address {
    const { identity, records, pages } = this.services
    const block = pageToBlock(page)
    records.put(block, 'blocks')
    pages.note(identity.id, block.address, {
      links: page.links,
      envelopes: page.envelopes.map((bytes) => this.#id(bytes)),
    })
    return block.address
  }

  #id(bytes: Uint8Array): string {
    return envelopeId(this.services.identity.signer.publicKey, bytes)
  }
}
