import { KithError } from '../../../base/errors.ts'
import { Part } from '../../../base/module.ts'
import { outcomeOf, type Subject } from '../exchange/outcomes.ts'
import type { Services } from '../module.ts'
import type { Asked, QueuedView } from '../views.ts'
import { rowMaker, type Asking, type Row } from './reader.ts'

/** For each directory, the look-up that had to wait for its owner, and then its rows. */
export class Queued extends Part<Services> {
  /** As the reader's `query`. It replaces the earlier look-up, and is remembered if it fails with `pending`. */
  async query(directory: string, asked: Asked, asking: Asking): Promise<Row[]> {
    const { directoryCards, directoryReader, outcomes } = this.services
    const { id } = await directoryCards.find(directory, { pull: asking.pull })
    outcomes.forget('directory', id)
    try {
      return await directoryReader.query(id, asked, { ...asking, pull: false })
    } catch (error) {
      if (error instanceof KithError && error.code === 'pending')
        outcomes.set(['directory', id], {
          lookUp: { ...asked, limit: asking.limit, spacing: asking.spacing },
        })
      throw error
    }
  }

  /** Fetches the rows if the owner has answered, and asks again if they have replaced the directory. */
  async outcome(directory: string): Promise<QueuedView | null> {
    const { directoryCards, directoryReader, outcomes } = this.services
    const subject: Subject = ['directory', (await directoryCards.find(directory)).id]
    await outcomes.collect(subject, () => this.#fetch(subject))
    const noted = outcomes.get(subject)
    if (!noted?.lookUp) return null
    const { query, fields } = noted.lookUp
    const columns = noted.columns ?? []
    const outcome = outcomeOf(noted, (found) => found.map(rowMaker(columns)))
    const card = await directoryCards.find(subject[1])
    const waitsFor = outcome.state === 'waiting' ? directoryReader.waitsFor(card, noted.lookUp) : null
    return { asked: { query, fields }, columns, waitsFor, ...outcome }
  }

  async forget(directory: string): Promise<void> {
    const { directoryCards, outcomes } = this.services
    outcomes.forget('directory', (await directoryCards.find(directory)).id)
  }

  async #fetch(subject: Subject): Promise<void> {
    const { directoryCards, directoryReader, outcomes, walls } = this.services
    const [[, id], { lookUp, found, failure, at } = {}] = [subject, outcomes.get(subject)]
    if (!lookUp || found || failure !== undefined) return
    const known = await directoryCards.find(id)
    if (directoryReader.waitsFor(known, lookUp)) return
    // The answer may be that there is a new edition, whose card we have yet to see.
    await walls.pull([known.owner])
    const { columns } = await directoryCards.find(id)
    const rows = await directoryReader.query(id, lookUp, { ...lookUp, pull: false, wait: 0 })
    // The person may have asked something else meanwhile.
    if (outcomes.get(subject)?.at !== at) return
    outcomes.set(subject, {
      lookUp,
      columns,
      found: rows.map((row) => columns.map((name) => row[name] ?? '')),
    })
  }
}
