import { batches } from '../../base/collections.ts'
import { unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Address } from '../../network/record.ts'
import type { Keeping } from '../../network/records.ts'
import { pageFromBlock, type Page } from './head.ts'
import type { Services } from './module.ts'

/** Enough to hide a round trip, and few enough that a long wall does not fill the memory. */
const PAGES_AT_ONCE = 16

/** What is remembered of a page once its envelopes have been taken out. */
export interface Outline {
  links: Address[]
  envelopes: string[]
}

const split = (list: string): string[] => (list ? list.split(' ') : [])

/** The Merkle DAG of pages behind each head, and which of them this device has been through. */
export class Pages extends Part<Services> {
  outline(author: PersonId, address: Address): Outline | undefined {
    const sql = 'SELECT links, envelopes FROM pages WHERE author = ? AND address = ?'
    const row = this.services.store.get<{ links: string; envelopes: string }>(sql, author, address)
    return row && { links: split(row.links), envelopes: split(row.envelopes) }
  }

  note(author: PersonId, address: Address, { links, envelopes }: Outline): void {
    this.services.store.run(
      'REPLACE INTO pages VALUES (?, ?, ?, ?)',
      author,
      address,
      links.join(' '),
      envelopes.join(' '),
    )
  }

  /** The addresses of the pages behind `links` and the ids of their envelopes, as far as they are known here. */
  behind(author: PersonId, links: Address[]): Set<string> {
    const pages = new Set(links)
    const envelopes: string[] = []
    for (const address of pages) {
      const outline = this.outline(author, address)
      outline?.links.forEach((link) => pages.add(link))
      envelopes.push(...(outline?.envelopes ?? []))
    }
    return new Set([...pages, ...envelopes])
  }

  /**
   * Fetches the pages behind `links` that are new here, newest first. `take` keeps a page's envelopes and
   * returns their ids, and `pause` runs between batches. Resolves to whether every page is now here.
   */
  async fetch(
    author: PersonId,
    links: Address[],
    { take, pause, keep }: { take: (page: Page) => string[]; pause: () => Promise<void> } & Keeping,
  ): Promise<boolean> {
    let [whole, budget] = [true, LIMITS.pageBytesPerPull]
    const fetchOne = async (address: Address): Promise<void> => {
      const data = await this.services.records.block(address, { keep })
      whole &&= data !== undefined
      // Small and missing pages count too, so that their number is bounded as well.
      budget -= Math.max(data?.length ?? 0, LIMITS.pageBytesPerPull / LIMITS.pagesPerPull)
      if (!data) return
      const page = unlessRefused(() => pageFromBlock(data)) ?? { envelopes: [], links: [] }
      this.services.store.transaction(() =>
        this.note(author, address, { links: page.links, envelopes: take(page) }),
      )
    }
    const met = new Set<Address>()
    for (let level = links; level.length > 0;) {
      const addresses = [...new Set(level)].filter((address) => !met.has(address)).reverse()
      addresses.forEach((address) => met.add(address))
      for (const batch of batches(
        addresses.filter((address) => !this.outline(author, address)),
        PAGES_AT_ONCE,
      )) {
        if (budget <= 0) return false
        await Promise.all(batch.map(fetchOne))
        await pause()
      }
      level = addresses.reverse().flatMap((address) => this.outline(author, address)?.links ?? [])
    }
    return whole
  }
}
