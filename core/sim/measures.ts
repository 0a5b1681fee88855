/** What a simulation measures on its nodes, from outside. */
import { KEY_FILE, keyFileSecret, OLDER_KEYS } from '../audience/key-file.ts'
import type { Account } from '../account.ts'
import { accountApi, type Input, type Kith, type Method, type Output } from '../api.ts'
import { randomBytes, SEAL_OVERHEAD, unseal } from '../base/crypto.ts'
import { LIMITS } from '../base/limits.ts'
import { invoke } from '../base/route.ts'
import type { Dht } from '../network/dht.ts'
import { blockSize } from '../network/record.ts'
import type { SimAccount } from './nodes.ts'

export interface LookUp {
  /** The length of the chain of referrals that ended at the closest node. */
  hops: number
  requests: number
  ms: number
}

/** One full Kademlia look-up of a random address. */
export async function probe({ routing, clock }: Dht): Promise<LookUp> {
  const start = clock.monotonic()
  const { hops, requests } = await routing.walk(randomBytes(32))
  return { hops, requests, ms: clock.monotonic() - start }
}

/** Notes how long each answered read of another node takes. */
export function timeReads(network: Dht, delays: number[]): void {
  const ask = network.ask.bind(network)
  network.ask = async (peer, verb, items) => {
    const start = network.clock.monotonic()
    const answers = await ask(peer, verb, items)
    if (verb === 'get' && peer !== network.self && items.length > 0)
      delays.push(network.clock.monotonic() - start)
    return answers
  }
}

export interface KeyFileSize {
  keys: number
  /** The slot and its blocks of older keys, padded as they are stored. */
  bytes: number
  blocks: number
}

/** The key file that `author` wrote for this account, as far as it has been read. */
async function keyFileSize(account: Account, author: string): Promise<KeyFileSize> {
  const { records, keyring, friendships, blobs } = account
  const slot = records.slot(keyring.address(author))
  if (!slot) return { keys: 0, bytes: 0, blocks: 0 }
  const file = KEY_FILE.decode(unseal(keyFileSecret(friendships, author, author), slot.value))
  const size = { keys: file.keys.length, bytes: slot.value.length, blocks: 0 }
  for (let { older } = file; older;) {
    const bytes = await blobs.get(older, LIMITS.keyBytesPerPull)
    if (!bytes) break
    const block = OLDER_KEYS.decode(bytes)
    size.keys += block.keys.length
    size.bytes += blockSize(bytes.length + SEAL_OVERHEAD)
    size.blocks++
    older = block.older
  }
  return size
}

/** For an account that has no `KithNode` to call it through. */
export async function callAccount<M extends Method>(
  account: Account,
  method: M,
  input: Input<M>,
): Promise<Output<M>> {
  if (!Object.hasOwn(accountApi, method)) throw new Error(`${method} needs a node of one's own.`)
  return (await invoke<Account>(accountApi[method as keyof typeof accountApi], account, input)) as Output<M>
}

/** `account` is asked each time, because a node that starts again has a new one. */
export function observed(kith: Kith, account: () => Account): SimAccount {
  return {
    id: account().identity.id,
    call: (method, input) => kith.call(method, input),
    subscribe: (listener) => kith.subscribe(listener),
    hasWork: () => Promise.resolve(account().publisher.hasWork),
    keyFileSize: (author) => keyFileSize(account(), author),
  }
}

/** `share` of the values are at most this. */
export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(share * values.length))] ?? 0
}
