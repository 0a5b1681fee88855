import pLimit from 'p-limit'
import type { Suite } from '../wasm/predicate.ts'
import { foundAccount, openAccount, type Account } from './account.ts'
import { KithError, toKithError } from './base/errors.ts'
import { checkName } from './base/text.ts'
import { restoreSecrets } from './features/meeting/secrets.ts'
import { identityFrom, newPhrase } from './identity/identity.ts'
import { readKit } from './identity/kit.ts'
import { findVault } from './identity/vault-sync.ts'
import type { NodeOptions } from './options.ts'
import type { Foundation } from './services.ts'
import { noIdentity, type Home } from './store/home.ts'
import type { Store } from './store/store.ts'
import type { IdentityView, RestoredView } from './views.ts'

interface Protecting {
  passphrase?: string | undefined
  keychain: boolean
}

interface Parts {
  foundation: Omit<Foundation, 'identity' | 'store'>
  home: Home
  options: NodeOptions
  /** Resolves once the node has tried the peers that it started with. */
  dialled: Promise<void>
  connect: (peer: string) => Promise<void>
}

/** A node's one account, from none or locked to running: making, restoring and unlocking it. */
export class AccountManager {
  readonly #parts: Parts
  readonly #oneAtATime = pLimit(1)
  #account: Account | undefined
  #caughtUp: Promise<unknown> = Promise.resolve()

  /** `store` is the profile, if it could be opened without asking. */
  constructor(parts: Parts, store: Store | undefined) {
    this.#parts = parts
    if (store) this.#run(this.#assemble(store))
  }

  get account(): Account | undefined {
    return this.#account
  }

  /** Resolves once the account has merged its vault and completed accepted invites. */
  get caughtUp(): Promise<unknown> {
    return this.#caughtUp
  }

  require(): Account {
    if (this.#account) return this.#account
    if (this.#parts.home.protection === null) throw noIdentity()
    throw new KithError('locked', 'This profile is locked. Enter its passphrase, or set KITH_PASSPHRASE.')
  }

  async hasKeychain(): Promise<boolean> {
    return (await this.#parts.options.keychain?.available()) ?? false
  }

  async create(
    name: string,
    suite: Suite,
    protecting: Protecting,
    local: Record<string, string>,
  ): Promise<IdentityView> {
    const tidy = checkName(name, 'Your name')
    const phrase = newPhrase()
    const view = await this.#install(phrase, protecting, { replacing: false }, (account) => {
      foundAccount(account, tidy, suite)
      for (const [key, value] of Object.entries(local)) account.drafts.set(key, value)
    })
    return { ...view, phrase }
  }

  async restore(phrase: string, peer: string | undefined, protecting: Protecting): Promise<RestoredView> {
    const { foundation, dialled, connect } = this.#parts
    const { network, clock } = foundation
    const kit = readKit(phrase)
    const identity = identityFrom(kit.phrase)
    this.#checkFree({ replacing: true })
    let peerFailure: unknown
    await Promise.all([
      dialled,
      network.meet(kit.peers, peer === undefined ? restoreSecrets(identity) : []),
      peer !== undefined && connect(peer).catch((error: unknown) => (peerFailure = error)),
    ])
    const vault = await findVault(network, identity).catch(async (error: unknown) => {
      // The first device to answer need not be one that has our records.
      if (await network.meetings.seekAll(restoreSecrets(identity))) return findVault(network, identity)
      throw peerFailure === undefined ? error : toKithError(peerFailure)
    })
    return this.#install(identity.phrase, protecting, { replacing: true }, ({ store, records }) => {
      store.setSetting('restored', String(clock.now()))
      records.adopt(vault)
    })
  }

  unlock(passphrase: string | undefined): Promise<void> {
    const { home, options } = this.#parts
    return this.#oneAtATime(async () => {
      if (this.#account) return
      this.#run(this.#assemble(await home.open({ passphrase, keychain: options.keychain })))
      if (options.mode !== 'serve') await this.#caughtUp
    })
  }

  async setPassphrase(current: string | undefined, passphrase: string): Promise<void> {
    const { home, options, foundation } = this.#parts
    const unlocker = { passphrase: current, keychain: options.keychain }
    await this.#oneAtATime(() => home.setPassphrase(unlocker, passphrase)).finally(() =>
      foundation.events.changed('status'),
    )
  }

  checkPassphrase(passphrase: string): Promise<void> {
    return this.#oneAtATime(() => this.#parts.home.checkPassphrase(passphrase))
  }

  /** With `replacing`, a profile that has not been opened is no obstacle. */
  #checkFree({ replacing }: { replacing: boolean }): void {
    if (replacing ? !this.#account : this.#parts.home.protection === null) return
    throw new KithError(
      'identity-exists',
      'This profile already has an identity. Choose another home for a new one.',
    )
  }

  async #install(
    phrase: string,
    { passphrase, keychain }: Protecting,
    { replacing }: { replacing: boolean },
    fill: (account: Account) => void,
  ): Promise<RestoredView> {
    const { home, options } = this.#parts
    const setAside = await this.#oneAtATime(async () => {
      this.#checkFree({ replacing })
      let account: Account | undefined
      const folder = await home.replace(() =>
        home.create({ passphrase, keychain: keychain ? options.keychain : undefined }, (store) => {
          store.setSetting('phrase', phrase)
          fill((account = this.#assemble(store)))
        }),
      )
      this.#run(account as Account)
      return folder
    })
    await this.#caughtUp
    const { identity, self } = this.require()
    return {
      id: identity.id,
      name: self.name,
      protection: home.protection ?? 'none',
      ...(setAside && { setAside }),
    }
  }

  #assemble(store: Store): Account {
    return openAccount({ ...this.#parts.foundation, store })
  }

  #run(account: Account): void {
    const { foundation, options } = this.#parts
    const { events, tasks, pool } = foundation
    const serving = options.mode === 'serve'
    this.#account = account
    events.changed('status')
    if (options.offline) return
    if (serving) account.upkeep.watch()
    const released = Promise.resolve(options.holdUntil)
    const dialled = options.holdUntil?.then(() => this.#parts.dialled) ?? this.#parts.dialled
    // The threads start while we dial, and not when the first post is already waiting.
    if (serving && account.people.followed().length > 0)
      tasks.run('starting threads', () => released.then(() => pool.warm()))
    this.#caughtUp = tasks.track(dialled.then(() => account.upkeep.catchUp()).catch(unlessDiskFull))
    if (serving) tasks.run('starting', () => dialled.then(() => account.upkeep.start()))
  }
}

/** What is already here can be read on a full disk, and deleting some of it may be the cure. */
function unlessDiskFull(error: unknown): void {
  if (toKithError(error).code !== 'disk-full') throw error
}
