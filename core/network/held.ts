import { LIMITS } from '../base/limits.ts'
import type { Store } from '../store/store.ts'
import type { Budget } from './budget.ts'
import type { Peer } from './holders.ts'
import { isMediaSize, merge, storedRecord, type Address, type DhtRecord } from './record.ts'
import { isReleasedBy } from './release.ts'
import { STANDING, Usage, type Claim, type Standing } from './room.ts'
import type { SteadyClock } from './steady-clock.ts'

export interface HeldEntry extends Claim {
  address: Address
  tag: string
  /** Steady times. */
  changed: number
  expires: number
}

/** What the account on this node knows that bears on holding. */
export interface Loyalties {
  /** Whose a record is, as far as the account can tell. */
  standingOf(address: Address): 'own' | 'friend' | 'stranger'
  isFriend(peer: Peer): boolean
  /** Whether `address` is the head of the friend whose device `peer` is. */
  isHeadOf(peer: Peer, address: Address): boolean
  hasFriends(): boolean
  /** Whether a record of the account's is waiting for others, which it points at, to leave first. */
  isWaiting(address: Address): boolean
  /** A block of one of the account's own files. */
  ownBlock(address: Address): { tag: string; size: number; bytes(): Uint8Array | undefined } | undefined
}

/** This node itself has an empty peer id and range. */
export interface Sender {
  peer: Peer
  range: string
}

/** What a sender asks for. */
export interface Terms {
  life: number
  media?: boolean | undefined
  spare?: boolean | undefined
}

type Outcome =
  | { result: 'stored'; changed: DhtRecord | undefined }
  | { result: 'superseded'; newer: Uint8Array }
  | { result: 'box-full' | 'no-room' | 'invalid' }

const ENTRIES =
  'SELECT address, tag, size, changed, expires, range, standing, media FROM held JOIN held_terms USING (address)'

/** The records that this node holds for the network. A promised one goes only when it expires or is released. */
export class Held {
  /** Set while an account is open. Without one, every record is a stranger's. */
  loyalties: Loyalties | undefined
  readonly #store: Store
  readonly #budget: Budget
  readonly #time: SteadyClock
  #usage: Usage | undefined
  /** Read once for each request, which may have hundreds of records. */
  #freeDisk: number | undefined
  #hasDropped = false

  constructor(store: Store, budget: Budget, time: SteadyClock) {
    this.#store = store
    this.#budget = budget
    this.#time = time
    store.rolledBack.on(() => (this.#usage = undefined))
  }

  usage(): { records: number; bytes: number } {
    return { records: this.#store.number('SELECT count(*) FROM held'), bytes: this.#used.bytes }
  }

  get isEmpty(): boolean {
    return this.#used.bytes === 0
  }

  get spareBytes(): number {
    return this.#used.spare
  }

  /** By how much the promises pass the budget, as they can once that has been lowered. */
  get excess(): number {
    const { bytes, media } = this.#used.promised
    return Math.max(0, bytes - this.#budget.words, media - this.#budget.held)
  }

  /** What the cache may take, once words have had what they need of its share. */
  get cacheRoom(): number {
    const { held, words, bytes } = this.#budget
    return bytes - Math.min(Math.max(this.#used.bytes, held), words)
  }

  entry(address: Address): HeldEntry | undefined {
    return this.#entries('WHERE address = ?', address)[0]
  }

  bytes(address: Address): Uint8Array | undefined {
    return this.#store.column<Uint8Array>('SELECT bytes FROM held WHERE address = ?', address)[0]
  }

  /** A page of the entries changed since a steady time, in order of address. */
  list(since: number, after: Address): HeldEntry[] {
    return this.#entries('WHERE address > ? AND changed >= ? ORDER BY address LIMIT 512', after, since)
  }

  /** The promises in the order in which a node with too many would rather pass them on. */
  leastNeeded(): HeldEntry[] {
    return this.#entries('WHERE standing > 0 ORDER BY media DESC, standing, held.rowid DESC')
  }

  /** All or nothing. With `promising`, it also survives a power cut, as the sender will be told that it is stored. */
  atomically<T>(work: () => T, { promising = false } = {}): T {
    this.#freeDisk = undefined
    const result = promising ? this.#store.durably(work) : this.#store.transaction(work)
    if (this.#hasDropped) {
      this.#hasDropped = false
      this.#store.scrub()
    }
    return result
  }

  /** Whether `size` more bytes would be taken on these terms. */
  hasRoom(address: Address, size: number, terms: Omit<Terms, 'life'>, sender: Sender): boolean {
    return this.#admits(address, this.#claim(address, size, terms, sender), sender)
  }

  /** Whether words from a friend, or with `media` a block of a friend's file, would be refused. */
  isFull({ media }: { media: boolean }): boolean {
    const size = media ? Math.max(...LIMITS.blockSizes) : LIMITS.slotBytes
    this.#freeDisk = undefined
    return !this.#admits('', { standing: STANDING.friend, media, range: '', size }, undefined)
  }

  accept(record: DhtRecord, terms: Terms, sender: Sender): Outcome {
    const { address } = record
    if (this.releaseOf(address)) return { result: 'invalid' }
    const entry = this.entry(address)
    const before = entry && record.kind !== 'block' ? this.#record(entry) : undefined
    const merged = merge(before, record)
    if (merged.tag === entry?.tag) {
      if (record.kind === 'slot' && record.tag !== entry.tag)
        return { result: 'superseded', newer: merged.bytes }
      const isEnough = this.renew(entry, terms, sender) !== STANDING.spare || terms.spare
      return isEnough ? { result: 'stored', changed: undefined } : { result: 'no-room' }
    }
    if (merged.kind === 'box' && merged.entries.length > LIMITS.boxEntriesHeld) return { result: 'box-full' }
    const { tag, bytes } = merged
    const asked = this.#claim(address, bytes.length, record.kind === 'block' ? terms : {}, sender)
    const growth = bytes.length - (entry?.size ?? 0)
    if (growth > 0 && !this.#admits(address, { ...asked, size: growth }, sender)) return { result: 'no-room' }
    const claim = { ...asked, standing: Math.max(asked.standing, entry?.standing ?? 0) as Standing }
    const now = this.#time.steady()
    const expires = Math.max(entry?.expires ?? 0, now + terms.life)
    const values = [address, tag, bytes.length, now, expires, claim.range, bytes]
    this.#note(address, entry, claim)
    this.#store.run('REPLACE INTO held VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
    this.#dropSpares()
    return { result: 'stored', changed: merged }
  }

  /** Gives a record more life, and the standing that is asked for if there is room. Returns the standing that it has. */
  renew(entry: HeldEntry, terms: Terms, sender: Sender): Standing {
    const { address, media, size } = entry
    const expires = this.#time.steady() + terms.life
    if (expires > entry.expires)
      this.#store.run('UPDATE held SET expires = ? WHERE address = ?', expires, address)
    const claim = { ...this.#claim(address, size, { ...terms, media }, sender), range: entry.range }
    if (claim.standing <= entry.standing) return entry.standing
    if (entry.standing === STANDING.spare && !this.#admits(address, claim, sender)) return entry.standing
    this.#note(address, entry, claim)
    return claim.standing
  }

  /** Drops a block if `token` is its owner's, and remembers not to take it again. */
  release(address: Address, token: Uint8Array): void {
    const entry = this.entry(address)
    if (!entry?.media || !isReleasedBy(this.#record(entry), token)) return
    this.drop([address])
    const expires = this.#time.steady() + LIMITS.recordLifetimeMs
    this.#store.run('REPLACE INTO released VALUES (?, ?, ?)', address, token, expires)
    this.#store.run('DELETE FROM released WHERE rowid <= last_insert_rowid() - ?', LIMITS.releasedBlocks)
  }

  releaseOf(address: Address): Uint8Array | undefined {
    return this.#store.column<Uint8Array>('SELECT token FROM released WHERE address = ?', address)[0]
  }

  drop(addresses: Address[]): void {
    for (const address of addresses) this.#remove(address)
    this.#hasDropped ||= addresses.length > 0
  }

  /** Drops what has expired, and the spare copies that the budget has no room for. */
  tidy(): void {
    const now = this.#time.steady()
    this.atomically(() => {
      this.#store.run('DELETE FROM released WHERE expires < ?', now)
      this.drop(this.#store.column('SELECT address FROM held WHERE expires < ?', now))
      this.#hasDropped = this.#dropSpares() || this.#hasDropped
    })
  }

  #claim(address: Address, size: number, terms: Omit<Terms, 'life'>, { peer, range }: Sender): Claim {
    const media = terms.media === true || isMediaSize(size)
    if (media && terms.spare) return { standing: STANDING.spare, media, range, size }
    // It goes by who sends. Going by the address would tell a stranger whose heads we care for.
    const isFriend =
      peer === ''
        ? (this.loyalties?.standingOf(address) ?? 'stranger') !== 'stranger'
        : this.loyalties?.isFriend(peer)
    return { standing: isFriend ? STANDING.friend : STANDING.stranger, media, range, size }
  }

  #admits(address: Address, claim: Claim, sender: Sender | undefined): boolean {
    const left = (this.#freeDisk ??= this.#budget.freeDisk()) - claim.size
    if (left < LIMITS.diskLeftBytes[claim.media ? 'media' : 'words']) return false
    // This node may be the only one from which a friend can get its account's words.
    if (sender?.peer === '' && !claim.media && this.loyalties?.standingOf(address) === 'own') return true
    const hasFriends = claim.standing === STANDING.stranger && (this.loyalties?.hasFriends() ?? false)
    return this.#used.admits(claim, this.#budget, { hasFriends })
  }

  #note(address: Address, before: HeldEntry | undefined, claim: Claim): void {
    if (before) this.#used.add({ ...before, size: -before.size })
    this.#used.add(claim)
    this.#store.run('REPLACE INTO held_terms VALUES (?, ?, ?)', address, claim.standing, Number(claim.media))
  }

  /** Returns whether any had to go. */
  #dropSpares(): boolean {
    const before = this.#used.spare
    while (this.#used.spare > 0 && this.#used.bytes > this.#budget.held)
      this.#remove(
        this.#store.column<Address>('SELECT address FROM held_terms WHERE standing = 0 LIMIT 1')[0] ?? '',
      )
    return this.#used.spare < before
  }

  #remove(address: Address): void {
    const entry = this.entry(address)
    if (entry) this.#used.add({ ...entry, size: -entry.size })
    else this.#usage = undefined
    this.#store.run('DELETE FROM held WHERE address = ?', address)
  }

  #record({ address, tag }: HeldEntry): DhtRecord {
    return storedRecord({ address, tag, bytes: this.bytes(address) as Uint8Array })
  }

  #entries(clauses: string, ...values: (string | number)[]): HeldEntry[] {
    return this.#store
      .all<Omit<HeldEntry, 'media'> & { media: number }>(`${ENTRIES} ${clauses}`, ...values)
      .map((row) => ({ ...row, media: row.media === 1 }))
  }

  get #used(): Usage {
    if (!this.#usage) {
      const sql = `SELECT standing, media, range, sum(size) AS size FROM held JOIN held_terms USING (address)
                   GROUP BY 1, 2, 3`
      const rows = this.#store.all<Omit<Claim, 'media'> & { media: number }>(sql)
      this.#usage = new Usage()
      for (const row of rows) this.#usage.add({ ...row, media: row.media === 1 })
    }
    return this.#usage
  }
}
