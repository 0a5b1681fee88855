import { z } from 'zod'
import { toHex } from '../../../base/bytes.ts'
import { format } from '../../../base/codec.ts'
import { getOrCreate } from '../../../base/collections.ts'
import { hash } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { Part } from '../../../base/module.ts'
import { quoted } from '../../../base/text.ts'
import type { Topic } from '../../../mail/exchange/asks.ts'
import { probe, ROW_KEY_BYTES } from '../../../roles/directory/lookup-table.ts'
import { LOOK_UP } from '../../../roles/directory/server.ts'
import type { Calls } from '../../../roles/operator.ts'
import { isPending } from '../../helpers/errands.ts'
import { parts, PARTS } from '../exchange/intersections.ts'
import type { Services } from '../module.ts'
import { exactly, part } from '../toolkit/protocol.ts'
import { padded } from '../toolkit/transfer.ts'
import type { Asked, QueuedView } from '../views.ts'
import type { Card } from './cards.ts'
import { clausesOf, type Clause, type LookUp } from './clauses.ts'
import { TOKEN_REQUEST } from './owner.ts'

const BLINDS = format('blinds of a query', 1, z.object({ state: parts }))

const SLICE = 256

export interface Asking {
  limit?: number | undefined
  /** Fetch rows one by one, each under a new peer key, with random pauses of this mean in ms. */
  spacing?: number | undefined
  pull: boolean
  wait: number
}

export type Row = Record<string, string>

/** One element to look up, and the clauses that share it. */
interface Step {
  element: Uint8Array
  signature?: Uint8Array | undefined
  keeps: LookUp['keeps'][]
  /** Some of its rows may be of no use. */
  isWider: boolean
}

const topicOf = ({ owner, edition }: Card, steps: Step[]): Topic => ({
  person: owner,
  kind: 'tokens',
  topic: toHex(hash('match-request', edition, ...steps.map(({ element }) => element))),
})

const ERRAND = 'look-up/'
const errandOf = (card: Card, steps: Step[]): string => ERRAND + topicOf(card, steps).topic

/** Rows are copies of one blank, which is quick, and lets a column have any name, even `__proto__`. */
export function rowMaker(columns: string[]): (cells: string[]) => Row {
  const blank: Row = Object.fromEntries(columns.map((column) => [column, '']))
  return (cells) => {
    const row = { ...blank }
    columns.forEach((column, at) => (row[column] = cells[at] as string))
    return row
  }
}

function cellsOf({ columns }: Card, text: string): string[] {
  try {
    const cells: unknown = JSON.parse(text)
    if (
      Array.isArray(cells) &&
      cells.length === columns.length &&
      cells.every((cell) => typeof cell === 'string')
    )
      return cells
  } catch {
    // Refused below, like any other row that is not a list of texts.
  }
  throw new KithError('malformed', 'A row of the directory is malformed. Ask its owner to update it.')
}

/** Algorithm 2, as a member runs it. */
export class Reader extends Part<Services> {
  readonly #stopping = new AbortController()

  constructor(services: Services) {
    super(services)
    services.tasks.stopping.on(() => this.#stopping.abort())
    services.helperErrands.answered.on(
      ({ topic }) => topic.startsWith(ERRAND) && services.events.changed('matching'),
    )
  }

  async query(directory: string, asked: Asked, asking: Asking): Promise<Row[]> {
    const { directoryCards, helperErrands, asks } = this.services
    const card = await directoryCards.find(directory, { pull: asking.pull })
    const steps = this.#plan(card, asked)
    const { tokens, keep } = await this.#tokens(card, steps, asking.wait)
    // Spaced requests must not be linked, as those that waited together would be.
    const helpers = asking.spacing === undefined ? [card.box] : []
    const rows = await helperErrands
      .run({ topic: errandOf(card, steps), helpers, as: 'device' }, (line) =>
        this.#rows(line, card, steps, tokens, asking),
      )
      .catch((cause: unknown) => {
        if (!isPending(cause)) throw cause
        // The owner may be away by the time that the box has answered.
        keep?.()
        const message = `${(cause as Error).message} Ask the same again later, and the answer will be there.`
        throw new KithError('pending', message, { cause })
      })
    asks.forget(topicOf(card, steps))
    return rows
  }

  /** Who has yet to answer this question, if it is queued. */
  waitsFor(card: Card, asked: Asked): QueuedView['waitsFor'] {
    const { asks, helperErrands } = this.services
    const steps = this.#plan(card, asked)
    if (asks.standing(topicOf(card, steps)) === 'waiting') return 'owner'
    return helperErrands.whereIs(errandOf(card, steps)) ? 'box' : null
  }

  async #rows(line: Calls, card: Card, steps: Step[], tokens: Uint8Array[], asking: Asking): Promise<Row[]> {
    const limit = Math.min(asking.limit ?? Infinity, card.records)
    // By the row's key, so that a row which matches twice shows once, and equal rows all show.
    const rows = new Map<string, Row>()
    const rowOf = rowMaker(card.columns)
    const fitting = Math.floor(LIMITS.directoryPageBytes / (ROW_KEY_BYTES + card.rowBytes))
    const page = asking.spacing === undefined ? Math.min(fitting, LIMITS.directoryPage) : 1
    const lookUp = (probes: Uint8Array): Promise<Uint8Array> =>
      this.#lookUp(line, card, probes, asking.spacing)
    for (const [at, { keeps, isWider }] of steps.entries()) {
      for (let first = 0, more = true; more && rows.size < limit && first < card.records;) {
        const count = Math.min(page, isWider ? card.records - first : limit - rows.size)
        const found = await this.#page(card, part(tokens, at), { first, count }, lookUp)
        for (const { key, cells } of found)
          if (rows.size < limit && keeps.some((keep) => keep(cells))) rows.set(key, rowOf(cells))
        more = found.length === count
        first += count
      }
    }
    return [...rows.values()]
  }

  /** One look-up for each clause: the narrowest, or where we need a signature, the narrowest that has one. */
  #plan(card: Card, asked: Asked): Step[] {
    const { identity, people, directoryCards } = this.services
    const signer = [card.owner, card.authority].includes(identity.id) ? undefined : card.authority
    const signatures = new Map(
      directoryCards.warrants(card).map((each) => [toHex(each.element), each.signature]),
    )
    const choose = ({ lookUps, words }: Clause): [LookUp, Uint8Array] => {
      if (signer === undefined) return [lookUps[0], lookUps[0].elements[0]]
      for (const lookUp of lookUps) {
        const element = lookUp.elements.find((each) => signatures.has(toHex(each)))
        if (element) return [lookUp, element]
      }
      throw new KithError(
        'not-authorised',
        `${quoted(people.view(signer).name)} has not let you look up the rows where ${words}. Ask them to allow it.`,
      )
    }
    const steps = new Map<string, Step>()
    for (const clause of clausesOf(card, asked)) {
      const [{ keeps, text }, element] = choose(clause)
      const signature = signatures.get(toHex(element))
      const step = getOrCreate(steps, toHex(element), () => ({
        element,
        signature,
        keeps: [],
        isWider: true,
      }))
      step.keeps.push(keeps)
      step.isWider &&= text !== clause.text
    }
    return [...steps.values()]
  }

  /** One round trip. Its slices all leave at once, so we open the first while the server finds the next (section 4.2.4). */
  async #page(
    card: Card,
    token: Uint8Array,
    { first, count }: { first: number; count: number },
    lookUp: (probes: Uint8Array) => Promise<Uint8Array>,
  ): Promise<{ key: string; cells: string[] }[]> {
    const size = ROW_KEY_BYTES + card.rowBytes
    const slices = Array.from({ length: Math.ceil(count / SLICE) }, async (_, slice) => {
      const asked = Math.min(SLICE, count - slice * SLICE)
      const { probes, open } = probe(token, first + slice * SLICE, asked)
      const found = await lookUp(probes)
      if (found.length % size !== 0 || found.length > asked * size)
        throw new KithError('malformed', 'The box sent rows of the wrong size. Tell the owner.')
      return Array.from({ length: found.length / size }, (_, index) => {
        const { key, text } = open(index, found.subarray(index * size, (index + 1) * size))
        return { key, cells: cellsOf(card, text) }
      })
    })
    return (await Promise.all(slices)).flat()
  }

  async #lookUp(
    line: Calls,
    { box: server, edition }: Card,
    probes: Uint8Array,
    spacing: number | undefined,
  ): Promise<Uint8Array> {
    const { roles, clock } = this.services
    if (spacing === undefined) return line.call(server.address, LOOK_UP, { edition, probes })
    // Exponential gaps, like those between unrelated queries.
    await clock.sleep(-spacing * Math.log(1 - clock.chance()), this.#stopping.signal)
    return roles.anonymously((fresh) => fresh.call(server.address, LOOK_UP, { edition, probes }))
  }

  /** Step 1 of Algorithm 2: the tokens for a query. */
  async #tokens(
    card: Card,
    steps: Step[],
    wait: number,
  ): Promise<{ tokens: Uint8Array[]; keep?: () => void }> {
    const { identity, asks, directoryAuthority, directoryOwner } = this.services
    const protocol = await directoryAuthority.protocol(card.authority)
    const elements = steps.map(({ element }) => element)
    if (card.owner === identity.id)
      return { tokens: await protocol.serverTokens(directoryOwner.secretOf(card), elements) }
    if (card.authority !== undefined) {
      const signatures =
        card.authority === identity.id
          ? await directoryAuthority.sign(elements)
          : steps.map(({ signature }) => signature)
      const tokens = await protocol.clientTokens(
        card.params,
        elements.map((element, at) => ({ element, signature: signatures[at] })),
        [],
        [],
      )
      return { tokens }
    }
    const { id: directory, edition } = card
    // Padded, so that the owner cannot count the alternatives.
    const claims = padded(elements, LIMITS.matchRates.tokens.least).map((element) => ({ element }))
    const pending =
      'owns this directory and is away, so the query is queued. Ask it again once their Kith has run.'
    const topic = topicOf(card, steps)
    const done = await asks.ask({ ...topic, wait, pending, keep: true }, async () => {
      const { state, request } = await protocol.request([], claims)
      return {
        state: BLINDS.encode({ state }),
        request: TOKEN_REQUEST.encode({ directory, edition, request }),
      }
    })
    try {
      const response = exactly(claims.length, PARTS.decode(done.answer)).slice(0, elements.length)
      const tokens = await protocol.clientTokens(
        [],
        claims.slice(0, elements.length),
        BLINDS.decode(done.state).state,
        response,
      )
      return { tokens, keep: done.keep }
    } catch (error) {
      // An answer is kept in case the box is away, but one that cannot be read would block this question for days.
      asks.forget(topic)
      throw error
    }
  }
}
