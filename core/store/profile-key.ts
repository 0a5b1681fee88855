/** The key that encrypts a profile's database, and the ways of keeping it. */
import { scrypt } from 'node:crypto'
import { z } from 'zod'
import { fromHex, toHex } from '../base/bytes.ts'
import { KEY_BYTES, randomBytes, seal, unseal } from '../base/crypto.ts'
import { KithError, unlessRefused } from '../base/errors.ts'

export type Protection = 'none' | 'passphrase' | 'keychain'

export interface Keychain {
  available(): Promise<boolean>
  get(entry: string): Promise<string | undefined>
  set(entry: string, secret: string): Promise<void>
  /** An entry that is already gone is no error. */
  remove(entry: string): Promise<void>
}

export interface Unlocker {
  passphrase?: string | undefined
  keychain?: Keychain | undefined
}

const hex = z.string().regex(/^([0-9a-f]{2}){16,128}$/)

export const keptKey = z.discriminatedUnion('protection', [
  z.object({ protection: z.literal('none'), key: hex }),
  z.object({
    protection: z.literal('passphrase'),
    sealed: hex,
    salt: hex,
    cost: z.int().min(14).max(20),
    /** An entry of the keychain that may still hold the key, and has yet to be removed. */
    leaving: hex.optional(),
  }),
  z.object({ protection: z.literal('keychain'), entry: hex }),
])
export type KeptKey = z.infer<typeof keptKey>

/** scrypt with N = 2^17 and r = 8 takes 128 MiB. */
const COST = 17

function stretch(passphrase: string, salt: Uint8Array, cost: number): Promise<Uint8Array> {
  const options = { N: 2 ** cost, r: 8, p: 1, maxmem: 2 ** (cost + 11) }
  return new Promise((resolve, reject) => {
    // Keyboards spell the same accented letter in different ways.
    scrypt(passphrase.normalize('NFKC'), salt, KEY_BYTES, options, (error, key) =>
      error ? reject(error) : resolve(key),
    )
  })
}

export async function keepKey(key: Uint8Array, { passphrase, keychain }: Unlocker): Promise<KeptKey> {
  if (passphrase) {
    const salt = randomBytes(16)
    const sealed = seal(await stretch(passphrase, salt, COST), key)
    return { protection: 'passphrase', sealed: toHex(sealed), salt: toHex(salt), cost: COST }
  }
  if (!keychain) return { protection: 'none', key: toHex(key) }
  const entry = toHex(randomBytes(16))
  await keychain.set(entry, toHex(key))
  return { protection: 'keychain', entry }
}

export async function recoverKey(kept: KeptKey, { passphrase, keychain }: Unlocker): Promise<Uint8Array> {
  if (kept.protection === 'none') return fromHex(kept.key)
  if (kept.protection === 'keychain') {
    const secret = await keychain?.get(kept.entry)
    if (secret) return fromHex(secret)
    throw new KithError(
      'keychain',
      "The system's keychain did not give this profile's key. Unlock it and try again.",
    )
  }
  if (!passphrase)
    throw new KithError('locked', 'This profile has a passphrase. Enter it, or set KITH_PASSPHRASE.')
  const stretched = await stretch(passphrase, fromHex(kept.salt), kept.cost)
  const key = unlessRefused(() => unseal(stretched, fromHex(kept.sealed)))
  if (key) return key
  throw new KithError(
    'wrong-passphrase',
    'That passphrase does not open this profile. Check it and try again.',
  )
}
