import type { AsyncEntry } from '@napi-rs/keyring'
import { KithError } from '../base/errors.ts'
import type { Keychain } from './profile-key.ts'

async function open(entry: string): Promise<AsyncEntry> {
  const { AsyncEntry } = await import('@napi-rs/keyring')
  // Left to choose, the library falls back on the kernel's keyring, which forgets at the next restart.
  return new AsyncEntry('Kith', entry, { linux: { store: 'secret-service' } })
}

/** The system's own store of secrets. Unlike Electron's `safeStorage`, the command line can reach it too. */
export const systemKeychain: Keychain = {
  async available() {
    try {
      await (await open('probe')).getPassword()
      return true
    } catch {
      return false
    }
  },

  async get(entry) {
    try {
      return (await (await open(entry)).getPassword()) ?? undefined
    } catch {
      return undefined
    }
  },

  async set(entry, secret) {
    try {
      await (await open(entry)).setPassword(secret)
    } catch (cause) {
      const message = "The system's keychain could not keep the key. Unlock it, or choose a passphrase."
      throw new KithError('keychain', message, { cause })
    }
  },

  async remove(entry) {
    await (await open(entry)).deleteCredential()
  },
}
