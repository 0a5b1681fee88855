/** A reader with real friends, and as many stored posts as the benchmark wants. */
import { randomBytes } from 'node:crypto'
import { HOUR } from '../../core/base/limits.ts'
import { POST, POST_KIND } from '../../core/features/posts/post.ts'
import { KithNode } from '../../core/node.ts'
import { Random } from '../../core/sim/random.ts'
import type { Pool } from '../../wasm/pool.ts'

const SYLLABLES = 'ba ce di fo gu ha je ki lo mu na pe ri so tu va we xi yo zu'.split(' ')
const VOCABULARY = SYLLABLES.length ** 3

/** The word of this rank. Low ranks are common. */
export function word(rank: number): string {
  return [...rank.toString(SYLLABLES.length).padStart(3, '0')]
    .map((digit) => SYLLABLES[parseInt(digit, SYLLABLES.length)])
    .reverse()
    .join('')
}

/** 5 to 84 words with Zipf's frequencies, the same on every run. One text in five has Markdown and a hashtag. */
function textOf(serial: number): string {
  const random = new Random(serial)
  const words = Array.from({ length: 5 + random.below(80) }, () =>
    word(Math.floor(VOCABULARY ** random.next()) - 1),
  )
  return serial % 5 === 0 ? `**${words.pop()}** ${words.join(' ')} #${word(serial % 50)}` : words.join(' ')
}

export class Neighbourhood {
  readonly #pool: Pool
  readonly #friends: KithNode[] = []
  #written = 0

  constructor(pool: Pool) {
    this.#pool = pool
  }

  async addFriends(count: number): Promise<void> {
    while (this.#friends.length < count)
      this.#friends.push(await this.#start(null, `Friend ${this.#friends.length + 1}`))
  }

  /** The stored posts enter where opened envelopes do, which spares minutes of pairings that are not being measured. */
  async makeReader(home: string, posts: number): Promise<void> {
    const reader = await this.#start(home, 'Reader')
    try {
      for (const friend of this.#friends)
        await reader.call('invite.accept', await friend.call('invite.create', { history: false }))
      for (const node of [...this.#friends, reader]) await node.call('sync', {})
      const { store, opener } = reader.account
      const seen = Date.now()
      store.transaction(() => {
        for (let serial = 0; serial < posts; serial++) {
          const time = seen - (posts - serial) * HOUR
          const content = POST.encode({ time, text: textOf(serial), attachments: [], mentions: [] })
          const author = this.#friend(serial).account.identity.id
          const from = { author, envelope: randomBytes(16).toString('hex'), public: false, since: 0, seen }
          opener.deliver({ kind: POST_KIND, seed: randomBytes(32), revision: 0, content }, from)
        }
      })
    } finally {
      await reader.stop()
    }
  }

  /** Real posts, which a reader has to fetch and decrypt. */
  async write(posts: number): Promise<void> {
    await Promise.all(
      Array.from({ length: posts }, (_, at) =>
        this.#friend(at).call('posts.create', { text: textOf(this.#written++) }),
      ),
    )
  }

  async stop(): Promise<void> {
    await Promise.all(this.#friends.map((friend) => friend.stop()))
  }

  #friend(turn: number): KithNode {
    return this.#friends[turn % this.#friends.length] as KithNode
  }

  async #start(home: string | null, name: string): Promise<KithNode> {
    const peers = this.#friends[0]?.status().addresses
    const node = await KithNode.start({
      home,
      peers,
      mode: 'manual',
      loopback: true,
      pool: this.#pool,
    })
    await node.call('identity.create', { name })
    return node
  }
}
