/**
 * A small internet with no uplink. Its numbers are ones that libp2p and kubo both call public, which the ranges set
 * aside for tests are not. No host has a route to anything outside them.
 */
import type { TestContext } from 'vitest'
import { needs } from '../../support/tools.ts'
import { Host } from './host.ts'
import { startKubo } from './kubo.ts'
import { Namespace } from './namespaces.ts'
import { Router, type RouterOptions } from './router.ts'

const IPV6 = '2a0f:b0b0'

export interface LineOptions {
  /** Each way, between this site and the middle of the internet. */
  delayMs?: number
  /** The share of packets that are lost, in each direction. */
  loss?: number
  ipv4?: boolean
  ipv6?: boolean
}

/** A server's or a router's place on the internet. */
export interface Site {
  space: Namespace
  ip: string
  /** What its own IPv6 network starts with. */
  prefix: string
}

export class Internet {
  readonly #context: TestContext
  readonly #core: Namespace
  #sites = 0
  /** What every host is given as KITH_BOOTSTRAP. Until there is a public network, it names nobody. */
  bootstrap = ''

  constructor(context: TestContext) {
    for (const tool of ['root', 'ip', 'nft'] as const) needs(context, tool)
    this.#context = context
    this.#core = new Namespace('internet').bridge()
    this.#core.set('ipv6/conf/all/forwarding', 1)
    this.#core.ip(`address add ${IPV6}::ffff/64 dev lan`)
  }

  computer(name: string) {
    return new Host(name, () => this.bootstrap)
  }

  /** A computer with a public address of its own. */
  async server(name: string, line: LineOptions = {}) {
    const host = this.computer(name)
    host.ip = (await this.#connect(host.space, line)).ip
    return host
  }

  async router(options: RouterOptions & LineOptions = {}) {
    if (options.upnp) needs(this.#context, 'miniupnpd')
    return new Router(this, await this.#connect(new Namespace('router'), options), options)
  }

  /** One computer behind a router of its own. */
  async home(name: string, options: RouterOptions & LineOptions = {}) {
    const router = await this.router(options)
    return Object.assign(router.welcome(this.computer(name)), { router })
  }

  /** Starts kubo as the public network. Hosts that start from now on know these nodes and no others. */
  async publicNetwork(size = 1) {
    const program = needs(this.#context, 'kubo')
    const nodes = []
    for (let count = 0; count < size; count++) {
      const site = await this.#connect(new Namespace('kubo'), {})
      nodes.push(await startKubo(program, site, nodes))
    }
    this.bootstrap = nodes[0].addresses.join()
    return nodes
  }

  /** Each site has a /24 to itself, as quotas go by those. */
  nextAddress() {
    return `11.0.${++this.#sites}.1`
  }

  async #connect(space: Namespace, { delayMs, loss, ipv4 = true, ipv6 }: LineOptions): Promise<Site> {
    const port = space.plug(this.#core)
    const ip = this.nextAddress()
    const [own, prefix] = [`${IPV6}::${this.#sites}`, `${IPV6}:${this.#sites}`]
    if (ipv4) space.ip(`address add ${ip}/16 dev wan`, 'route add 224.0.0.0/4 dev lo')
    if (ipv6) {
      space.ip(`address add ${own}/64 dev wan`, `route add ${IPV6}::/32 via ${IPV6}::ffff`)
      this.#core.ip(`route add ${prefix}::/64 via ${own}`)
    }
    if (loss) {
      const drop = `meta l4proto { tcp, udp } numgen random mod 1000 < ${Math.round(1000 * loss)} drop`
      space.nft(`table inet line {
        chain in { type filter hook prerouting priority -300; iifname "wan" ${drop}; }
        chain out { type filter hook postrouting priority 300; oifname "wan" ${drop}; }
      }`)
    }
    if (delayMs) {
      needs(this.#context, 'wirefilter')
      await this.#core.delay(port, delayMs)
    }
    return { space, ip, prefix }
  }
}
