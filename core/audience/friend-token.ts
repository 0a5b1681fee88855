import { z } from 'zod'
import { utf8 } from '../base/bytes.ts'
import { instant } from '../base/codec.ts'
import { derive } from '../base/crypto.ts'
import { Emitter } from '../base/events.ts'
import { Part } from '../base/module.ts'
import { after, latest } from '../identity/vault.ts'
import type { Services } from './module.ts'

const choice = z.object({ hidden: z.boolean(), at: instant })

/**
 * The secret that all our friends hold, by which two of them find that they both know us. It is derived from
 * every unfriending so far, so devices that have merged agree on one that no former friend has.
 */
export class FriendToken extends Part<Services> {
  readonly replaced = new Emitter<void>()
  readonly #choice = this.services.vault.table('friend-token', choice, latest)
  #token: Uint8Array | undefined

  constructor(services: Services) {
    super(services)
    const replace = (): void => {
      this.#token = undefined
      this.replaced.emit()
    }
    this.#choice.changed.on(replace)
    services.audiences.roster.unfriended.on(replace)
    services.store.rolledBack.on(() => (this.#token = undefined))
  }

  /** We stay out of other people's results, so friends get no token. */
  get hidden(): boolean {
    return this.#choice.get('')?.hidden ?? false
  }

  hide(hidden: boolean, now: number): void {
    if (hidden !== this.hidden) this.#choice.set('', { hidden, at: after(this.#choice.get(''), now) })
  }

  get current(): Uint8Array | undefined {
    if (this.hidden) return undefined
    const { identity, audiences } = this.services
    return (this.#token ??= derive(
      identity.vaultKey,
      'friend-token',
      utf8([this.#choice.get('')?.at ?? 0, ...audiences.roster.unfriendingMarks()].join()),
    ))
  }
}
