/** What the feed may cost, in records and pairings. Every record has its own holders, as in a large network. */
import { expect, onTestFinished, test } from 'vitest'
import { HostedAccount } from '../sim/hosted-account.ts'
import { Random } from '../sim/random.ts'
import { Crowd } from './feed-crowd.ts'
import { Delays } from './feed-delay.ts'
import { timeRefresh } from './feed-read.ts'
import { paperWorkload } from './feed.ts'

const FRIENDS = 18

test('a cold feed, an idle refresh, news and a post each keep to their budget', async () => {
  await Crowd.gather({ posts: paperWorkload(FRIENDS), awake: 2 }, async (crowd) => {
    const { pool } = crowd.world
    const delays = new Delays(new Random(1), 0)
    const holders = delays.before(crowd.hostedOn.holders)
    const asked = { get: 0, put: 0, offer: 0 }
    const reader: HostedAccount = await crowd.openReader({
      holders: {
        ...holders,
        ask: (peer, verb, items) => ((asked[verb] += items.length), holders.ask(peer, verb, items)),
      },
    })
    onTestFinished(() => reader.stop())
    const pairings = async <T>(work: () => Promise<T>) => {
      Object.assign(pool.counts, { encapsulate: 0, issue: 0, decapsulate: 0 })
      return { ...(await work()), ...pool.counts }
    }
    const refresh = () => pairings(() => timeRefresh(reader.account, () => asked.get, crowd.texts.size))

    // The head and the key file of each friend, also of those who never posted, and one pairing for each post.
    const cold = await refresh()
    expect(cold).toMatchObject({ lookups: 2 * FRIENDS, decapsulate: FRIENDS })
    expect(cold.confirming).toBeLessThanOrEqual(9 * FRIENDS)

    const idle = await refresh()
    expect(idle).toMatchObject({ lookups: FRIENDS, confirming: 4 * FRIENDS })
    expect(idle).toMatchObject({ encapsulate: 0, issue: 0, decapsulate: 0 })

    await Promise.all(crowd.awake.map((friend) => crowd.post(friend)))
    expect(await refresh()).toMatchObject({ lookups: FRIENDS + 2, decapsulate: 2 })
    expect(asked.put).toBe(0)

    // Whatever the number of friends: the vault and the head, to 20 holders each, and no key.
    asked.get = 0
    const post = await pairings(() => reader.call('posts.create', { text: 'Hello' }))
    expect(post).toMatchObject({ encapsulate: 1, issue: 0, decapsulate: 0 })
    // The vault is read from all 20 of its holders first, and the head from 5.
    expect(asked.get).toBeLessThanOrEqual(25)
    // Now and then the vault also spills a block.
    expect(asked.put).toBeLessThanOrEqual(3 * 20)
  })
})
