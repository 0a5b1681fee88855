import type { Clock } from '../base/clock.ts'
import { KithError, type ErrorCode } from '../base/errors.ts'
import { LIMITS } from '../base/limits.ts'
import { quoted } from '../base/text.ts'
import { peerOf } from '../network/address.ts'
import type { Peer } from '../network/holders.ts'
import { Links, type Connect } from '../network/links.ts'
import type { RoleHost } from './host.ts'
import type { Calls } from './operator.ts'
import { ROLE_PROTOCOL, ROLES, type Procedure, type Reply, type Request } from './procedure.ts'

/** A helper must not be able to make its refusal look like a fault of this device, such as a wrong passphrase. */
const OWN_CODES =
  /^(usage|internal|stopped|file|disk-full|locked|keychain|no-identity|wrong-passphrase|profile-.*)$/

/** What a relay must have left for an answer. A longer one needs a direct link or a Kith relay. */
const REPLY_BYTES = 32 * 1024

type Any<Output> = Pick<Procedure<never, Output>, 'role' | 'output'>

/** How a helper is called in a message: by its owner's name if that is a friend. */
export function describe(host: RoleHost | undefined, address: string, role: Any<unknown>['role']): string {
  const name = host?.operator?.nameOf(peerOf(address))
  return name === undefined
    ? `The ${role === 'person' ? 'node' : ROLES[role]} at ${address}`
    : `The computer of ${quoted(name)}`
}

/** The output in a reply. A refusal throws, with the code that the helper gave. */
export function outputOf<Output>(reply: Reply, { output }: Any<Output>, who: string): Output {
  if ('output' in reply) return output.decode(reply.output)
  const code =
    /^[a-z-]+$/.test(reply.code) && !OWN_CODES.test(reply.code) ? (reply.code as ErrorCode) : 'refused'
  throw new KithError(code, `${who} refused: ${reply.message.replace(/\p{Cc}/gu, ' ')}`)
}

/** Calls to roles, all made under one peer key. */
export class Line implements Calls {
  readonly #links: Links<Request, Reply>
  readonly #host: RoleHost | undefined
  readonly #self: Peer | undefined
  #nextId = 0

  /** `self` is left out under a throwaway key. With it, `host` answers what libp2p will not dial: this very node. */
  constructor(clock: Clock, connect: Connect, host?: RoleHost, self?: Peer) {
    this.#links = new Links(clock, connect, ROLE_PROTOCOL)
    this.#host = host
    this.#self = self
  }

  /** Fails with `unreachable`, naming the helper, or with the code that the helper gave. */
  async call<Input, Output>(
    address: string,
    procedure: Procedure<Input, Output>,
    input: Input,
  ): Promise<Output> {
    const who = describe(this.#host, address, procedure.role)
    // A pass on an anonymous vote would show that the voter is one of the helper's friends.
    const pass = this.#self || procedure.opens ? this.#host?.operator?.passFor(peerOf(address)) : undefined
    const request = { id: this.#nextId++, name: procedure.name, input: procedure.input.encode(input), pass }
    if (request.input.length > LIMITS.roleMessageBytes) {
      throw new KithError('too-large', 'That is too much for one request to a helper. Ask for less.')
    }
    const reply = await this.#send(address, request).catch((cause: unknown) => {
      throw new KithError('unreachable', `${who} cannot be reached. Try again when it is running.`, { cause })
    })
    return outputOf(reply, procedure, who)
  }

  #send(address: string, request: Request): Promise<Reply> {
    const peer = peerOf(address)
    if (peer !== this.#self || !this.#host) return this.#links.send(address, request, REPLY_BYTES)
    return this.#host.answer(request, { peer, range: peer })
  }
}
