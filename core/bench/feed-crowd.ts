/** A reader with many friends, who has pulled nothing yet. All are real accounts, made friends by real invites. */
import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { DEFAULT_SUITE, type Suite } from '../../wasm/predicate.ts'
import { batches } from '../base/collections.ts'
import type { Holders } from '../network/holders.ts'
import { storedRecord } from '../network/record.ts'
import { write } from '../network/writing.ts'
import { HostedAccount, type HostedOn } from '../sim/hosted-account.ts'
import { World, type Member } from '../sim/world.ts'
import { Home } from '../store/home.ts'

/** Accounts that are open at one time. */
const AT_ONCE = 50

export interface CrowdOptions {
  /** How many posts each friend has. */
  posts: number[]
  suite?: Suite | undefined
  /** So many of the friends stay open, to post again. */
  awake?: number
  progress?: (message: string) => void
}

export class Crowd {
  readonly world = new World({ realistic: true })
  readonly awake: HostedAccount[] = []
  /** The text of every post so far. */
  readonly texts = new Set<string>()
  readonly #folder = mkdtempSync(join(tmpdir(), 'kith-'))
  #archive: Member | undefined
  #copies = 0

  /** Gathers the crowd for as long as `use` runs. */
  static async gather<T>(options: CrowdOptions, use: (crowd: Crowd) => Promise<T>): Promise<T> {
    const crowd = new Crowd()
    try {
      crowd.#archive = await crowd.world.holder({ onDisk: false })
      await crowd.#populate(options)
      return await use(crowd)
    } finally {
      await Promise.all(crowd.awake.map((friend) => friend.stop()))
      await crowd.world.stop()
      rmSync(crowd.#folder, { recursive: true, force: true })
    }
  }

  /** One real holder has every record, and is asked without any delay. */
  get hostedOn(): Required<HostedOn> {
    const host = (this.#archive as Member).node
    const holders: Holders = {
      self: 'hosted',
      clock: host.network.clock,
      closest: () => ['archive'],
      isConnected: () => true,
      lookUp: () => Promise.resolve(),
      ask: (_, verb, items) => host.network.ask(host.network.self, verb, items),
    }
    return { host, holders, pool: this.world.pool }
  }

  /** Puts everything that the crowd has published, or has since a time, into another network. */
  async copyTo(holders: Holders, since = 0): Promise<void> {
    const { held } = this.hostedOn.host.network
    for (
      let page = held.list(since, '');
      page.length > 0;
      page = held.list(since, page.at(-1)?.address ?? '')
    ) {
      for (const entries of batches(page, 256)) {
        const records = entries.map((entry) =>
          storedRecord({ ...entry, bytes: held.bytes(entry.address) as Uint8Array }),
        )
        await write(holders, records)
      }
    }
  }

  /** A fresh copy of the reader's encrypted profile, without the peers that it knew. */
  readerHome(): string {
    const home = join(this.#folder, String(++this.#copies))
    cpSync(join(this.#folder, 'reader'), home, {
      recursive: true,
      filter: (path) => !/network\.db/.test(path),
    })
    return home
  }

  async openReader(changes: Partial<HostedOn> = {}): Promise<HostedAccount> {
    const home = new Home(this.readerHome())
    home.network.close()
    return new HostedAccount(await home.open({}), { ...this.hostedOn, ...changes })
  }

  async post(friend: HostedAccount): Promise<void> {
    const text =
      `Post ${this.texts.size + 1}. ${'A day like any other, and worth a line or two. '.repeat(3)}`.trim()
    this.texts.add(text)
    const { replicas } = await friend.call('posts.create', { text })
    if (replicas === 0) throw new Error('The holder refused a post.')
  }

  async #populate({ posts, suite = DEFAULT_SUITE, awake = 0, progress }: CrowdOptions): Promise<void> {
    const home = new Home(join(this.#folder, 'reader'))
    home.network.close()
    const reader = HostedAccount.create(
      'Reader',
      this.hostedOn,
      suite,
      await home.create({}, () => undefined),
    )
    let made = 0
    const befriend = async (count: number): Promise<void> => {
      const friend = HostedAccount.create(`Friend ${++made}`, this.hostedOn, suite)
      const stays = made <= awake
      await reader.call('invite.accept', await friend.call('invite.create', {}))
      await friend.call('friends.list', { pull: true })
      await Promise.all(Array.from({ length: count }, () => this.post(friend)))
      if (stays) this.awake.push(friend)
      else await friend.stop()
    }
    for (const counts of batches(posts, AT_ONCE)) {
      await Promise.all(counts.map(befriend))
      await reader.call('friends.list', { pull: true })
      if (made % (5 * AT_ONCE) === 0 || made === posts.length)
        progress?.(`Made ${made} of ${posts.length} friends.`)
    }
    await reader.stop()
  }
}
