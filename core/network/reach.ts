import type { Connection, IdentifyResult } from '@libp2p/interface'
import { getNetConfig, isLinkLocal, isLoopback, isNetworkAddress } from '@libp2p/utils'
import { multiaddr, type Multiaddr } from '@multiformats/multiaddr'
import { KithError, unlessRefused } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import type { Store } from '../store/store.ts'
import { distinct, has, isPublic, isRelayed, usesPublicRelay, widestFirst, withPeer } from './address.ts'
import type { Connections } from './connections.ts'
import { forwardedAddress } from './forwarded-port.ts'
import type { Libp2pNode } from './peer.ts'
import type { PortMapping } from './port-mapping.ts'
import type { Relays } from './relays.ts'
import type { WayKind } from './views.ts'

/** One way in to this device. */
export interface Way {
  kind: WayKind
  address: Multiaddr
}

type Family = 'ip4' | 'ip6'
const familyOf = (address: Multiaddr): Family => (has(address, 'ip6') ? 'ip6' : 'ip4')

/** An invite has room for these and three of other nodes. */
const MOST_GIVEN = 5

interface Parts {
  libp2p: Libp2pNode
  connections: Connections
  relays: Relays
  store: Store
  /** From `--announce`. */
  announced: Multiaddr[]
}

/** Where this device can be reached, and how sure that is. */
export class Reach {
  /** The addresses are not those of the last `review`. */
  readonly changed = new Emitter<void>()
  mapping: PortMapping | undefined
  readonly #parts: Parts
  /** Our IP address, as the other end of each connection sees it. */
  readonly #seenAs = new WeakMap<Connection, string>()
  /** The last call from outside in each family: what our addresses were, and which one the caller says it dialled. */
  readonly #called = new Map<Family, { at: string; dialled: Multiaddr | undefined }>()
  #reviewed = ''

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** The TCP port that this node listens on. */
  get port(): number | undefined {
    const [address] = this.#listening()
    return address && getNetConfig(address).port
  }

  /** Our IPv4 address as seen from outside. Most connected peers must agree, so that one cannot mislead us. */
  get publicIp(): string | undefined {
    const seen = this.#parts.libp2p.getConnections().flatMap((each) => this.#seenAs.get(each) ?? [])
    const outside = seen.filter((ip) => isPublic(multiaddr(`/ip4/${ip}`)))
    const votes = Map.groupBy((outside.length > 0 ? outside : seen).toReversed(), (ip) => ip)
    return [...votes.values()].sort((a, b) => b.length - a.length)[0]?.[0]
  }

  /** The same, unless only peers on a VPN have seen us. */
  get outsideIp(): string | undefined {
    const ip = this.publicIp
    return ip && isPublic(multiaddr(`/ip4/${ip}`)) ? ip : undefined
  }

  /** What the person said that they forwarded, in their own words. */
  get forwarded(): string | null {
    return this.#parts.store.setting('forwarded')
  }

  forward(text: string | null): void {
    if (text !== null && !forwardedAddress(text, this.outsideIp) && this.port !== undefined) {
      throw new KithError(
        'bad-address',
        `Kith does not know your public address yet. Your router's status page shows it: write it like 198.51.100.7:${text.trim()}`,
      )
    }
    this.#parts.store.setSetting('forwarded', text?.trim() ?? null)
    this.review()
  }

  observe({ connection, observedAddr }: IdentifyResult): void {
    // A peer that only tells of its own new addresses says nothing of ours.
    if (!observedAddr || this.#parts.connections.kindOf(connection) !== 'direct') return
    const isTcp = observedAddr.getComponents()[1]?.name === 'tcp' && isNetworkAddress(observedAddr)
    const seen =
      isTcp && has(observedAddr, 'ip4') ? multiaddr(observedAddr.getComponents().slice(0, 2)) : undefined
    const family = familyOf(connection.remoteAddr)
    if (connection.direction === 'outbound') {
      if (seen) this.#seenAs.set(connection, getNetConfig(seen).host)
      this.#noteOutsideIp()
    } else if (isPublic(connection.remoteAddr) && !this.isConfirmed(family)) {
      // Someone on a VPN is beyond our own network too, but shows nothing about the internet.
      const { host, port } = seen && isPublic(seen) ? getNetConfig(seen) : {}
      const isLikely = port === this.port && (this.outsideIp ?? host) === host
      this.#called.set(family, { at: this.#fingerprint(family), dialled: isLikely ? seen : undefined })
    }
    this.review()
  }

  /** Whether someone on the internet has dialled this node since its addresses last changed. */
  isConfirmed(family?: Family): boolean {
    if (!family) return this.isConfirmed('ip4') || this.isConfirmed('ip6')
    return this.#called.get(family)?.at === this.#fingerprint(family)
  }

  /** Whether someone on another network can use this way, as far as can be known from here. */
  isUsable({ kind, address }: Way): boolean {
    if (kind === 'local') return false
    if (isRelayed(address) || this.isConfirmed(familyOf(address))) return true
    // Behind a home router, IPv6 is closed unless someone has opened it.
    if (kind === 'ipv6') return !this.#listening().some((own) => has(own, 'ip4') && isHomeAddress(own))
    const ip = this.outsideIp
    return kind !== 'forwarded' || !ip || !has(address, 'ip4') || getNetConfig(address).host === ip
  }

  /** The most widely usable first. */
  ways(): Way[] {
    const { libp2p, relays } = this.#parts
    const direct = this.#directWays()
    // A rented server often has a private address, and learns its public one only from those who call.
    const learned = this.isConfirmed('ip4') ? this.#called.get('ip4')?.dialled : undefined
    if (learned && !direct.some(({ kind }) => kind !== 'local' && kind !== 'ipv6'))
      direct.push({ kind: 'forwarded', address: learned })
    const relayed = relays.addresses().map((address): Way => {
      const kind = usesPublicRelay(address) ? 'public-relay' : 'relayed'
      return { kind: isPublic(address) ? kind : 'local', address }
    })
    const self = libp2p.peerId.toString()
    const kinds = new Map([...direct, ...relayed].map(({ kind, address }) => [withPeer(address, self), kind]))
    return distinct(widestFirst([...kinds.keys()])).map((address) => ({
      kind: kinds.get(address) ?? 'local',
      address,
    }))
  }

  /** A few addresses to hand out, one of each kind. For a node that is not listening, those that it last had. */
  ownAddresses(): string[] {
    const { store } = this.#parts
    const all = this.ways().filter(({ address }) => String(address).length <= LIMITS.addressText)
    const outward = all.filter(({ address }) => !isLoopback(address))
    const ways = outward.length > 0 ? outward : all
    const firsts = [...Map.groupBy(ways, ({ kind }) => kind).values()].flatMap(([first]) => first ?? [])
    const chosen = [...new Set([...firsts, ...ways])].slice(0, MOST_GIVEN)
    const listening = widestFirst(chosen.map(({ address }) => address)).join(' ')
    if (listening && listening !== store.setting('addresses')) store.setSetting('addresses', listening)
    return store.setting('addresses')?.split(' ') ?? []
  }

  review(): void {
    const addresses = this.ways().map(({ address }) => String(address))
    const [before, now] = [this.#reviewed, `${addresses.join()} ${this.isConfirmed()}`]
    this.#reviewed = now
    if (now !== before) this.changed.emit()
  }

  /** After a sleep or a move, the same addresses may belong to another network. */
  reset(): void {
    this.#called.clear()
    this.mapping?.reset()
  }

  /** With every peer gone, the provider may have changed an address that we have no way of watching. */
  doubt(): void {
    if (!this.#directWays().some(({ kind }) => kind === 'public-address' || kind === 'mapped'))
      this.#called.delete('ip4')
  }

  /** It is kept for a forwarded port, because once all friends dial in, nobody tells us of it. */
  #noteOutsideIp(): void {
    const [ip, before] = [this.outsideIp, this.#parts.store.setting('outside-ip')]
    if (!ip || ip === before) return
    if (before) this.#called.delete('ip4')
    this.#parts.store.setSetting('outside-ip', ip)
  }

  #listening(): Multiaddr[] {
    const { transportManager } = this.#parts.libp2p.services.internals.components
    return transportManager.getAddrs().filter((address) => !isRelayed(address) && !isLinkLocal(address))
  }

  #directWays(): Way[] {
    const listening = this.#listening()
    if (listening.length === 0) return []
    const { forwarded } = this
    const byHand =
      forwarded &&
      unlessRefused(() => forwardedAddress(forwarded, this.#parts.store.setting('outside-ip') ?? undefined))
    const mapped = this.mapping?.address
    const way = (kind: WayKind, address: Multiaddr): Way => ({
      kind: isPublic(address) ? kind : 'local',
      address,
    })
    return [
      ...[...this.#parts.announced, ...(byHand ? [byHand] : [])].map((each) => way('forwarded', each)),
      ...(mapped ? [way('mapped', multiaddr(mapped))] : []),
      ...listening.map((address) => way(has(address, 'ip6') ? 'ipv6' : 'public-address', address)),
    ]
  }

  #fingerprint(family: Family): string {
    return this.#directWays()
      .filter(({ kind, address }) => kind !== 'local' && familyOf(address) === family)
      .map(({ address }) => String(address))
      .join()
  }
}

function isHomeAddress(address: Multiaddr): boolean {
  return !isPublic(address) && !isLoopback(address)
}
