import type { Gateway } from '@achingbrain/nat-port-mapper'
import { isPrivateIp } from '@libp2p/utils'
import { isIPv4 } from 'node:net'
import { Backoff } from '../base/backoff.ts'
import type { Clock } from '../base/clock.ts'
import { HOUR, MINUTE, SECOND } from '../base/limits.ts'
import { coalesced } from '../base/tasks.ts'
import { ownAddressBeside, ownSubnets } from './neighbourhood.ts'

const SEARCH_MS = 3 * SECOND
const REQUEST_MS = 5 * SECOND
const CHECK_MS = 20 * SECOND
/** Well within the lease, and soon enough after a router has restarted and forgotten it. */
const RENEW_MS = 10 * MINUTE

/** Asks the router, by UPnP, to pass our port on, and follows its public address as the provider changes it. */
export class PortMapping {
  /** Does whatever is due. It never rejects: most routers have UPnP switched off. */
  readonly attend = coalesced(() => this.#attend())
  readonly #port: number
  readonly #clock: Clock
  readonly #renewals: Backoff
  readonly #checks: Backoff
  readonly #stopping = new AbortController()
  #mapped: { gateway: Gateway; host: string; port: number } | undefined

  constructor(port: number, clock: Clock) {
    this.#port = port
    this.#clock = clock
    this.#renewals = new Backoff(clock, MINUTE / 2, RENEW_MS)
    this.#checks = new Backoff(clock, CHECK_MS, CHECK_MS)
  }

  get address(): string | undefined {
    return this.#mapped && `/ip4/${this.#mapped.host}/tcp/${this.#mapped.port}`
  }

  /** The machine may be behind another router now. */
  reset(): void {
    this.#renewals.reset()
  }

  async stop(): Promise<void> {
    this.#stopping.abort()
    await this.#mapped?.gateway.stop({ signal: this.#clock.timeout(SECOND) })
  }

  async #attend(): Promise<void> {
    if (this.#mapped && this.#checks.take()) {
      const { gateway, host } = this.#mapped
      if ((await gateway.externalIp(this.#within(REQUEST_MS)).catch(() => undefined)) !== host) this.reset()
    }
    if (this.#renewals.take()) this.#mapped = await this.#map().catch(() => undefined)
  }

  async #map(): Promise<{ gateway: Gateway; host: string; port: number } | undefined> {
    const hosts = ownSubnets().map((subnet) => subnet.split('/')[0] ?? '')
    if (!hosts.some((host) => isIPv4(host) && isPrivateIp(host))) return undefined
    const { upnpNat } = await import('@achingbrain/nat-port-mapper')
    const client = upnpNat({ description: 'Kith', ttl: HOUR, autoRefresh: false })
    for await (const gateway of client.findGateways({ ...this.#within(SEARCH_MS), searchInterval: SECOND })) {
      const own = gateway.family === 'IPv4' && ownAddressBeside(gateway.host)
      if (!own) continue
      const { externalHost, externalPort } = await gateway.map(this.#port, own, this.#within(REQUEST_MS))
      // Behind a second router, such as the provider's own, the mapping leads nowhere.
      const isPublic = isIPv4(externalHost) && !isPrivateIp(externalHost)
      if (isPublic && externalPort > 0 && externalPort < 2 ** 16)
        return { gateway, host: externalHost, port: externalPort }
    }
    return undefined
  }

  #within(ms: number): { signal: AbortSignal } {
    return { signal: this.#clock.timeout(ms, this.#stopping.signal) }
  }
}
