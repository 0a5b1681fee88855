/**
 * The paper's feed (section IV-C): four look-ups in a row for each friend, one for each post, and Park's scheme.
 * It decrypts real ciphertexts with the Park that Kith ships, and is spared signatures, storage and indexing.
 */
import pLimit from 'p-limit'
import type { Pool } from '../../wasm/pool.ts'
import { ATTRIBUTE_BYTES, DEFAULT_SUITE, type Encapsulation, type Suite } from '../../wasm/predicate.ts'
import { equal } from '../base/bytes.ts'
import { KEY_BYTES, randomBytes } from '../base/crypto.ts'
import { LOOKUPS_AT_ONCE, type Delays } from './feed-delay.ts'

const PARK: Suite = { ...DEFAULT_SUITE, scheme: 'park' }
/** The root file, the list of key files, the reader's key file, and the wall. */
const LOOKUPS_FOR_A_FRIEND = 4

interface Wall {
  master: Uint8Array
  attribute: Uint8Array
  key: Uint8Array | undefined
  posts: Encapsulation[]
}

export interface Timing {
  /** When each post was shown, in ms from the start. */
  shown: number[]
  /** When the last wall had been dealt with. */
  whole: number
  lookups: number
}

export class PaperWalls {
  readonly all: Wall[]

  constructor(friends: number) {
    this.all = Array.from({ length: friends }, () => ({
      master: randomBytes(KEY_BYTES),
      attribute: randomBytes(ATTRIBUTE_BYTES),
      key: undefined,
      posts: [],
    }))
  }

  /** Friend `i` makes `posts[i]` more posts. */
  async post(pool: Pool, posts: number[]): Promise<void> {
    await Promise.all(
      this.all.map(async (wall, index) => {
        for (let left = posts[index] ?? 0; left > 0; left--) {
          wall.key ??= await pool.issue(PARK, wall.master, wall.attribute)
          wall.posts.push(await pool.encapsulate(PARK, wall.master, [wall.attribute]))
        }
      }),
    )
  }
}

export class PaperReader {
  readonly #walls: Wall[]
  readonly #pool: Pool
  readonly #seen = new Set<Encapsulation>()

  /** It decrypts on `pool`, whose threads have not started yet, and which `close` closes. */
  constructor(walls: PaperWalls, pool: Pool) {
    this.#walls = walls.all
    this.#pool = pool
  }

  /** Walks to every wall again, but neither fetches nor decrypts a post that it has already shown. */
  async read(delays: Delays): Promise<Timing> {
    const start = performance.now()
    const shown: number[] = []
    const work: Promise<unknown>[] = [this.#pool.warm()]
    const open = async ({ attribute, key }: Wall, { ciphertext, secret }: Encapsulation): Promise<void> => {
      const found = key && (await this.#pool.decapsulate(PARK, attribute, key, ciphertext))
      if (!found || !equal(found, secret)) throw new Error('Park decrypted a post wrongly.')
      shown.push(performance.now() - start)
    }
    // Finishing friends before starting others brings the first posts soonest, as in the paper's figures.
    await pLimit(LOOKUPS_AT_ONCE).map(this.#walls, async (wall) => {
      for (let step = 0; step < LOOKUPS_FOR_A_FRIEND; step++) await delays.lookUp()
      const fetches = wall.posts
        .filter((post) => !this.#seen.has(post))
        .map(async (post) => {
          this.#seen.add(post)
          await delays.lookUp()
          work.push(open(wall, post))
        })
      await Promise.all(fetches)
    })
    await Promise.all(work)
    return { shown, whole: performance.now() - start, lookups: delays.count }
  }

  close(): Promise<void> {
    return this.#pool.close()
  }
}
