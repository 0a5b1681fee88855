/** The record protocol over a public relay, which cuts each circuit after 128 KiB. Text fits, and media does not. */
import { batches } from '../base/collections.ts'
import { LIMITS } from '../base/limits.ts'
import type { Answer, Item, Verb } from './wire.ts'

/** Sends one request on a circuit that has `replyBytes` left for the answer. */
type Send = <V extends Verb>(verb: V, items: Item<V>[], replyBytes: number) => Promise<Answer<V>[]>

const { batchBytes, recordBytes } = LIMITS.narrow
/** Enough for a full batch of answers that carry no record. */
const SHORT_REPLY_BYTES = 8 * 1024
const OFFER_REPLY_BYTES = 80

const WAYS: { [V in Verb]: (items: Item<V>[], send: Send) => Promise<Answer<V>[]> } = {
  async get(items, send) {
    const answers = await send('get', items, SHORT_REPLY_BYTES)
    // The holder sends only what the circuit can still carry.
    return answers.some(({ found }) => found !== 'later') ? answers : send('get', items, recordBytes)
  },
  async put(items, send) {
    const answers = new Map<Item<'put'>, Answer<'put'> | undefined>()
    const fitting = items.filter(({ record }) => record.length <= recordBytes)
    for (const run of batches(fitting, Infinity, batchBytes, ({ record }) => record.length)) {
      const ofRun = await send('put', run, SHORT_REPLY_BYTES)
      run.forEach((item, index) => answers.set(item, ofRun[index]))
    }
    return items.map((item) => answers.get(item) ?? { near: true, result: 'no-room' })
  },
  // Spare copies are not worth a stranger's bandwidth. The offer still renews what the holder has.
  async offer(items, send) {
    const answers = await send('offer', items, OFFER_REPLY_BYTES * items.length)
    return answers.map(({ wanted, has = wanted ? 'nothing' : 'promised', ...rest }, index) => {
      const { spare, size = Infinity } = items[index] ?? {}
      return { wanted: wanted && !spare && size <= recordBytes, has, ...rest }
    })
  },
}

export function askNarrowly<V extends Verb>(verb: V, items: Item<V>[], send: Send): Promise<Answer<V>[]> {
  return WAYS[verb](items, send)
}
