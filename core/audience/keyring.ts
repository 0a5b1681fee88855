import { toHex } from '../base/bytes.ts'
import { unseal } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import type { Friendships } from '../identity/friendships.ts'
import { keyOf, type PersonId } from '../identity/id.ts'
import type { BlobRef, Blobs } from '../network/blobs.ts'
import { slotAddress, type Address, type Slot } from '../network/record.ts'
import type { Batch } from '../store/batch.ts'
import type { Store } from '../store/store.ts'
import {
  KEY,
  KEY_FILE,
  keyFileSecret,
  OLDER_KEYS,
  PUBLIC_LABEL,
  publicKeyFileSecret,
  type Key,
  type KeyFile,
} from './key-file.ts'

interface Services {
  store: Store
  batch: Batch
  blobs: Blobs
  friendships: Friendships
}

/** The keys that other people have given us. Once we have one we keep it, whatever their key file says later. */
export class Keyring {
  /** New keys have arrived from this person. Emitted inside the transaction that keeps them. */
  readonly gained = new Emitter<PersonId>()
  /** What a key file says of its owner. */
  readonly introduced = new Emitter<
    { person: PersonId } & Pick<KeyFile, 'name' | 'addresses' | 'keep' | 'token' | 'restore'>
  >()
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
  }

  /** Where `author` keeps our keys: in the file of our friendship, or else in the one that anyone can read. */
  address(author: PersonId): Address {
    const key = this.#services.friendships.table.get(author)?.keyFile
    return key ? slotAddress(key, '') : slotAddress(keyOf(author), PUBLIC_LABEL)
  }

  keys(author: PersonId): Key[] {
    const items = this.#services.store.column<Uint8Array>(
      'SELECT item FROM received_keys WHERE author = ?',
      author,
    )
    return items.map((item) => KEY.decode(item))
  }

  /** Resolves to false when some older keys cannot be had just now. A malformed file gives up what it can. */
  async absorb(author: PersonId, slot: Slot): Promise<boolean> {
    const { batch, friendships } = this.#services
    try {
      const secret =
        slot.label === PUBLIC_LABEL ? publicKeyFileSecret(author) : keyFileSecret(friendships, author, author)
      const { name, addresses, keep, token, restore, keys, older } = KEY_FILE.decode(
        unseal(secret, slot.value),
      )
      await batch.write(() => {
        this.#keep(author, keys)
        this.introduced.emit({
          person: author,
          name,
          ...(slot.label === PUBLIC_LABEL ? { addresses: [] } : { addresses, keep, token, restore }),
        })
      })
      return await this.#follow(author, older)
    } catch (error) {
      if (error instanceof KithError) return true
      throw error
    }
  }

  async #follow(author: PersonId, newest: BlobRef | undefined): Promise<boolean> {
    const { store, blobs } = this.#services
    const walked: string[] = []
    let budget: number = LIMITS.keyBytesPerPull
    for (let ref = newest; ref;) {
      const root = toHex(ref.root)
      if (store.number('SELECT 1 FROM received_key_blobs WHERE author = ? AND root = ?', author, root)) break
      if (walked.length === LIMITS.keyBlobsPerPull) return true
      const bytes = await blobs.get(ref, budget)
      if (!bytes) return false
      budget -= bytes.length
      const { keys, older } = OLDER_KEYS.decode(bytes)
      this.#keep(author, keys)
      walked.push(root)
      ref = older
    }
    // A block counts as read only once everything behind it is, or an interrupted walk would never resume.
    store.transaction(() => {
      for (const root of walked)
        store.run('INSERT OR IGNORE INTO received_key_blobs VALUES (?, ?)', author, root)
    })
    return true
  }

  #keep(author: PersonId, keys: Key[]): void {
    const { store } = this.#services
    store.transaction(() => {
      const before = store.number('SELECT count(*) FROM received_keys WHERE author = ?', author)
      let count = before
      for (const key of keys) {
        if (count >= LIMITS.keysPerAuthor) break
        count += store.run(
          'INSERT OR IGNORE INTO received_keys VALUES (?, ?, ?)',
          author,
          key.id,
          KEY.encode(key),
        )
      }
      if (count > before) this.gained.emit(author)
    })
  }
}
