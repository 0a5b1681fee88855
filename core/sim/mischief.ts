/** Holders that lie or stall. They are honest nodes, wrapped from outside: the shipped code has no such switch. */
import { unlessRefused } from '../base/errors.ts'
import type { Dht } from '../network/dht.ts'
import { verifyRecord } from '../network/record.ts'
import type { Answer, Item, Reply, Request } from '../network/wire.ts'

/**
 * `withhold` says that it has nothing. `replay` acknowledges new versions, but keeps and serves the old.
 * `corrupt` changes a byte of all that it serves. `stall` keeps the connection, and never answers.
 */
export const BEHAVIOURS = ['honest', 'withhold', 'replay', 'corrupt', 'stall'] as const
export type Behaviour = (typeof BEHAVIOURS)[number]

type Honest = (request: Request) => Reply

function spoil({ near, found }: Answer<'get'>): Answer<'get'> {
  if (typeof found === 'string') return { near, found }
  return { near, found: found.map((byte, index) => (index === found.length >> 1 ? byte ^ 1 : byte)) }
}

function respond(behaviour: Behaviour, network: Dht, request: Request, honest: Honest): Reply {
  const { id } = request
  // A reply to a request that was never made is passed over, and the real one stays unanswered.
  if (behaviour === 'stall') return { verb: 'busy', id: id + 2 ** 40 }
  if (behaviour === 'withhold' && request.verb === 'get') {
    return { verb: 'get', id, items: request.items.map(() => ({ near: true, found: 'missing' })) }
  }
  if (behaviour === 'corrupt' && request.verb === 'get') {
    const reply = honest({ ...request, items: request.items.map(({ address }) => ({ address })) })
    return reply.verb === 'get' ? { ...reply, items: reply.items.map(spoil) } : reply
  }
  if (behaviour === 'replay' && request.verb === 'put') {
    const isNew = ({ record }: Item<'put'>): boolean =>
      !network.held.entry(unlessRefused(() => verifyRecord(record))?.address ?? '')
    honest({ ...request, items: request.items.filter(isNew) })
    return { verb: 'put', id, items: request.items.map(() => ({ near: true, result: 'stored' })) }
  }
  return honest(request)
}

/** From now on the node answers others as `behaviour()` says. It never deceives itself. */
export function takeOver(network: Dht, behaviour: () => Behaviour): void {
  const answer = network.holder.answer.bind(network.holder)
  const ask = network.ask.bind(network)
  let askingItself = false
  network.ask = (peer, verb, items) => {
    // A node answers itself before `ask` returns.
    askingItself = peer === network.self
    const answers = ask(peer, verb, items)
    askingItself = false
    return answers
  }
  network.holder.answer = (request, client) =>
    respond(askingItself ? 'honest' : behaviour(), network, request, (asked) => answer(asked, client))
}
