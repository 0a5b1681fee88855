import type { Clock } from '../base/clock.ts'
import { KithError, type ErrorCode } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { peerOf } from '../network/address.ts'
import type { Peer } from '../network/holders.ts'
import { Links, type Connect } from '../network/links.ts'
import type { RoleHost } from './host.ts'
import { ROLE_PROTOCOL, ROLES, type Procedure, type Reply, type Request } from './procedure.ts'

/** A helper must not be able to make its refusal look like a fault of this device, such as a wrong passphrase. */
const OWN_CODES =
  /^(usage|internal|stopped|file|disk-full|locked|keychain|no-identity|wrong-passphrase|profile-.*)$/

/** What a relay must have left for an answer. A longer one needs a direct link or a Kith relay. */
const REPLY_BYTES = 32 * 1024

/** Calls to roles, all made under one peer key. */
export class Line {
  readonly #links: Links<Request, Reply>
  readonly #own: { peer: Peer; host: RoleHost } | undefined
  #nextId = 0

  /** `own` answers what is addressed to this very node, which libp2p will not dial. */
  constructor(clock: Clock, connect: Connect, own?: { peer: Peer; host: RoleHost }) {
    this.#links = new Links(clock, connect, ROLE_PROTOCOL)
    this.#own = own
  }

  /** Fails with `unreachable`, naming the helper, or with the code that the helper gave. */
  async call<Input, Output>(
    address: string,
    procedure: Procedure<Input, Output>,
    input: Input,
  ): Promise<Output> {
    const who = `The ${procedure.role === 'person' ? 'node' : ROLES[procedure.role]} at ${address}`
    const request = { id: this.#nextId++, name: procedure.name, input: procedure.input.encode(input) }
    if (request.input.length > LIMITS.roleMessageBytes) {
      throw new KithError('too-large', 'That is too much for one request to a helper. Ask for less.')
    }
    const reply = await this.#send(address, request).catch((cause: unknown) => {
      throw new KithError('unreachable', `${who} cannot be reached. Try again when it is running.`, { cause })
    })
    if ('output' in reply) return procedure.output.decode(reply.output)
    const code =
      /^[a-z-]+$/.test(reply.code) && !OWN_CODES.test(reply.code) ? (reply.code as ErrorCode) : 'refused'
    throw new KithError(code, `${who} refused: ${reply.message.replace(/\p{Cc}/gu, ' ')}`)
  }

  #send(address: string, request: Request): Promise<Reply> {
    const own = this.#own
    if (peerOf(address) !== own?.peer) return this.#links.send(address, request, REPLY_BYTES)
    return own.host.answer(request, { peer: own.peer, range: own.peer })
  }
}
