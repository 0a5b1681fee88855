import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { toHex } from '../base/bytes.ts'
import { KEY_BYTES, randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { renamePatiently } from '../base/files/rename.ts'
import { NETWORK_MIGRATIONS, PROFILE_MIGRATIONS } from './migrations/index.ts'
import { keepKey, keptKey, recoverKey, type Protection, type Unlocker } from './profile-key.ts'
import type { Salvage } from './salvage.ts'
import { damagedProfile, newerProfile, Store } from './store.ts'

const MANIFEST = 'profile.json'
const PROFILE = 'profile.db'
const NETWORK = 'network.db'
const VERSION = 1
const salvage: Salvage = {
  loose: ['settings', 'peers', 'held', 'held_terms', 'released', 'role_usage'],
  after: `INSERT OR IGNORE INTO held_terms SELECT address, 1, size > 262144 FROM held;
          DELETE FROM held_terms WHERE address NOT IN (SELECT address FROM held)`,
}

/** `schema` repeats the database's version, so that a newer profile is refused before anything is opened. */
const versions = z.object({ version: z.int(), schema: z.int().default(0) })
const manifest = versions.extend({ kept: keptKey })
type Manifest = z.infer<typeof manifest>

/** A profile's folder. With no path, the same things are kept in memory. */
export class Home {
  /** What the node holds for others, and its peers. Having it open is the lock on the folder. */
  readonly network: Store
  /** That of the open profile, so that the next node can open it without asking. */
  key: Uint8Array | undefined
  readonly #path: string | null
  #manifest: Manifest | undefined

  /** While `restoring`, a manifest that cannot be read counts as none, and is set aside with the rest. */
  constructor(path: string | null, { restoring = false } = {}) {
    this.#path = path
    try {
      if (path) mkdirSync(path, { recursive: true, mode: 0o700 })
    } catch (cause) {
      throw new KithError('file', `${path} cannot be made into a folder. Choose another home.`, { cause })
    }
    this.#manifest = this.#readManifest(restoring)
    this.network = new Store({ path: this.#file(NETWORK), migrations: NETWORK_MIGRATIONS, salvage })
  }

  /** `null` until the home has an identity. */
  get protection(): Protection | null {
    return this.#manifest?.kept.protection ?? null
  }

  get freeBytes(): number {
    const disk = this.#path && statfsSync(this.#path)
    return disk ? disk.bavail * disk.bsize : Infinity
  }

  async open(unlocker: Unlocker & { profileKey?: Uint8Array | undefined }): Promise<Store> {
    const [found, path] = [this.#manifest, this.#file(PROFILE)]
    if (!found || !path) throw noIdentity()
    if (!existsSync(path)) throw damagedProfile(path, 'missing')
    const key = (this.key = unlocker.profileKey ?? (await recoverKey(found.kept, unlocker)))
    if (found.schema < PROFILE_MIGRATIONS.length) this.#writeManifest(found.kept)
    // A keychain that is out of reach must not keep the owner out, and is asked again at the next start.
    await this.#leaveKeychain(unlocker).catch(() => {})
    return new Store({ path, migrations: PROFILE_MIGRATIONS, key })
  }

  /** The identity exists only once `fill` has succeeded and the manifest is in place. */
  async create(unlocker: Unlocker, fill: (store: Store) => void): Promise<Store> {
    const key = (this.key = randomBytes(KEY_BYTES))
    const kept = await keepKey(key, unlocker)
    const path = this.#file(PROFILE)
    // A database with no manifest may be someone's only copy, so it is set aside and never overwritten.
    const aside = `.orphan-${toHex(randomBytes(4))}`
    for (const suffix of path ? ['', '-wal'] : []) {
      if (existsSync(`${path}${suffix}`)) renamePatiently(`${path}${suffix}`, `${path}${aside}${suffix}`)
    }
    const store = new Store({ path, migrations: PROFILE_MIGRATIONS, key })
    try {
      store.durably(() => fill(store))
      this.#writeManifest(kept)
      return store
    } catch (error) {
      store.close()
      throw error
    }
  }

  /**
   * Moves a profile that cannot be opened into a folder that is a home of its own, and returns that folder. If `create`
   * then fails, the profile is put back.
   */
  async replace(create: () => Promise<unknown>): Promise<string | undefined> {
    const [path, manifest] = [this.#path, this.#manifest]
    if (!path || !existsSync(join(path, MANIFEST))) return create().then(() => undefined)
    const folder = mkdtempSync(join(path, 'set-aside-'))
    moveProfile(path, folder)
    this.#manifest = undefined
    try {
      await create()
      return folder
    } catch (error) {
      // Remove the unfinished new database's log, or SQLite would apply it to the old one that is put back.
      rmSync(join(path, `${PROFILE}-wal`), { force: true })
      moveProfile(folder, path)
      rmdirSync(folder)
      this.#manifest = manifest
      throw error
    }
  }

  /** Takes the closed profile out of this home: for good with `erase`, and otherwise into a folder that is a home of its own. */
  vacate({ erase }: { erase: boolean }): void {
    if (!this.#path) return
    const folder = mkdtempSync(join(this.#path, 'set-aside-'))
    moveProfile(this.#path, folder)
    if (erase) rmSync(folder, { recursive: true })
  }

  /** The database keeps its key, so this is one atomic write however much the profile holds. */
  async setPassphrase(current: Unlocker, passphrase: string): Promise<void> {
    const kept = this.#manifest?.kept
    if (!kept) throw noIdentity()
    const next = await keepKey(await recoverKey(kept, current), { passphrase })
    const leaving = 'entry' in kept ? kept.entry : 'leaving' in kept ? kept.leaving : undefined
    // The manifest comes first, so that a power cut never leaves the key in neither place.
    this.#writeManifest({ ...next, ...(leaving && { leaving }) })
    await this.#leaveKeychain(current)
  }

  /** While the keychain goes on giving the key, a passphrase only seems to protect it. */
  async #leaveKeychain({ keychain }: Unlocker): Promise<void> {
    const kept = this.#manifest?.kept
    if (kept?.protection !== 'passphrase' || !kept.leaving || !keychain) return
    await keychain.remove(kept.leaving).catch((cause: unknown) => {
      const message =
        "The passphrase is set, but the system's keychain still has the key. Unlock it, and start Kith again."
      throw new KithError('keychain', message, { cause })
    })
    this.#writeManifest({ ...kept, leaving: undefined })
  }

  /** Throws unless `passphrase` opens the profile, or it has none. */
  async checkPassphrase(passphrase: string): Promise<void> {
    const kept = this.#manifest?.kept
    if (!kept) throw noIdentity()
    if (kept.protection === 'passphrase') await recoverKey(kept, { passphrase })
  }

  #file(name: string): string | null {
    return this.#path && join(this.#path, name)
  }

  #readManifest(restoring: boolean): Manifest | undefined {
    const path = this.#file(MANIFEST)
    if (!path || !existsSync(path)) return undefined
    try {
      // An editor may have added a byte-order mark, which `trim` removes.
      const json: unknown = JSON.parse(readFileSync(path, 'utf8').trim())
      const { version, schema } = versions.parse(json)
      if (version > VERSION || schema > PROFILE_MIGRATIONS.length) throw newerProfile()
      return manifest.parse(json)
    } catch (error) {
      if (error instanceof KithError) throw error
      if (restoring) return undefined
      throw damagedProfile(path, error)
    }
  }

  #writeManifest(kept: Manifest['kept']): void {
    const next = { version: VERSION, schema: PROFILE_MIGRATIONS.length, kept }
    const path = this.#file(MANIFEST)
    if (path) {
      writeFileSync(`${path}.new`, JSON.stringify(next, null, 2), { mode: 0o600, flush: true })
      renamePatiently(`${path}.new`, path)
      syncFolder(dirname(path))
    }
    this.#manifest = next
  }
}

function moveProfile(from: string, to: string): void {
  for (const name of [`${PROFILE}-wal`, PROFILE, MANIFEST])
    if (existsSync(join(from, name))) renamePatiently(join(from, name), join(to, name))
  for (const folder of [to, from]) syncFolder(folder)
}

/** A rename survives a power cut only once its folder has been synced. Windows cannot open a folder for that. */
function syncFolder(path: string): void {
  if (process.platform === 'win32') return
  const folder = openSync(path, 'r')
  try {
    fsyncSync(folder)
  } finally {
    closeSync(folder)
  }
}

export function noIdentity(): KithError {
  return new KithError(
    'no-identity',
    'This profile has no identity yet. Make one with: kith init --name NAME',
  )
}
