import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import type { PersonId } from '../../identity/id.ts'
import { Asker } from '../../network/asker.ts'
import type { Holders } from '../../network/holders.ts'
import { Reading } from '../../network/reading.ts'
import { decodePage, headAddress, pageFromBlock, type Page } from './head.ts'

/** Every envelope of a wall, newest first, fetched with no key and no stored copy: as anyone could. */
export async function inspectWall(holders: Holders, author: PersonId): Promise<Uint8Array[]> {
  const asker = new Asker(holders)
  const reading = new Reading(holders, asker, headAddress(author), {})
  const head = await reading.confirm()
  if (!head && !reading.answered && !holders.closest(headAddress(author)).includes(holders.self)) {
    throw new KithError('unreachable', 'No peer could be reached. Connect to one and try again.')
  }
  const met = new Set<string>()
  const collect = async (page: Page | undefined): Promise<Uint8Array[]> => {
    if (!page) return []
    const links = page.links.filter(
      (link) => !met.has(link) && met.size < LIMITS.pagesPerPull && met.add(link),
    )
    const older = links.toReversed().map(async (link) => {
      const block = await new Reading(holders, asker, link, { block: true }).first()
      return collect(block?.kind === 'block' ? unlessRefused(() => pageFromBlock(block.data)) : undefined)
    })
    return [...page.envelopes.toReversed(), ...(await Promise.all(older)).flat()]
  }
  return collect(head?.kind === 'slot' ? unlessRefused(() => decodePage(head.value)) : undefined)
}
