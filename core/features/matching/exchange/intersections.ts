import { z } from 'zod'
import { fromHex, toHex } from '../../../base/bytes.ts'
import { bytesUpTo, format } from '../../../base/codec.ts'
import { hash, randomBytes, shuffled } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { Part } from '../../../base/module.ts'
import type { PersonId } from '../../../identity/id.ts'
import type { Question } from '../../../mail/exchange/asks.ts'
import type { Services } from '../module.ts'
import { checkSize, part, type Parts } from '../toolkit/protocol.ts'
import { PLAIN_PROTOCOLS, loadProtocol, type PlainName } from '../toolkit/protocols.ts'
import { encryptSet, openerOf, padded } from '../toolkit/transfer.ts'
import { charge } from './allowances.ts'

/** Every set looks at least this large. */
const LEAST_SIZE = 64
const NOTHING = new Uint8Array()

export const parts = z.array(bytesUpTo(2048)).max(LIMITS.matchElements + 1)
export const PARTS = format('list of group elements', 1, parts)
export const REQUEST = format(
  'request to match',
  1,
  z.object({ protocol: z.enum(PLAIN_PROTOCOLS), request: parts }),
)
const ANSWER = format('answer to a match', 1, z.object({ response: parts, set: parts }))
const STATE = format('state of a match', 1, z.object({ params: parts, elements: parts, state: parts }))
const OFFER = format('offered key', 1, z.object({ secret: parts, params: parts }))

type SetKind = 'friends' | 'contacts' | 'interests'

interface Offering {
  /** Throws to refuse. */
  elements: () => Promise<Uint8Array[]>
  ready?: (person: PersonId) => boolean
}

/** One-way set intersection between two people, on padded sets. The server's key is new for every run. */
export class Intersections extends Part<Services> {
  constructor(services: Services) {
    super(services)
    const { store, answers } = services
    // Blind RSA alone needs the server's key before the request can be made.
    answers.handle('offer', async (person, nonce) => {
      const name = `match/offer/${person}`
      const [offered, saved] = store.setting(name)?.split(' ') ?? []
      const tag = toHex(nonce.subarray(0, 16))
      if (offered === tag && saved) return PARTS.encode(OFFER.decode(fromHex(saved)).params)
      charge(services, person, 'keys', nonce, 1)
      const keys = await (await loadProtocol('dt10-2', this.services.pool)).setup()
      store.setSetting(name, `${tag} ${toHex(OFFER.encode(keys))}`)
      return PARTS.encode(keys.params)
    })
  }

  offer(kind: SetKind, { elements, ready }: Offering): void {
    const { answers } = this.services
    const answer = async (person: PersonId, bytes: Uint8Array): Promise<Uint8Array> => {
      const { protocol: name, request } = REQUEST.decode(bytes)
      // Contacts and interests can be guessed, and only jl10 lets every guess be counted against the daily allowance.
      if (kind !== 'friends' && name !== 'jl10')
        throw new KithError('refused', `They compare ${kind} by jl10 only.`)
      charge(this.services, person, kind, bytes, request.length - Number(name === 'dt10-1'))
      const items = padded(await elements(), LEAST_SIZE).map((element) => ({ element, data: NOTHING }))
      const protocol = await loadProtocol(name, this.services.pool)
      const secret = name === 'dt10-2' ? this.#spendOffer(person, bytes) : (await protocol.setup()).secret
      const [response, set] = await Promise.all([
        protocol.respond(secret, request),
        encryptSet(protocol, secret, items, request),
      ])
      return ANSWER.encode({ response, set })
    }
    answers.handle(kind, answer, ready)
  }

  /** Resolves to a test of whether they hold one of our `own` elements too. */
  async ask(
    question: Omit<Question, 'topic'> & { kind: SetKind },
    name: PlainName,
    own: () => Promise<Uint8Array[]>,
  ): Promise<(element: Uint8Array) => boolean> {
    const { asks } = this.services
    const protocol = await loadProtocol(name, this.services.pool)
    const claimsOf = (elements: Parts): { element: Uint8Array }[] => elements.map((element) => ({ element }))
    const done = await asks.ask({ ...question, topic: name }, async () => {
      const real = await own()
      checkSize(real.length, LIMITS.matchRates[question.kind].most)
      const params = name === 'dt10-2' ? await this.#askForKey(question) : []
      const elements = shuffled(padded(real, LEAST_SIZE))
      const { state, request } = await protocol.request(params, claimsOf(elements))
      return {
        state: STATE.encode({ params, elements, state }),
        request: REQUEST.encode({ protocol: name, request }),
      }
    })
    const [{ params, elements, state }, { response, set }] = [
      STATE.decode(done.state),
      ANSWER.decode(done.answer),
    ]
    const [tokens, open] = [
      await protocol.clientTokens(params, claimsOf(elements), state, response),
      openerOf(set),
    ]
    const shared = new Set(elements.filter((_, at) => open(part(tokens, at))).map(toHex))
    return (element) => shared.has(toHex(element))
  }

  async #askForKey(question: Omit<Question, 'topic'>): Promise<Parts> {
    const prepared = { state: Uint8Array.of(0), request: randomBytes(16) }
    const asked = this.services.asks.ask({ ...question, kind: 'offer', topic: '' }, () =>
      Promise.resolve(prepared),
    )
    return PARTS.decode((await asked).answer)
  }

  /**
   * Takes the key that we offered for a request. The same request may come again by mail, but a different one is
   * refused, because reusing the key would let the asker's guesses add up.
   */
  #spendOffer(person: PersonId, request: Uint8Array): Parts {
    const { store } = this.services
    const [name, digest] = [`match/offer/${person}`, toHex(hash('match-request', request))]
    const [tag, saved, spentOn = digest] = store.setting(name)?.split(' ') ?? []
    if (!saved || spentOn !== digest)
      throw new KithError('not-found', 'Their key for this request is gone. Ask again.')
    store.setSetting(name, `${tag} ${saved} ${digest}`)
    return OFFER.decode(fromHex(saved)).secret
  }
}
