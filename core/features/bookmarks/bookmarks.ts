import { z } from 'zod'
import { instant } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { after, latest } from '../../identity/vault.ts'
import type { Services } from './module.ts'

const bookmark = z.object({ saved: z.boolean(), at: instant })

/** The posts that this person has saved. They are kept in the vault, so every device has them and nobody else. */
export class Bookmarks extends Part<Services> {
  /** By the post's id. Where two devices differ, the later change wins. */
  readonly #table = this.services.vault.table('bookmark', bookmark, latest, { quiet: true })

  constructor(services: Services) {
    super(services)
    this.#table.changed.on(() => services.events.changed('bookmarks'))
    services.republished.replaced.on(({ old, id }) => {
      const row = this.#table.get(old)
      if (row?.saved && !this.#table.get(id)) this.#table.set(id, row)
    })
  }

  /** The most recently saved first. A post that is not on this device, or is by someone blocked, is left out. */
  ids(): string[] {
    const { posts, people } = this.services
    return [...this.#table.all()]
      .filter(
        ([id, { saved }]) => saved && posts.exists(id) && !people.contact(posts.find(id).author).blocked,
      )
      .sort(([, a], [, b]) => b.at - a.at)
      .map(([id]) => id)
  }

  set(post: string, saved: boolean): Promise<Published> {
    const { posts, publisher, clock } = this.services
    const { id } = posts.find(post)
    const before = this.#table.get(id)
    if (saved && !before?.saved && this.ids().length >= LIMITS.bookmarks)
      throw new KithError('too-large', `The limit is ${LIMITS.bookmarks} bookmarks. Remove one first.`)
    return publisher.change(() => this.#table.set(id, { saved, at: after(before, clock.now()) }))
  }
}
