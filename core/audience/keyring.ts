import { toHex } from '../base/bytes.ts'
import { unseal } from '../base/crypto.ts'
import { KithError, unlessRefused } from '../base/errors.ts'
import { Emitter } from '../base/events.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import { keyOf, type PersonId } from '../identity/id.ts'
import type { BlobRef } from '../network/blobs.ts'
import { slotAddress, type Address, type Slot } from '../network/record.ts'
import {
  KEY,
  KEY_FILE,
  keyFileSecret,
  OLDER,
  OLDER_KEYS,
  PUBLIC_LABEL,
  publicKeyFileSecret,
  type Key,
  type KeyFile,
} from './key-file.ts'
import type { Services } from './module.ts'

/** The keys that other people have given us. Once we have one we keep it, whatever their key file says later. */
export class Keyring extends Part<Services> {
  /** New keys have arrived from this person. Emitted inside the transaction that keeps them. */
  readonly gained = new Emitter<PersonId>()
  /** What a key file says of its owner. */
  readonly introduced = new Emitter<
    { person: PersonId } & Pick<
      KeyFile,
      'name' | 'addresses' | 'keep' | 'token' | 'restore' | 'knocking' | 'edition' | 'inbox'
    >
  >()

  /** Where `author` keeps our keys: in the file of our friendship, or else in the one that anyone can read. */
  address(author: PersonId): Address {
    const key = this.services.friendships.table.get(author)?.keyFile
    return key ? slotAddress(key, '') : slotAddress(keyOf(author), PUBLIC_LABEL)
  }

  keys(author: PersonId): Key[] {
    const items = this.services.store.column<Uint8Array>(
      'SELECT item FROM received_keys WHERE author = ?',
      author,
    )
    return items.map((item) => KEY.decode(item))
  }

  /**
   * Keeps the keys in a key file. Resolves to false if some older keys cannot be fetched just now. From a malformed
   * file it keeps what it has read so far, and resolves to true.
   */
  async absorb(author: PersonId, slot: Slot): Promise<boolean> {
    const { batch, friendships } = this.services
    try {
      const secret =
        slot.label === PUBLIC_LABEL ? publicKeyFileSecret(author) : keyFileSecret(friendships, author, author)
      const {
        name,
        addresses,
        keep,
        token,
        restore,
        knocking,
        inbox,
        edition = 0,
        keys,
        older,
      } = KEY_FILE.decode(unseal(secret, slot.value))
      await batch.write(() => {
        this.#keep(author, keys)
        this.introduced.emit({
          person: author,
          name,
          ...(slot.label === PUBLIC_LABEL
            ? { addresses: [] }
            : { addresses, keep, token, restore, knocking, edition, inbox }),
        })
      })
      return await this.#follow(author, older)
    } catch (error) {
      if (error instanceof KithError) return true
      throw error
    }
  }

  /** Fetches the chain of older keys. Unread links are saved, so an interrupted fetch resumes where it stopped. */
  async #follow(author: PersonId, newest: BlobRef | undefined): Promise<boolean> {
    const { store, blobs } = this.services
    const expect = (ref: BlobRef | undefined): void => {
      const root = ref && toHex(ref.root)
      if (!root || store.has('SELECT 1 FROM received_key_blobs WHERE author = ? AND root = ?', author, root))
        return
      store.run('INSERT OR IGNORE INTO unread_key_blobs VALUES (?, ?, ?)', author, root, OLDER.encode(ref))
    }
    expect(newest)
    const absent: string[] = []
    const sql =
      'SELECT ref FROM unread_key_blobs WHERE author = ? AND root NOT IN (SELECT value FROM json_each(?))'
    let budget: number = LIMITS.keyBytesPerPull
    for (let walked = 0; walked < LIMITS.keyBlobsPerPull; walked++) {
      const next = store.value<Uint8Array>(`${sql} LIMIT 1`, author, JSON.stringify(absent))
      if (!next) return absent.length === 0
      const ref = OLDER.decode(next)
      if (walked > 0 && ref.size > budget) break
      budget -= ref.size
      const bytes = await blobs.get(ref, LIMITS.keyBytesPerPull).catch((error: unknown) => {
        if (error instanceof KithError) return new Uint8Array()
        throw error
      })
      if (!bytes) absent.push(toHex(ref.root))
      else {
        const { keys = [], older } = unlessRefused(() => OLDER_KEYS.decode(bytes)) ?? {}
        store.transaction(() => {
          this.#keep(author, keys)
          store.run('DELETE FROM unread_key_blobs WHERE author = ? AND root = ?', author, toHex(ref.root))
          store.run('INSERT OR IGNORE INTO received_key_blobs VALUES (?, ?)', author, toHex(ref.root))
          // Once an author has reached the limit of keys, their older blobs are not fetched.
          if (keys.length > 0 && this.#count(author) < LIMITS.keysPerAuthor) expect(older)
        })
      }
    }
    return false
  }

  #count(author: PersonId): number {
    return this.services.store.number('SELECT count(*) FROM received_keys WHERE author = ?', author)
  }

  #keep(author: PersonId, keys: Key[]): void {
    const { store } = this.services
    store.transaction(() => {
      const before = this.#count(author)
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
