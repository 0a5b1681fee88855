import { toHex, utf8 } from '../base/bytes.ts'
import { hash } from '../base/crypto.ts'
import { Part } from '../base/module.ts'
import type { PersonId } from '../identity/id.ts'
import type { BlobRef } from '../network/blobs.ts'
import type { Grant } from './attributes.ts'
import type { Bundle } from './bundles.ts'
import { KEY, OLDER, OLDER_KEYS, type Key } from './key-file.ts'
import type { Services } from './module.ts'

/** Used in place of a person's id for the public key file, which anyone can read. */
export const EVERYONE = 'public'

/** Holders see who fetches a blob that several people share, so one is used only where it saves much. */
const WORTH_SHARING = 256

/** Makes the personal keys that people are owed, and keeps them so that each is made once. */
export class Issuer extends Part<Services> {
  /** The keys that `person` should have. That of public posts is among them, so friends need not fetch the public file. */
  #owed(person: PersonId): Map<string, Grant> {
    const { audiences } = this.services
    return new Map([[audiences.publicAttribute, { since: 0 }], ...audiences.attributes.heldBy(person)])
  }

  /** The id of every key that `person` is owed, whether singly or in a bundle. */
  owedIds(person: PersonId): Set<string> {
    const bundled = this.services.audiences.attributes.bundles
      .heldBy(person)
      .flatMap(({ envelopes }) => envelopes)
    return new Set([...this.#owed(person).keys(), ...bundled])
  }

  isReady(person: PersonId): boolean {
    const { grants, bundles } = this.#missing(person)
    return grants.length + bundles.length === 0
  }

  async issue(people: PersonId[]): Promise<void> {
    const { store } = this.services
    const issueTo = async (person: PersonId): Promise<void> => {
      const keys = await Promise.all(this.#missing(person).grants.map(([id, grant]) => this.#make(id, grant)))
      store.transaction(() => {
        this.#save(person, keys)
        this.#issueBundles(person, this.#missing(person).bundles)
      })
    }
    if (!this.isReady(EVERYONE)) await issueTo(EVERYONE)
    await Promise.all(people.map(issueTo))
  }

  /** The keys that are not yet in a block of older keys. */
  recent(person: PersonId): Key[] {
    const sql = 'SELECT item FROM issued_keys WHERE person = ? AND NOT spilled ORDER BY rowid'
    return this.services.store.column<Uint8Array>(sql, person).map((item) => KEY.decode(item))
  }

  markSpilled(person: PersonId): void {
    // The block has the key now, so only the fact that it was issued is kept.
    const sql = "UPDATE issued_keys SET spilled = 1, item = iif(person = ?, item, x'') WHERE person = ?"
    this.services.store.run(sql, EVERYONE, person)
  }

  #missing(person: PersonId): { grants: [string, Grant][]; bundles: Bundle[] } {
    const { store, audiences } = this.services
    const issued = new Set(store.column<string>('SELECT id FROM issued_keys WHERE person = ?', person))
    return {
      grants: [...this.#owed(person)].filter(([id]) => !issued.has(id)),
      bundles: audiences.attributes.bundles.heldBy(person).filter(({ id }) => !issued.has(id)),
    }
  }

  #save(person: PersonId, keys: Key[]): void {
    const sql = 'INSERT OR IGNORE INTO issued_keys (person, id, item) VALUES (?, ?, ?)'
    for (const key of keys) this.services.store.run(sql, person, key.id, KEY.encode(key))
  }

  /**
   * Issues the keys of bundles. A key file links to one chain of blobs of older keys. Someone who has no chain yet
   * gets large bundles as a chain that others share, so that those are uploaded only once.
   */
  #issueBundles(person: PersonId, bundles: Bundle[]): void {
    if (bundles.length === 0) return
    const { store, blobs, audiences } = this.services
    let secrets: Map<string, Uint8Array> | undefined
    const keysOf = ({ envelopes, since }: Bundle): Key[] => {
      secrets ??= new Map(
        audiences.subjects
          .all()
          .values()
          .flatMap(({ versions }) => versions.map(({ envelope, key }) => [envelope, key] as const)),
      )
      return envelopes.map((id) => ({ kind: 'envelope', id, since, key: secrets?.get(id) as Uint8Array }))
    }
    const hasOlder = store.number('SELECT older NOT NULL FROM key_files WHERE person = ?', person) === 1
    const shared = hasOlder ? [] : bundles.filter(({ envelopes }) => envelopes.length >= WORTH_SHARING)
    let older: BlobRef | undefined
    for (const bundle of shared) {
      const name = toHex(hash('key-file-digest', utf8(bundle.id), older?.root ?? new Uint8Array()))
      const saved = store.value<Uint8Array>('SELECT ref FROM shared_key_blobs WHERE name = ?', name)
      older = saved ? OLDER.decode(saved) : blobs.put(OLDER_KEYS.encode({ keys: keysOf(bundle), older }))
      store.run('INSERT OR IGNORE INTO shared_key_blobs VALUES (?, ?)', name, OLDER.encode(older))
    }
    if (older) store.run('UPDATE key_files SET older = ? WHERE person = ?', OLDER.encode(older), person)
    for (const bundle of bundles) {
      if (!shared.includes(bundle)) this.#save(person, keysOf(bundle))
      store.run("INSERT INTO issued_keys VALUES (?, ?, 1, x'')", person, bundle.id)
    }
  }

  async #make(id: string, { since, subject }: Grant): Promise<Key> {
    const { identity, self, store, audiences, pool } = this.services
    if (subject) {
      const version = audiences.subjects.get(subject)?.versions.find(({ envelope }) => envelope === id)
      if (!version) throw new Error(`envelope ${id} is missing from the vault`)
      return { kind: 'envelope', id, since, key: version.key }
    }
    const shared = store.value<Uint8Array>(
      'SELECT item FROM issued_keys WHERE person = ? AND id = ?',
      EVERYONE,
      id,
    )
    if (shared) return KEY.decode(shared)
    const attribute = audiences.attributes.secret(id)
    const key = await pool.issue(self.suite, identity.predicateMaster, attribute)
    return {
      kind: 'attribute',
      id,
      since,
      attribute,
      key,
      public: id === audiences.publicAttribute || undefined,
    }
  }
}
