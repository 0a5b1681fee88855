import { z } from 'zod'
import { instant } from '../base/codec.ts'
import { Part } from '../base/module.ts'
import { after, latest } from '../identity/vault.ts'
import type { Services } from './module.ts'
import type { AlertLevel } from './notice-views.ts'

export const alertLevel = z.enum(['all', 'mentions', 'off'])

/** How much each group, chat or conversation may interrupt this person, on all of their devices. */
export class Alerts extends Part<Services> {
  readonly #table = this.services.vault.table(
    'alerts',
    z.object({ level: alertLevel, at: instant }),
    latest,
    {
      quiet: true,
    },
  )

  constructor(services: Services) {
    super(services)
    this.#table.changed.on(() => services.events.changed('groups', 'messages'))
  }

  of(space: string): AlertLevel {
    return this.#table.get(space)?.level ?? 'all'
  }

  /** Call it inside a transaction. */
  set(space: string, level: AlertLevel): void {
    this.#table.set(space, { level, at: after(this.#table.get(space), this.services.clock.now()) })
  }
}
