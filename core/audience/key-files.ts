import { equal, fromHex, toHex, utf8 } from '../base/bytes.ts'
import { hash, seal, SEAL_OVERHEAD, shuffled, unseal } from '../base/crypto.ts'
import { EDITION } from '../base/edition.ts'
import { unlessRefused } from '../base/errors.ts'
import type { Signer } from '../base/keys.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import type { PersonId } from '../identity/id.ts'
import { PRIVATE_SLOT_BYTES } from '../identity/vault-sync.ts'
import { addressesForFriends } from '../network/invitation.ts'
import type { Slot } from '../network/record.ts'
import { EVERYONE, Issuer } from './issuer.ts'
import {
  KEY_FILE,
  keyFileSecret,
  OLDER,
  OLDER_KEYS,
  PUBLIC_LABEL,
  publicKeyFileSecret,
  type KeyFile,
} from './key-file.ts'
import type { Services } from './module.ts'

const DUE = { write: 1, announce: 2 } as const

/** Keeps every key file that this account writes in step with who is owed what. */
export class KeyFiles extends Part<Services> {
  readonly #issuer = new Issuer(this.services)

  constructor(services: Services) {
    super(services)
    services.audiences.attributes.owed.on(({ person, grant }) =>
      this.#mark(person, grant.since ? 'announce' : 'write'),
    )
    services.friendships.table.changed.on(({ key }) => {
      services.store.run('UPDATE key_files SET due = max(due, ?) WHERE person = ?', DUE.write, key)
    })
    services.friendToken.replaced.on(() => {
      for (const person of services.audiences.roster.members('friends')) this.#mark(person, 'announce')
    })
    services.self.table.changed.on(() => {
      for (const person of [EVERYONE, ...services.audiences.roster.members('friends')])
        this.#mark(person, 'announce')
    })
  }

  /** Whether there are too many friends to watch every conversation. */
  get asksKnocks(): boolean {
    return this.services.audiences.roster.members('friends').length > LIMITS.watchedConversations
  }

  /** Where friends can leave requests for this device, if it helps them. It is saved, as a single command writes key files too. */
  get inbox(): Uint8Array | undefined {
    const saved = this.services.store.setting('helper-inbox')
    return saved === null ? undefined : fromHex(saved)
  }

  set inbox(inbox: Uint8Array | undefined) {
    this.services.store.setSetting('helper-inbox', inbox ? toHex(inbox) : null)
  }

  /** Those who are owed a key, and those whose file another device has replaced. */
  due(): PersonId[] {
    return this.services.store.column(
      'SELECT person FROM key_files LEFT JOIN copies USING (address) WHERE due OR copies.tag IS NOT key_files.tag',
    )
  }

  /** Whether a changed key file must be announced. Readers fetch theirs again when they see the wall's head change. */
  needsNewHead(): boolean {
    return this.services.store.has('SELECT 1 FROM key_files WHERE due = ? AND tag NOT NULL', DUE.announce)
  }

  /** Tells friends where this device can now be reached. Unless it is `urgent`, they look when they next would. */
  announceAddresses({ urgent }: { urgent: boolean }): void {
    for (const person of this.services.audiences.roster.members('friends'))
      this.#mark(person, urgent ? 'announce' : 'write')
  }

  /** Resolves at a moment when `prepare` has every key that it needs. */
  async issue(): Promise<void> {
    while (!this.isReady()) await this.#issuer.issue(this.due())
  }

  isReady(): boolean {
    return this.due().every((person) => this.#issuer.isReady(person))
  }

  /**
   * Writes the files that changed. Unchanged ones are rewritten too, up to a power of two and in random order, so
   * that holders cannot tell whose keys changed.
   */
  prepare({ readdress }: { readdress: boolean }): void {
    const { store, audiences } = this.services
    const changed = new Set(this.due().filter((person) => readdress || !this.#settle(person)))
    if (changed.size === 0) return
    const padding = 2 ** Math.ceil(Math.log2(changed.size)) - changed.size
    const written = padding > 0 ? store.column<string>('SELECT person FROM key_files WHERE tag NOT NULL') : []
    const others = written.filter(
      (person) =>
        !changed.has(person) && audiences.roster.has('friends', person) && this.#issuer.isReady(person),
    )
    for (const person of shuffled([...changed, ...shuffled(others).slice(0, padding)])) this.#write(person)
  }

  #mark(person: PersonId, due: keyof typeof DUE): void {
    const sql =
      'INSERT INTO key_files (person, due) VALUES (?, ?) ON CONFLICT DO UPDATE SET due = max(due, excluded.due)'
    this.services.store.run(sql, person, DUE[due])
  }

  #place(person: PersonId): { writer: Signer; label: string; secret: Uint8Array } {
    const { identity, friendships } = this.services
    if (person === EVERYONE)
      return { writer: identity.signer, label: PUBLIC_LABEL, secret: publicKeyFileSecret(identity.id) }
    return {
      writer: identity.keyFileWriter(person),
      label: '',
      secret: keyFileSecret(friendships, person, identity.id),
    }
  }

  #digest(person: PersonId): Uint8Array {
    const ids = [...this.#issuer.owedIds(person)].sort()
    const token = this.#token(person)
    return hash('key-file-digest', utf8(ids.join()), utf8(this.services.self.name), ...(token ? [token] : []))
  }

  #token(person: PersonId): Uint8Array | undefined {
    const { audiences, friendToken } = this.services
    return audiences.roster.has('friends', person) ? friendToken.current : undefined
  }

  /** If the file, whichever device wrote it, already says what it should, notes that and returns true. */
  #settle(person: PersonId): boolean {
    const { store, records } = this.services
    const address = store.value<string | null>('SELECT address FROM key_files WHERE person = ?', person)
    const slot = address ? records.slot(address) : undefined
    // If a friend gave two of our devices different keys, the file may not open with the key that we kept.
    const file = slot && unlessRefused(() => KEY_FILE.decode(unseal(this.#place(person).secret, slot.value)))
    if (!slot || !file || !equal(file.digest, this.#digest(person))) return false
    if (person !== EVERYONE && (file.edition ?? 0) < EDITION) return false
    this.#record(person, slot)
    return true
  }

  #write(person: PersonId): void {
    const { identity, self, store, records, blobs, audiences, restorePoints, network } = this.services
    const link = store.value<Uint8Array | null>('SELECT older FROM key_files WHERE person = ?', person)
    // A former friend's file still changes, to carry a deletion. It no longer says where we are.
    const isFriend = audiences.roster.has('friends', person)
    const keeping = identity.keeping(audiences.roster.unfriendings)
    let file: KeyFile = {
      name: isFriend || person === EVERYONE ? self.name : undefined,
      addresses: isFriend ? addressesForFriends(network) : [],
      keep: isFriend
        ? { key: keeping.writer.publicKey, secret: keeping.secret, peer: network.self }
        : undefined,
      token: this.#token(person),
      restore: isFriend ? restorePoints.secretFor(person) : undefined,
      edition: person === EVERYONE ? undefined : EDITION,
      inbox: isFriend ? this.inbox : undefined,
      knocking: isFriend ? { isAsked: this.asksKnocks } : undefined,
      digest: this.#digest(person),
      keys: this.#issuer.recent(person),
      older: link ? OLDER.decode(link) : undefined,
    }
    if (KEY_FILE.encode(file).length + SEAL_OVERHEAD > PRIVATE_SLOT_BYTES) {
      const older = blobs.put(OLDER_KEYS.encode({ keys: file.keys, older: file.older }))
      store.run('UPDATE key_files SET older = ? WHERE person = ?', OLDER.encode(older), person)
      this.#issuer.markSpilled(person)
      file = { ...file, keys: [], older }
    }
    store.run(
      'UPDATE key_files SET asks_knock = ? WHERE person = ?',
      Number(!!file.knocking?.isAsked),
      person,
    )
    const { writer, label, secret } = this.#place(person)
    this.#record(
      person,
      records.putSlot(writer, label, seal(secret, KEY_FILE.encode(file), PRIVATE_SLOT_BYTES), 'keys'),
    )
  }

  #record(person: PersonId, { address, tag }: Slot): void {
    this.services.store.run(
      'UPDATE key_files SET due = 0, address = ?, tag = ? WHERE person = ?',
      address,
      tag,
      person,
    )
  }
}
