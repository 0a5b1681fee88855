/** The one typed API, which serves the window, the command line and the simulator. */
import { z } from 'zod'
import { DEFAULT_SUITE, MAX_LENGTH, MIN_LENGTH, SCHEMES } from '../wasm/predicate.ts'
import { countUnread, type Account } from './account.ts'
import type { KithEvent } from './base/events.ts'
import { LIMITS } from './base/limits.ts'
import { route, who, type Published, type Route } from './base/route.ts'
import type { RescuedView } from './features/account/views.ts'
import { describeStorage } from './features/keeping/storage.ts'
import type { StorageView } from './features/keeping/views.ts'
import type { InspectView } from './features/posts/views.ts'
import { MOST_PEERS, writeKit } from './identity/kit.ts'
import { networkApi } from './network/api.ts'
import { introductions } from './network/invitation.ts'
import type { KithNode } from './node.ts'
import type { UnreadView } from './people/notice-views.ts'
import { featureRoutes } from './services.ts'
import type { DoctorView, IdentityView, RestoredView, StatusView } from './views.ts'

type Result<R> = R extends Route<never, z.ZodType, infer O> ? O : never

/** A passphrase, or else the system's keychain if `keychain` is set, or else no protection. */
const protection = { passphrase: z.string().min(1).optional(), keychain: z.boolean().default(false) }

/** These work with no identity, and while the profile is locked. */
export const nodeApi = {
  status: route({}, (node: KithNode): StatusView => node.status()),
  /** So that a screen can refuse a file before reading it. */
  limits: route({}, (): typeof LIMITS => LIMITS),
  /** Whether the system has a keychain that can protect a new profile. */
  'keychain.available': route({}, (node: KithNode): Promise<boolean> => node.accounts.hasKeychain()),
  'identity.create': route(
    {
      name: z.string(),
      scheme: z.enum(SCHEMES).default(DEFAULT_SUITE.scheme),
      length: z.int().min(MIN_LENGTH).max(MAX_LENGTH).default(DEFAULT_SUITE.length),
      /** Texts for `local.get`, saved in the same step, so that the identity never exists without them. */
      local: z.record(z.string().max(200), z.string().max(1000)).default({}),
      ...protection,
    },
    (node: KithNode, i): Promise<IdentityView> =>
      node.accounts.create(i.name, { scheme: i.scheme, length: i.length }, i, i.local),
  ),
  /** `peer` is a node's address, or anyone's invite. A profile that is here and cannot be opened is set aside. */
  'identity.restore': route(
    { phrase: z.string(), peer: z.string().optional(), ...protection },
    (node: KithNode, i): Promise<RestoredView> => node.accounts.restore(i.phrase, i.peer, i),
  ),
  'identity.unlock': route({ passphrase: z.string().optional() }, (node: KithNode, i): Promise<void> =>
    node.accounts.unlock(i.passphrase),
  ),
  /** Gives this device's copy a passphrase, or replaces `current`. */
  'identity.setPassphrase': route(
    { current: z.string().optional(), passphrase: z.string().min(1) },
    (node: KithNode, i): Promise<void> => node.accounts.setPassphrase(i.current, i.passphrase),
  ),
  /** For a front end to ask before it shows the phrase. A profile without a passphrase passes. */
  'identity.checkPassphrase': route({ passphrase: z.string() }, (node: KithNode, i): Promise<void> =>
    node.accounts.checkPassphrase(i.passphrase),
  ),
  /** Closes the account until the passphrase is given again. The node goes on holding records. */
  'identity.lock': route({}, (node: KithNode): void => node.lock()),
  /** Retires this identity for good, and moves to a new one. `without` are friends who are not to come along. */
  'identity.rescue': route({ without: z.array(who).default([]) }, (node: KithNode, i): Promise<RescuedView> =>
    node.rescue(i.without),
  ),
  /** Tells friends, releases what can be released, and erases the profile. */
  'identity.delete': route({}, (node: KithNode): Promise<Published> => node.deleteAccount()),
  /** Empties a home whose identity was retired or deleted on another device. */
  'identity.leave': route({}, (node: KithNode): void => node.leaveRetired()),
  /** Joins the network through a node's address, or through the addresses in anyone's invite. */
  'network.connect': route({ peer: z.string() }, (node: KithNode, i): Promise<void> => node.connect(i.peer)),
  /** What is wrong with the connection, if anything, and what to do about it. */
  'network.examine': route({}, (node: KithNode): DoctorView => node.examine()),
  /** What is only on this device, and what takes room on it. */
  'storage.get': route({}, (node: KithNode): StorageView =>
    describeStorage(node.network, node.accounts.account),
  ),
  ...networkApi,
  'wall.inspect': route({ who }, (node: KithNode, i): Promise<InspectView> => node.inspect(i.who)),
}

/** Forgets which part of an account each route uses, as those types are private and could not be published. */
function onAccount<R extends Record<string, Route<Account, z.ZodType, unknown>>>(
  routes: R,
): { [M in keyof R]: Route<Account, R[M]['input'], Result<R[M]>> } {
  return routes as never
}

export const accountApi = onAccount({
  /** Pulls everything, and publishes what is waiting. */
  sync: route({}, (account: Account): Promise<void> => {
    account.jobs.endRests()
    return account.upkeep.sync()
  }),
  /** Tries at once the work that is resting after a failure. */
  'jobs.retry': route({}, (account: Account): Promise<void> => {
    account.jobs.endRests()
    return account.jobs.run({ background: true })
  }),
  unread: route({}, (account: Account): UnreadView => countUnread(account)),
  'identity.phrase': route({}, (account: Account): string => account.identity.phrase),
  /** A page of text to keep: the phrase, and peers to ask. `identity.restore` takes it as its phrase. */
  'identity.kit': route({}, ({ identity, network }: Account): string =>
    writeKit(identity, introductions(network, MOST_PEERS)),
  ),
  /** How many peers a kit would name now. With none, a restore needs an invite or an address as well. */
  'identity.kitPeers': route({}, ({ network }: Account): number => introductions(network, MOST_PEERS).length),
  /** Small texts that stay, encrypted, on this device: drafts and preferences. `null` removes one. */
  'local.get': route({ key: z.string() }, (account: Account, i): Promise<string | null> =>
    account.drafts.get(i.key),
  ),
  'local.set': route(
    { key: z.string().max(200), value: z.string().max(1_000_000).nullable() },
    (account: Account, i): void => account.drafts.set(i.key, i.value),
  ),
  ...featureRoutes,
})

type Routes = typeof nodeApi & typeof accountApi

export type Method = keyof Routes
export type Input<M extends Method> = z.input<Routes[M]['input']>
export type Output<M extends Method> = Result<Routes[M]>

/** A node, whether it is in this process or behind a socket. A failed call rejects with a `KithError`. */
export interface Kith {
  call<M extends Method>(method: M, input: Input<M>): Promise<Output<M>>
  /** Returns a function that stops listening. */
  subscribe(listener: (event: KithEvent) => void): () => void
}
