import { z } from 'zod'
import { utf8 } from '../../base/bytes.ts'
import { format } from '../../base/codec.ts'
import { shuffled } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { personId, type PersonId } from '../../identity/id.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import { peerOf } from '../../network/address.ts'
import { parseAddress } from '../../network/peer.ts'
import { OFFER, ROLES, type Role } from '../../roles/procedure.ts'
import type { Services } from './module.ts'
import type { HelperView } from './views.ts'

const VOUCH = format('vouch for a helper', 1, z.literal('helper'))
const CANDIDATES = 32
const SURVEY_MS = 5 * SECOND

/** A node that plays a role, as it is stored and told to others. Without an operator it shows as unknown. */
export const helper = z.object({ address: z.string().max(LIMITS.addressText), operator: personId.optional() })
export type Helper = z.infer<typeof helper>
type Offer = Helper & { roles: string[] }

const collude = (a: Helper, b: Helper): boolean =>
  peerOf(a.address) === peerOf(b.address) || (a.operator !== undefined && a.operator === b.operator)

/** Finds and chooses the nodes that help this account. */
export class Helpers extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.roles.host.vouch = signNote(
      services.identity,
      utf8(services.network.self),
      VOUCH,
      'helper',
    ).bytes
  }

  view({ address, operator }: Helper): HelperView {
    return { address, operator: operator === undefined ? null : this.services.people.view(operator) }
  }

  /** The known peers that offer to help just now. */
  async survey(): Promise<Offer[]> {
    const { book, transport } = this.services.network
    const offers: Offer[] = []
    // The address is stored for others, so it is the most widely usable one, whichever way we get there ourselves.
    const ask = async ([peer, [address = '']]: [string, string[]]): Promise<void> => {
      await transport.connect(peer)
      offers.push(await this.#offer(address))
    }
    await this.services.clock.atMost(
      SURVEY_MS,
      Promise.allSettled([...book.all()].slice(0, CANDIDATES).map(ask)),
    )
    return offers.filter(({ roles }) => roles.length > 0)
  }

  /**
   * One helper for each role, no two of them the same node or the same operator. A role without an address gets
   * a known node that is neither ours nor run by anyone in `avoid`.
   */
  async choose(
    wanted: { role: Role; address?: string | undefined }[],
    avoid: PersonId[] = [],
  ): Promise<Helper[]> {
    const addresses = wanted.map(
      ({ address }) => address && parseAddress(address, { withPeer: true }).toString(),
    )
    const refuseShared = (helpers: (Helper | undefined)[]): void =>
      helpers.forEach((one, index) => {
        const other = helpers.findIndex((each) => one && each && collude(one, each))
        if (other < 0 || other === index) return
        const [a, b] = [other, index].map((place) => ROLES[wanted[place]?.role as Role])
        throw new KithError(
          'same-helper',
          `The ${a} and the ${b} must not collude, so one node or person cannot be both. Choose another.`,
        )
      })
    refuseShared(addresses.map((address) => (address ? { address } : undefined)))
    const chosen = await Promise.all(
      wanted.map(async ({ role }, index) =>
        addresses[index] ? this.#check(role, addresses[index]) : undefined,
      ),
    )
    refuseShared(chosen)

    const shunned = new Set<PersonId | undefined>([this.services.identity.id, ...avoid])
    const known = chosen.includes(undefined)
      ? shuffled(await this.survey()).filter(({ operator }) => !shunned.has(operator))
      : []
    return wanted.map(({ role }, index) => {
      const isFree = (offer: Offer): boolean => !chosen.some((other) => other && collude(offer, other))
      const found = (chosen[index] ??= known.find((offer) => offer.roles.includes(role) && isFree(offer)))
      if (found) return { address: found.address, operator: found.operator }
      throw new KithError(
        'no-helper',
        `Nobody in reach is free to be the ${ROLES[role]}, and each role needs a different person. ` +
          'Ask friends to tick "Also help" on their Network page, or give the address of a "kith serve".',
      )
    })
  }

  async #check(role: Role, address: string): Promise<Offer> {
    const offer = await this.#offer(address).catch((cause: unknown) => {
      throw new KithError(
        'unreachable',
        `The ${ROLES[role]} at ${address} cannot be reached. Check that it is running.`,
        { cause },
      )
    })
    if (offer.roles.includes(role)) return offer
    throw new KithError(
      'refused',
      `The node at ${address} does not offer to be the ${ROLES[role]}. Choose another.`,
    )
  }

  async #offer(address: string): Promise<Offer> {
    const { roles, vouch } = await this.services.roles.line.call(address, OFFER, null)
    const operator = vouch && unlessRefused(() => verifyNote(utf8(peerOf(address)), VOUCH, vouch).author)
    return { address, operator, roles }
  }
}
