/** A home router that really translates and filters. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scratch } from '../../support/processes.ts'
import type { Host } from './host.ts'
import type { Internet, LineOptions, Site } from './internet.ts'

export interface RouterOptions {
  /** `plain` keeps a packet's source port where it can. `random` never does, which defeats punching. */
  nat?: 'plain' | 'random'
  upnp?: boolean
  /** Lets strangers in over IPv6, as few routers do unasked. */
  openIpv6?: boolean
}

const rules = ({ nat, openIpv6 }: RouterOptions) => `
table inet home {
  chain upnp_forward {}
  chain upnp_in {}
  chain upnp_out {}
  chain ports { type nat hook prerouting priority dstnat; jump upnp_in; }
  chain out {
    type nat hook postrouting priority srcnat
    meta nfproto ipv4 oifname "wan" masquerade ${nat === 'random' ? 'random' : ''}
  }
  chain through {
    type filter hook forward priority 0
    ct status dnat accept
    ${openIpv6 ? 'meta nfproto ipv6 accept' : ''}
    iifname "wan" ct state new drop
  }
  chain in { type filter hook input priority 0; iifname "wan" meta l4proto { tcp, udp } ct state new drop; }
}`

let routers = 0

export class Router {
  readonly #internet: Internet
  readonly #site: Site
  readonly #options: RouterOptions & LineOptions
  readonly #lan = `192.168.${++routers}`
  #hosts = 1

  constructor(internet: Internet, site: Site, options: RouterOptions & LineOptions) {
    this.#internet = internet
    this.#site = site
    this.#options = options
    site.space.bridge().ip(`address add ${this.#lan}.1/24 dev lan`)
    if (options.ipv6) site.space.ip(`address add ${site.prefix}::1/64 dev lan`)
    site.space.set('ipv4/ip_forward', 1)
    site.space.set('ipv6/conf/all/forwarding', 1)
    site.space.nft(rules(options))
    if (options.upnp) this.#startUpnp()
  }

  /** Its public address. */
  get ip() {
    return this.#site.ip
  }

  /** Plugs a computer in, and out of wherever it was. */
  welcome(host: Host) {
    const { space, prefix } = this.#site
    if (host.ip) host.space.ip('link delete wan')
    host.space.plug(space)
    host.ip = `${this.#lan}.${++this.#hosts}`
    host.space.ip(`address add ${host.ip}/24 dev wan`, `route add default via ${this.#lan}.1`)
    if (this.#options.ipv6)
      host.space.ip(`address add ${prefix}::${this.#hosts}/64 dev wan`, `route add default via ${prefix}::1`)
    return host
  }

  /** The provider hands out another public address. */
  renumber() {
    const [old, ip] = [this.ip, (this.#site.ip = this.#internet.nextAddress())]
    this.#site.space.ip(`address delete ${old}/16 dev wan`, `address add ${ip}/16 dev wan`)
  }

  /** Delivers a packet that was still on its way when the host closed its port. The host's kernel answers it. */
  deliverLate(host: Host) {
    this.#site.space.run(
      process.execPath,
      `const socket = require('node:dgram').createSocket('udp4')
       socket.bind(0, '${this.ip}', () => socket.send('late', 9, '${host.ip}', () => socket.close()))`,
    )
  }

  forward(port: number, host: Host, to: number) {
    this.#site.space.nft(
      `add rule inet home ports iifname "wan" tcp dport ${port} dnat ip to ${host.ip}:${to}`,
    )
  }

  #startUpnp() {
    const folder = scratch()
    const settings = {
      ext_ifname: 'wan',
      listening_ip: 'lan',
      ipv6_disable: 'yes',
      secure_mode: 'yes',
      uuid: crypto.randomUUID(),
      upnp_table_name: 'home',
      upnp_nat_table_name: 'home',
      upnp_forward_chain: 'upnp_forward',
      upnp_nat_chain: 'upnp_in',
      upnp_nat_postrouting_chain: 'upnp_out',
    }
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`)
    writeFileSync(join(folder, 'settings'), lines.join(''))
    this.#site.space.start('miniupnpd', ['-d', '-f', join(folder, 'settings'), '-P', join(folder, 'pid')])
  }
}
