import type { Multiaddr } from '@multiformats/multiaddr'
import { LRUCache } from 'lru-cache'
import pLimit from 'p-limit'
import { Backoff } from '../../base/backoff.ts'
import { toHex } from '../../base/bytes.ts'
import type { Clock } from '../../base/clock.ts'
import { getOrCreate } from '../../base/collections.ts'
import { shuffled } from '../../base/crypto.ts'
import { Emitter } from '../../base/events.ts'
import { HOUR, LIMITS, MINUTE, SECOND } from '../../base/limits.ts'
import { coalesced } from '../../base/tasks.ts'
import { peerOf, withPeer } from '../address.ts'
import type { AddressBook } from '../address-book.ts'
import type { Peer } from '../holders.ts'
import type { Joiner } from '../joiner.ts'
import type { Libp2pNode } from '../peer.ts'
import type { Reach } from '../reach.ts'
import type { Relays } from '../relays.ts'
import type { Routing } from '../routing.ts'
import type { PublicAccess } from './access.ts'
import { Directory } from './directory.ts'
import { deviceSecret, keyAt, keysAround } from './keys.ts'

const QUERIES_AT_ONCE = 4
const RELAYS_ASKED = 12
/** The nodes that took an announcement come and go, and may keep its addresses for less time than its key lasts. */
const ANNOUNCEMENT_MS = 12 * HOUR
/** How long the addresses that we have get, before anyone is looked up. */
const HEAD_START_MS = 3 * SECOND
/** How many absent friends one search looks for. With company, they can be found among Kith's own nodes. */
const SOUGHT = { alone: 8, inCompany: 3 }

/** What an account adds: the secrets that it shares with others. The most important come first. */
export interface MeetingSecrets {
  /** To be found under. */
  announced(): Uint8Array[]
  /** Of people whose answer we are waiting for. They do not know us yet, and so will not come looking. */
  awaited(): Uint8Array[]
  /** Of friends and own devices that are not connected. */
  absent(): Uint8Array[]
}

interface Parts {
  libp2p: Libp2pNode
  access: PublicAccess
  reach: Reach
  relays: Relays
  routing: Routing
  joiner: Joiner
  book: AddressBook
  clock: Clock
  bootstrap: Multiaddr[]
  /** Whether others depend on this node and know it only by its peer key, as they do a helper. */
  servesOthers: () => boolean
}

/**
 * Finds devices through the public network, and lets them find this one. Whoever wakes up looks for the others, so a
 * node that has been running for a while hardly needs to.
 */
export class Meetings {
  /** `state` has changed. */
  readonly changed = new Emitter<void>()
  /** Takes a place on a relay and announces us, if either is due. */
  readonly announce = coalesced(() => this.#announce())
  readonly #parts: Parts
  readonly #queries = pLimit(QUERIES_AT_ONCE)
  readonly #tries: Record<'announce' | 'awaited' | 'absent', Backoff>
  readonly #deviceSearches = new Map<Peer, Promise<unknown>>()
  readonly #deviceTries = new LRUCache<Peer, Backoff>({ max: LIMITS.connections })
  /** Each key that we are announced under, the addresses that we gave, and when. */
  #announced = new Map<string, { addresses: string; at: number }>()
  #secrets: MeetingSecrets | undefined
  #lastAddresses = ''
  #state: 'starting' | 'findable' | 'failing' = 'starting'
  #reserving: Promise<unknown> = Promise.resolve()
  #visit: { directory: Promise<Directory>; users: number } | undefined
  #stopped = false

  constructor(parts: Parts) {
    this.#parts = parts
    this.#tries = {
      announce: new Backoff(parts.clock, 5 * SECOND, 10 * MINUTE),
      awaited: new Backoff(parts.clock, 5 * SECOND, 15 * MINUTE),
      absent: new Backoff(parts.clock, 10 * SECOND, 6 * HOUR),
    }
    parts.access.switched.on(() => {
      this.#announced.clear()
      this.#state = 'starting'
      this.hurry()
    })
    parts.reach.changed.on(() => this.hurry('announce'))
  }

  get state(): 'off' | 'starting' | 'findable' | 'failing' {
    return this.#parts.access.on ? this.#state : 'off'
  }

  get secrets(): MeetingSecrets | undefined {
    return this.#secrets
  }

  /** An account has been made, restored or unlocked. */
  set secrets(secrets: MeetingSecrets) {
    this.#secrets = secrets
    this.secretsChanged()
    this.hurry('absent')
  }

  get isVisiting(): boolean {
    return this.#visit !== undefined
  }

  /** Something has changed, so earlier failures say little about the next try. */
  hurry(...what: ('announce' | 'awaited' | 'absent')[]): void {
    for (const name of what.length > 0 ? what : (['announce', 'awaited', 'absent'] as const))
      this.#tries[name].reset()
  }

  /** Resolves once we have a place on a relay, or have failed to get one. */
  reserve(): Promise<unknown> {
    return (this.#reserving = this.#reserving.then(() => this.#reserve()).catch(() => undefined))
  }

  /** Looks for whoever is missing, if that is due. */
  async search(): Promise<void> {
    if (!this.#parts.access.on) return
    const [isAwaitedDue, isAbsentDue] = [this.#tries.awaited.take(), this.#tries.absent.take()]
    if (isAbsentDue) await this.#parts.clock.atMost(HEAD_START_MS, this.#parts.joiner.rejoin())
    await this.#seek([...(isAwaitedDue ? this.#awaited() : []), ...(isAbsentDue ? this.#absent() : [])])
  }

  /** For a node that has just started: looks for anyone at all, unless `rejoined` brings company. */
  async searchIfAlone(rejoined: Promise<unknown>): Promise<void> {
    if (!this.#parts.access.on) return
    await this.#parts.clock.atMost(HEAD_START_MS, rejoined)
    if (this.#parts.routing.connectedCount === 0) await this.#seek([...this.#awaited(), ...this.#absent()])
  }

  /** Resolves to whether a node answered: at one of `addresses`, or else under one of `secrets`. */
  async joinOrSeek(addresses: string[], secrets: Uint8Array[], chosen: string[] = []): Promise<boolean> {
    const { access, joiner, routing } = this.#parts
    const joining = joiner.join(addresses, { chosen })
    if (!access.on) return joining
    const seeking = this.#parts.clock
      .atMost(HEAD_START_MS, joining)
      .then(() => !addresses.some((each) => routing.isConnected(peerOf(each))) && this.#seek(secrets))
    return (await Promise.race([joining, seeking])) || (await joining) || seeking
  }

  /** Joins every device under these secrets, and not only the first to answer. Resolves to whether any did. */
  async seekAll(secrets: Uint8Array[]): Promise<boolean> {
    let met = false
    await this.#joinFound(secrets, () => (met = true))
    return met
  }

  /** Our secrets are not what they were. */
  secretsChanged(): void {
    this.hurry('announce', 'awaited')
    if (this.#state === 'findable') this.#setState('starting')
  }

  /** Looks up a node that serves others. One that stays away is looked up ever more seldom. */
  async findDevice(peer: Peer, found: (addresses: Multiaddr[]) => void): Promise<void> {
    const tries = getOrCreate(
      this.#deviceTries,
      peer,
      () => new Backoff(this.#parts.clock, SECOND, 15 * MINUTE),
    )
    // A second caller would be refused a search of its own, and give up while the first is still finding the way.
    const running = this.#deviceSearches.get(peer)
    if (running) return running.then(() => found([]))
    if (!this.#parts.access.on || !tries.take()) return
    const search = this.#find(deviceSecret(peer), (named, addresses) => {
      if (named !== peer) return
      this.#parts.book.remember(
        addresses.map((address) => String(withPeer(address, peer))),
        'hearsay',
      )
      found(addresses)
    })
    this.#deviceSearches.set(peer, search)
    await search.finally(() => this.#deviceSearches.delete(peer))
  }

  async stop(): Promise<void> {
    this.#stopped = true
    await (await this.#visit?.directory)?.close()
  }

  #awaited(): Uint8Array[] {
    return this.secrets?.awaited().slice(0, SOUGHT.alone) ?? []
  }

  #absent(): Uint8Array[] {
    const { routing, book } = this.#parts
    const nodes = book.alwaysOn().filter((peer) => !routing.isConnected(peer))
    const most = routing.connectedCount < LIMITS.enoughPeers ? SOUGHT.alone : SOUGHT.inCompany
    return shuffled([...nodes.map(deviceSecret), ...(this.secrets?.absent() ?? [])]).slice(0, most)
  }

  /** Joins the devices that are announced under these secrets. Resolves to true as soon as one has answered. */
  #seek(secrets: Uint8Array[]): Promise<boolean> {
    const { promise, resolve, reject } = Promise.withResolvers<boolean>()
    this.#joinFound(secrets, () => resolve(true)).then(() => resolve(false), reject)
    return promise
  }

  async #joinFound(secrets: Uint8Array[], onAnswer: () => void): Promise<void> {
    const joins: Promise<unknown>[] = []
    const join = (peer: Peer, addresses: Multiaddr[]): void => {
      const texts = addresses.map((address) => String(withPeer(address, peer)))
      joins.push(this.#parts.joiner.join(texts).then((answered) => answered && onAnswer()))
    }
    await Promise.all(secrets.map((secret) => this.#find(secret, join)))
    await Promise.all(joins)
  }

  async #find(secret: Uint8Array, found: (peer: Peer, addresses: Multiaddr[]) => void): Promise<void> {
    await this.#inDirectory((directory) =>
      this.#queries(() => directory.find(keyAt(secret, this.#parts.clock.now()), found)),
    )
  }

  async #reserve(): Promise<void> {
    const { access, reach, relays } = this.#parts
    if (!access.on || reach.port === undefined || reach.isConfirmed('ip4')) return
    if (relays.of('public').length > 0 || (await access.reserveAgain())) return
    await this.#inDirectory(async (directory) => {
      await directory.wander()
      for (const node of shuffled(access.nodes()).slice(0, RELAYS_ASKED))
        if (await access.reserveOn(node)) return
    })
  }

  async #announce(): Promise<void> {
    const { libp2p, access, reach, relays, clock, servesOthers } = this.#parts
    if (!access.on || !this.#tries.announce.take()) return
    const secrets = [
      ...(servesOthers() ? [deviceSecret(String(libp2p.peerId))] : []),
      ...(this.secrets?.announced() ?? []),
    ].slice(0, LIMITS.announcedSecrets)
    const keys = new Map(
      secrets.flatMap((each) => keysAround(each, clock.now())).map((key) => [toHex(key), key]),
    )
    this.#announced = new Map(
      [...this.#announced].filter(
        ([name, { at }]) => keys.has(name) && Math.abs(clock.now() - at) < ANNOUNCEMENT_MS,
      ),
    )
    const missing = (): [string, Uint8Array][] => {
      const addresses = this.#addresses().join()
      return [...keys].filter(([name]) => this.#announced.get(name)?.addresses !== addresses)
    }
    const isDone = (): boolean =>
      (relays.of('public').length > 0 || reach.isConfirmed('ip4')) && missing().length === 0
    if (!isDone()) {
      this.#setState(this.#state === 'findable' ? 'starting' : this.#state)
      await this.reserve()
      const addresses = this.#addresses().join()
      if (addresses && missing().length > 0) {
        await this.#inDirectory((directory) =>
          this.#queries.map(missing(), async ([name, key]) => {
            if (await directory.announce(key)) this.#announced.set(name, { addresses, at: clock.now() })
          }),
        )
        // Two who start together each search before the other is announced. The later of them now finds the earlier.
        if (addresses !== this.#lastAddresses) this.hurry('awaited', 'absent')
        this.#lastAddresses = addresses
      }
    }
    // A locked profile has nothing to be found under.
    this.#setState(!isDone() ? 'failing' : keys.size > 0 ? 'findable' : 'starting')
  }

  /** Strangers are told of no Kith relay, which is someone else's address. */
  #addresses(): Multiaddr[] {
    const ways = this.#parts.reach.ways().filter(({ kind }) => kind !== 'local' && kind !== 'relayed')
    return ways.slice(0, LIMITS.addresses).map(({ address }) => address)
  }

  #setState(state: 'starting' | 'findable' | 'failing'): void {
    if (state === this.#state) return
    this.#state = state
    this.changed.emit()
  }

  /** Work that overlaps shares one visit, which ends with the last of it. */
  async #inDirectory(work: (directory: Directory) => Promise<unknown>): Promise<void> {
    if (!this.#parts.access.on || this.#stopped) return
    const visit = (this.#visit ??= {
      directory: Directory.open({ ...this.#parts, addresses: () => this.#addresses() }),
      users: 0,
    })
    visit.users++
    try {
      await work(await visit.directory)
    } finally {
      if (--visit.users === 0) {
        this.#visit = undefined
        await (await visit.directory).close()
      }
    }
  }
}
