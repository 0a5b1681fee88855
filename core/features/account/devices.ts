import { hostname, type } from 'node:os'
import { z } from 'zod'
import { iso } from '../../base/clock.ts'
import { instant } from '../../base/codec.ts'
import { HOUR, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { latest } from '../../identity/vault.ts'
import type { Services } from './module.ts'
import type { DeviceView } from './views.ts'

/** Each note is a write of the vault. */
const NOTED_EVERY_MS = 12 * HOUR
const SYSTEMS: Record<string, string> = { Darwin: 'macOS', Windows_NT: 'Windows' }

const device = z.object({
  name: z.string().max(LIMITS.name),
  system: z.string().max(LIMITS.name),
  at: instant,
})

/** The devices that use this identity, by their own word. One with other software need not list itself. */
export class Devices extends Part<Services> {
  readonly #table = this.services.vault.table('device', device, latest, { quiet: true })

  note(): void {
    const { network, clock } = this.services
    if (clock.now() - (this.#table.get(network.self)?.at ?? 0) >= NOTED_EVERY_MS)
      this.#table.set(network.self, this.#now())
  }

  /** This one first, and then the most recently seen. */
  list(): DeviceView[] {
    const { self } = this.services.network
    const others = [...this.#table.all()].filter(([id]) => id !== self).sort(([, a], [, b]) => b.at - a.at)
    return [[self, this.#now()] as const, ...others]
      .slice(0, LIMITS.devices)
      .map(([id, { at, ...row }]) => ({ id, ...row, seen: iso(at), isThis: id === self }))
  }

  #now(): z.infer<typeof device> {
    const name = hostname().slice(0, LIMITS.name)
    return { name, system: SYSTEMS[type()] ?? type(), at: this.services.clock.now() }
  }
}
