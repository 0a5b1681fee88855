import { unlessRefused } from '../base/errors.ts'
import type { Asker, Progress } from './asker.ts'
import type { Holders, Peer } from './holders.ts'
import { merge, verifyRecord, type Address, type DhtRecord } from './record.ts'
import type { Answer } from './wire.ts'

/** How many holders must give the same answer before it is believed to be the newest. */
const AGREEMENT = 5
/** Among so few, the only one with the newest version may be the only one that was awake, so all are asked. */
const FEW = 10
/** With fewer answers than this from holders who are near, our routing table does not reach the address. */
const ENOUGH_NEAR = 3
/** Among this many of the closest, a holder who is already connected is preferred. */
const CHOICE = 8
/** A writer may know of a few closer holders than we do, so the furthest of ours may never hear of a change. */
export const SURELY_WRITTEN = 10
/** In a routine read, only so many holders are worth a dial. */
const ROUTINE_AGREEMENT = 2
/** Of the holders that must agree, so many are followed by the next as soon as they are slower than most. */
const EAGER_ASKS = 3

export interface ReadingOptions {
  /** The version that we already have. The result is never older. */
  known?: DhtRecord | undefined
  /** Who had it last time. */
  holder?: Peer | undefined
  /** The holders that tell us of changes. The read sets the watch again at those that it asks, and adds to them. */
  watch?: { by: Set<Peer>; wanted: number } | undefined
  /** Holders drawn by lot have lately agreed on this record, so those that are connected will do. */
  routine?: boolean | undefined
  /** Called when a read that is not routine has been confirmed by other nodes. */
  onAgreed?: () => void
  /** The record is a block: known to exist, and the same at every holder. */
  block?: boolean | undefined
  /** An old version would do harm, so every one of the closest holders is asked. */
  thorough?: boolean | undefined
  /** Holders that are not to be asked. */
  except?: Peer[] | undefined
  /** Called, before `first` or `confirm` resolves, with the newest version and who has it. */
  keep?: (record: DhtRecord, holder: Peer | undefined) => Promise<void> | void
  /** Called with the holders whose version was missing or stale. */
  repair?: (record: DhtRecord, peers: Peer[]) => void
}

type State = 'waiting' | 'late' | 'overdue' | 'failed' | { tag: string | null; near: boolean; full?: boolean }

/** One read of one address, from holders who may be slow, stale or lying. */
export class Reading {
  readonly #holders: Holders
  readonly #asker: Asker
  readonly #address: Address
  readonly #options: ReadingOptions
  readonly #states = new Map<Peer, State>()
  readonly #versions = new Map<string, DhtRecord>()
  #best: DhtRecord | undefined
  #candidates: Peer[]
  #lookedUp = false
  #isConfirming = false
  #wake: (() => void) | undefined

  constructor(holders: Holders, asker: Asker, address: Address, options: ReadingOptions) {
    this.#holders = holders
    this.#asker = asker
    this.#address = address
    this.#options = options
    this.#best = options.known
    this.#candidates = this.#order()
  }

  /** Whether any other node has answered, if only to say that it has nothing. */
  get answered(): boolean {
    return this.#answers().some(([peer]) => peer !== this.#holders.self)
  }

  /** The holders that have answered. */
  get answerers(): Peer[] {
    return this.#answers().map(([peer]) => peer)
  }

  /** Every valid version that a holder sent, also those older than ours: another device may have written them. */
  get versions(): DhtRecord[] {
    return [...this.#versions.values()]
  }

  /**
   * The first valid answer, which may be stale. For a slot, "nothing here" from another node that is near is such an
   * answer too: someone who has never posted has no head, and must not cost five reads before the feed is shown.
   */
  first(): Promise<DhtRecord | undefined> {
    return this.#until(() => {
      const answers = this.#answers()
      if (answers.some(([, { tag }]) => tag !== null)) return 0
      if (answers.length === 0) return 1
      if (this.#options.block) return ENOUGH_NEAR
      return answers.some(([peer, { near }]) => near && peer !== this.#holders.self) ? 0 : 1
    })
  }

  /** Goes on asking until several holders agree, and repairs those who did not. */
  async confirm(): Promise<DhtRecord | undefined> {
    const agrees = (tag: string | null): boolean => tag === (this.#best?.tag ?? null)
    this.#isConfirming = true
    this.#candidates = this.#order()
    const known = this.#holders.closest(this.#address)
    const connected = known.filter((peer) => this.#holders.isConnected(peer)).length
    const { thorough, routine, onAgreed } = this.#options
    const everyone = thorough ? known.length : known.length <= FEW ? connected : 0
    const agreement = routine && 2 * connected <= known.length ? ROUTINE_AGREEMENT : AGREEMENT
    const ranges = Math.min(agreement, this.#rangesOf(known))
    const agreeing = (): number =>
      this.#answers().filter(([, { tag, near, full }]) => near && !full && agrees(tag)).length
    const best = await this.#until(() =>
      Math.max(
        agreement - agreeing(),
        everyone - this.#answers().length,
        ranges - this.#rangesOf(this.answerers),
      ),
    )
    if (!routine && agreeing() >= AGREEMENT) onAgreed?.()
    const stale = this.#answers().filter(([, { tag, near, full }]) => near && !full && !agrees(tag))
    // The writer of a version that has only just been announced is still on its way to the other holders.
    const isSpreading = routine && best?.tag !== this.#options.known?.tag
    if (best && stale.length > 0 && !isSpreading)
      this.#options.repair?.(
        best,
        stale.map(([peer]) => peer),
      )
    return best
  }

  async #until(needed: () => number): Promise<DhtRecord | undefined> {
    for (let need = needed(); need > 0; need = needed()) {
      if (this.#outOfReach()) {
        this.#lookedUp = true
        await this.#holders.lookUp(this.#address)
        this.#candidates = this.#order()
        continue
      }
      for (let waiting = this.#count('waiting'); waiting < need; waiting++) {
        const peer = this.#candidates[0]
        if (peer === undefined || (this.#asker.isShunned(peer) && this.#canDoWithout())) break
        this.#ask(this.#candidates.shift() as Peer)
      }
      const awaited =
        this.#count('waiting') + this.#count('late') + (this.#canDoWithout() ? 0 : this.#count('overdue'))
      if (awaited === 0) break
      await new Promise<void>((resolve) => (this.#wake = resolve))
    }
    const best = this.#best
    if (best) await this.#options.keep?.(best, this.#answers().find(([, { tag }]) => tag === best.tag)?.[0])
    return best
  }

  #canDoWithout(): boolean {
    // That someone far from the address has nothing tells us nothing.
    const tells = ([peer, { tag, near }]: [Peer, Exclude<State, string>]): boolean =>
      peer !== this.#holders.self && (near || tag !== null)
    return !this.#options.block && this.#answers().some(tells)
  }

  #outOfReach(): boolean {
    if (this.#lookedUp || this.#count('waiting') > 0) return false
    if (this.#states.size === 0) return !this.#options.holder && !!this.#holders.isUncharted?.(this.#address)
    const near = this.#answers().filter(([, answer]) => answer.near).length
    const misses = this.#answers().length - near + this.#count('failed')
    return near < ENOUGH_NEAR && (misses >= ENOUGH_NEAR || (misses > 0 && this.#candidates.length === 0))
  }

  #order({ byLot = this.#isConfirming } = {}): Peer[] {
    const { holder, block, routine, watch, except = [] } = this.#options
    const closest = this.#holders.closest(this.#address).filter((peer) => !except.includes(peer))
    const rank = (peer: Peer, index: number): number => {
      if (this.#asker.isShunned(peer)) return 3
      // A node that has a block itself asks nobody.
      if (block && peer === this.#holders.self) return 0
      const isConnected = this.#holders.isConnected(peer)
      if (peer === holder && (isConnected || !routine)) return -1
      if (watch?.by.has(peer)) return 0
      if (routine) return isConnected ? 1 : 2
      return byLot || (index < CHOICE && isConnected) ? 1 : 2
    }
    return (byLot ? this.#draw(closest) : closest)
      .map((peer, index) => ({ peer, rank: rank(peer, index) }))
      .filter(({ peer }) => !this.#states.has(peer))
      .sort((a, b) => a.rank - b.rank)
      .map(({ peer }) => peer)
  }

  /** Anyone can make keys that are the closest, so holders come by lot, and each address range takes its turn. */
  #draw(peers: Peer[]): Peer[] {
    const turns = new Map<string, number>()
    const turnOf = (peer: Peer): number => {
      const range = this.#holders.rangeOf?.(peer) ?? peer
      turns.set(range, (turns.get(range) ?? 0) + 1)
      return turns.get(range) as number
    }
    for (const peer of this.#states.keys()) turnOf(peer)
    return this.#asker.lots
      .order(peers.filter((peer) => !this.#states.has(peer)))
      .map((peer) => ({ peer, turn: turnOf(peer) }))
      .sort((a, b) => a.turn - b.turn)
      .map(({ peer }) => peer)
  }

  #rangesOf(peers: Peer[]): number {
    return new Set(peers.map((peer) => this.#holders.rangeOf?.(peer) ?? peer)).size
  }

  #ask(peer: Peer): void {
    const have = this.#best?.tag
    const watch = this.#enlist(peer) || undefined
    const { block, routine } = this.#options
    const isEager = !this.#isConfirming && !block && !routine && this.#states.size < EAGER_ASKS
    this.#states.set(peer, 'waiting')
    const report = (progress: Progress): void => {
      const state = typeof progress === 'string' ? progress : this.#judge(peer, progress, have)
      this.#states.set(peer, state)
      // The next holder's answer will count towards agreement, so it is drawn as those are.
      if (state === 'late' && isEager) this.#candidates = this.#order({ byLot: true })
      // A holder with no room refuses the next version, and so tells nobody of it.
      if (typeof state === 'string' ? state !== 'late' : !state.near || state.full)
        this.#options.watch?.by.delete(peer)
      this.#wake?.()
    }
    this.#asker.ask(peer, { item: { address: this.#address, have, watch }, isEager, report })
  }

  /** Whether `peer` is to watch the record. This node hears of what it is sent without a watch. */
  #enlist(peer: Peer): boolean {
    const { watch } = this.#options
    if (!watch || peer === this.#holders.self) return false
    if (watch.by.size < watch.wanted && this.#holders.closest(this.#address).indexOf(peer) < SURELY_WRITTEN)
      watch.by.add(peer)
    return watch.by.has(peer)
  }

  #judge(peer: Peer, { near, found, full }: Answer<'get'>, have: string | undefined): State {
    if (found === 'missing') return { tag: null, near, full }
    if (found === 'same' && have) return { tag: have, near, full }
    const record =
      typeof found === 'string' ? undefined : unlessRefused(() => verifyRecord(found, this.#address))
    if (!record) {
      this.#asker.shun(peer)
      return 'failed'
    }
    this.#versions.set(record.tag, record)
    this.#best = merge(this.#best, record)
    return { tag: record.tag, near, full }
  }

  #answers(): [Peer, Exclude<State, string>][] {
    return [...this.#states].filter(
      (entry): entry is [Peer, Exclude<State, string>] => typeof entry[1] !== 'string',
    )
  }

  #count(wanted: State): number {
    let count = 0
    for (const state of this.#states.values()) if (state === wanted) count++
    return count
  }
}
