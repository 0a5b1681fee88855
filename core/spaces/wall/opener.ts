import { setImmediate } from 'node:timers/promises'
import type { Audiences } from '../../audience/audiences.ts'
import { hintMatcher } from '../../audience/hint.ts'
import type { AttributeKey, Key } from '../../audience/key-file.ts'
import { fromHex } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { coalesced } from '../../base/tasks.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import type { Item } from '../space.ts'
import { BODY, subjectId, type Body } from './body.ts'
import { envelopeId, envelopeKey, openEnvelope, verifyEnvelope, type Envelope } from './envelope.ts'
import type { Services } from './module.ts'

const STATE = { untried: 0, closed: 1, done: 2 } as const
const WINDOW = 8
const NOTHING = new Uint8Array()
/** Testing so many keys against a hint takes about as long as the event loop should wait. */
const KEYS_AT_ONCE = 2000
/** An honest hint needs one pairing. This limit bounds the work that a dishonest hint can cause. */
const PAIRINGS_PER_ENVELOPE = 2

interface Row {
  serial: number
  id: string
  seen: number
  bytes: Uint8Array
}

/** The keys that might open one author's envelopes. */
interface Keys {
  byEnvelope: Map<string, Pick<Key, 'key' | 'since'> & { public?: boolean | undefined }>
  attributes: (AttributeKey & { keyId: Uint8Array })[]
}

/** Keeps the envelopes that arrive, and opens those that our keys can: signature, then hint, then pairing. */
export class Opener extends Part<Services> {
  readonly #runs = new Map<PersonId, () => Promise<void>>()
  /** Counts how often each author's keys have arrived. A try that began before new keys came must not mark an envelope closed. */
  readonly #keyArrivals = new Map<PersonId, number>()

  constructor(services: Services) {
    super(services)
    const retry = (author: PersonId): void => {
      this.#keyArrivals.set(author, (this.#keyArrivals.get(author) ?? 0) + 1)
      services.store.run('UPDATE envelopes SET state = 0 WHERE author = ? AND state < 2', author)
    }
    services.keyring.gained.on(retry)
    services.vault.merged.on(() => retry(services.identity.id))
  }

  /** Keeps envelopes, given oldest first, for `open`. Returns their ids. */
  keep(author: PersonId, envelopes: Uint8Array[]): string[] {
    const { store, clock } = this.services
    const key = keyOf(author)
    return envelopes.toReversed().map((bytes) => {
      const id = envelopeId(key, bytes)
      store.run('INSERT OR IGNORE INTO envelopes VALUES (?, ?, 0, ?, ?)', author, id, clock.now(), bytes)
      return id
    })
  }

  /** Hands a body to its kind, and lets go of the envelope. Call it inside a transaction. */
  deliver(
    body: Body | undefined,
    from: Pick<Item, 'author' | 'envelope' | 'public' | 'since' | 'seen'>,
  ): void {
    const { store, parked, spaces } = this.services
    const { author, envelope, seen } = from
    if (body) {
      const receive = (): void =>
        spaces.deliver({ ...body, ...from, space: author, id: subjectId(author, body.seed) })
      // A parked envelope stays in `envelopes`, so no bytes are parked with it.
      if (!parked.attempt(['wall', author], envelope, NOTHING, receive)) {
        const sql = 'UPDATE envelopes SET state = ? WHERE author = ? AND id = ?'
        return void store.run(sql, STATE.closed, author, envelope)
      }
      store.run(
        'INSERT INTO walls (author, active) VALUES (?, ?) ON CONFLICT DO UPDATE SET active = excluded.active',
        author,
        seen,
      )
    }
    store.run('REPLACE INTO envelopes VALUES (?, ?, ?, ?, NULL)', author, envelope, STATE.done, seen)
  }

  /** Tries every envelope of `author` that has not been tried with the keys that we have now. */
  open(author: PersonId): Promise<void> {
    return getOrCreate(this.#runs, author, () => coalesced(() => this.#run(author)))()
  }

  async #run(author: PersonId): Promise<void> {
    const { store, batch, parked, tasks } = this.services
    parked.replay(['wall', author], (_, id) => {
      store.run('UPDATE envelopes SET state = 0 WHERE author = ? AND id = ? AND state < 2', author, id)
    })
    const sql = `SELECT rowid AS serial, id, seen, bytes FROM envelopes INDEXED BY envelopes_unopened
                 WHERE author = ? AND state < 2 AND state = 0 AND rowid > ? ORDER BY rowid LIMIT 1`
    const arrivals = this.#keyArrivals.get(author)
    let keys: Keys | undefined
    let [after, tried] = [0, 0]
    const writeOff = ({ serial }: Row): Promise<void> =>
      batch.write(() => {
        if (this.#keyArrivals.get(author) !== arrivals) return
        store.run('UPDATE envelopes SET state = ? WHERE rowid = ?', STATE.closed, serial)
      })
    const work = async (): Promise<void> => {
      for (let row: Row | undefined; !tasks.stopped && (row = store.get<Row>(sql, author, after));) {
        after = row.serial
        // Envelopes that need no pairing would otherwise never let the event loop turn.
        if (++tried % WINDOW === 0) await setImmediate()
        const closed = await this.#try(author, row, (keys ??= this.#keysOf(author)))
        if (closed) await writeOff(row)
      }
    }
    const untried = store.number(
      'SELECT count(*) FROM envelopes WHERE author = ? AND state < 2 AND state = 0',
      author,
    )
    await Promise.all(Array.from({ length: Math.min(WINDOW, untried) }, work))
  }

  #keysOf(author: PersonId): Keys {
    const { identity, keyring, audiences } = this.services
    if (author === identity.id) return { byEnvelope: ownKeys(audiences), attributes: [] }
    const keys = keyring.keys(author).sort((a, b) => a.since - b.since)
    return {
      byEnvelope: new Map(keys.filter(({ kind }) => kind === 'envelope').map((key) => [key.id, key])),
      attributes: keys
        .filter((key) => key.kind === 'attribute')
        .slice(0, LIMITS.attributeKeysPerAuthor)
        .map((key) => ({ ...key, keyId: fromHex(key.id) })),
    }
  }

  /** Resolves to true when no key opens it. One whose text cannot be fetched stays untried, for the next pull. */
  async #try(author: PersonId, row: Row, keys: Keys): Promise<boolean> {
    const { batch, blobs, parked } = this.services
    const from = { author, envelope: row.id, seen: row.seen, since: 0, public: false }
    try {
      const opened = await this.#unlock(verifyEnvelope(keyOf(author), row.bytes), keys)
      if (!opened) return true
      const bytes = await blobs.unpack(opened.packed, {
        keep: author === this.services.identity.id ? 'text' : undefined,
        hidden: true,
      })
      if (!bytes) return false
      const body = BODY.decode(bytes)
      await batch.write(() =>
        this.deliver(body, { ...from, since: opened.since, public: opened.public ?? false }),
      )
    } catch (error) {
      if (!(error instanceof KithError)) throw error
      if (error.code === 'profile-damaged') throw error
      if (error.code !== 'unknown-version') this.deliver(undefined, from)
      else parked.park(['wall', author], row.id, NOTHING)
      return error.code === 'unknown-version'
    }
    return false
  }

  async #unlock(
    envelope: Envelope,
    keys: Keys,
  ): Promise<{ packed: Uint8Array; since: number; public?: boolean | undefined } | undefined> {
    const granted = keys.byEnvelope.get(envelope.id)
    const direct = granted && openEnvelope(envelope, granted.key)
    if (direct) return { ...granted, packed: direct }
    if (keys.attributes.length === 0) return undefined
    const matches = hintMatcher(envelope.suite.length, envelope.nonce, envelope.hint)
    const matching: Keys['attributes'] = []
    for (let from = 0; from < keys.attributes.length; from += KEYS_AT_ONCE) {
      if (from > 0) await setImmediate()
      matching.push(...keys.attributes.slice(from, from + KEYS_AT_ONCE).filter(({ keyId }) => matches(keyId)))
    }
    for (const key of matching.slice(0, PAIRINGS_PER_ENVELOPE)) {
      const secret = await this.services.pool.decapsulate(
        envelope.suite,
        key.attribute,
        key.key,
        envelope.ciphertext,
      )
      const packed = secret && openEnvelope(envelope, envelopeKey(envelope, secret))
      if (packed) return { ...key, packed }
    }
    return undefined
  }
}

/** Our vault has the key of everything that any of our devices sent. */
function ownKeys(audiences: Audiences): Keys['byEnvelope'] {
  return new Map(
    [...audiences.subjects.all().values()].flatMap((subject) =>
      subject.versions.map(
        ({ envelope, key }) => [envelope, { key, since: 0, public: audiences.isPublic(subject) }] as const,
      ),
    ),
  )
}
