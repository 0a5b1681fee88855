import { z } from 'zod'
import { utf8 } from '../../base/bytes.ts'
import { bytes32 } from '../../base/codec.ts'
import { shuffled } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { quoted } from '../../base/text.ts'
import { personId, type PersonId } from '../../identity/id.ts'
import { verifyNote } from '../../identity/note.ts'
import { peerOf } from '../../network/address.ts'
import { parseAddress } from '../../network/peer.ts'
import { describe } from '../../roles/line.ts'
import { OFFER, ROLES, type Role } from '../../roles/procedure.ts'
import type { Services } from './module.ts'
import { VOUCH } from './operator.ts'
import type { HelperView } from './views.ts'

const CANDIDATES = 32
const SURVEY_MS = 5 * SECOND
/** Scores, beside the share of the time that a friend is on. A node that offers itself to strangers is mostly a server. */
const SCORE = { volunteer: 0.9, onNow: 0.25, proposed: 2, inUse: 4 }

/**
 * A node that plays a role, as it is stored and told to others. `operator` is there only if the node tells anyone whose
 * it is. A friend who helps is not named, so only their own friends recognise them.
 */
export const helper = z.object({
  address: z.string().max(LIMITS.addressText),
  operator: personId.optional(),
  inbox: bytes32.optional(),
})
export type Helper = z.infer<typeof helper>
/** The field of a call by which the person lets people in the audience help. See `Conditions`. */
export const agreed = z.boolean().optional()
type Offer = Helper & { roles: string[]; isAway?: boolean }

export interface Wanted {
  role: Role
  /** The one that the person has named. */
  address?: string | undefined
  /** The one that has the role so far, and keeps it if it can be reached. */
  current?: Helper | undefined
}

export interface Conditions {
  /** People in it learn more by helping than others would. */
  audience: PersonId[]
  /** Whether they may help all the same. `false` is from a caller who can ask the person, and fails with `needs-agreement`. */
  agreed: boolean | undefined
  /** One sentence on what those with these names could learn. */
  warning: (names: string) => string
  /** The work can be left in an inbox, so a friend who is away will do. */
  canWait?: boolean
  /** Those in the audience who help everyone need no agreement. */
  trustsVolunteers?: boolean
}

const listed = (names: string[]): string => new Intl.ListFormat('en').format([...new Set(names)].map(quoted))

/** Finds and chooses the nodes that help this account. */
export class Helpers extends Part<Services> {
  /** Those who were last named to the person, so that agreeing gets the same ones. */
  #proposed: string[] = []

  operatorOf({ address, operator }: Helper): PersonId | undefined {
    const { identity, network, helperOffers } = this.services
    const peer = peerOf(address)
    return peer === network.self ? identity.id : (operator ?? helperOffers.of(peer)?.person)
  }

  view(helper: Helper): HelperView {
    const operator = this.operatorOf(helper)
    return {
      address: helper.address,
      operator: operator === undefined ? null : this.services.people.view(operator),
      waits: helper.inbox !== undefined,
    }
  }

  /** The known peers that offer to help just now. */
  async survey(): Promise<Offer[]> {
    const { network, helperOffers, clock } = this.services
    const { book, transport } = network
    const friends = helperOffers
      .all()
      .sort(
        (a, b) =>
          Number(network.isConnected(b.peer)) - Number(network.isConnected(a.peer)) || b.usually - a.usually,
      )
    // The address is stored for others, so it is the most widely usable one, whichever way we get there ourselves.
    const addresses = new Map([
      ...friends.slice(0, CANDIDATES).map(({ peer, address }) => [peer, address] as const),
      ...[...book.all()].slice(0, CANDIDATES).map(([peer, [address = '']]) => [peer, address] as const),
    ])
    const offers: Offer[] = []
    const ask = async ([peer, address]: [string, string]): Promise<void> => {
      await transport.connect(peer)
      offers.push(await this.#offer(address))
    }
    await clock.atMost(SURVEY_MS, Promise.allSettled([...addresses].map(ask)))
    return offers.filter(({ roles }) => roles.length > 0)
  }

  /** One helper for each role, no two of them the same node or the same person. A role without an address never gets ours. */
  async choose(wanted: Wanted[], conditions?: Conditions): Promise<Helper[]> {
    const addresses = wanted.map(
      ({ address }) => address && parseAddress(address, { withPeer: true }).toString(),
    )
    this.#refuseShared(
      wanted,
      addresses.map((address) => (address ? { address } : undefined)),
    )
    const chosen = await Promise.all(
      wanted.map(async ({ role }, index) =>
        addresses[index] ? this.#check(role, addresses[index]) : undefined,
      ),
    )
    this.#refuseShared(wanted, chosen)

    const audience = new Set<PersonId | undefined>(conditions?.audience)
    const isInsider = (offer: Offer): boolean =>
      audience.has(this.operatorOf(offer)) && !(conditions?.trustsVolunteers && offer.operator)
    const ranked = chosen.includes(undefined) ? await this.#ranked(wanted, conditions) : []
    ranked.sort((a, b) => Number(isInsider(a)) - Number(isInsider(b)))
    const insiders: Offer[] = []
    // Nobody can vote until the counter has made its keys, so it gets the first pick.
    for (const [index, { role }] of [...wanted.entries()].sort(([, a]) => -Number(a.role === 'counter'))) {
      if (chosen[index]) continue
      const found = ranked.find(
        (offer) =>
          offer.roles.includes(role) && !chosen.some((other) => other && this.#collude(offer, other)),
      )
      if (!found) throw this.#nobodyFor(wanted.length)
      if (isInsider((chosen[index] = found))) insiders.push(found)
    }
    if (conditions && insiders.length > 0 && !conditions.agreed) throw this.#propose(insiders, conditions)
    // A yes is for one proposal. Kept, it would favour the same people for the next job, even while they are away.
    if (conditions?.agreed) this.#proposed = []
    return (chosen as Offer[]).map(({ address, operator, inbox }) => ({ address, operator, inbox }))
  }

  #collude(a: Helper, b: Helper): boolean {
    const operator = this.operatorOf(a)
    return (
      peerOf(a.address) === peerOf(b.address) || (operator !== undefined && operator === this.operatorOf(b))
    )
  }

  #refuseShared(wanted: Wanted[], helpers: (Helper | undefined)[]): void {
    helpers.forEach((one, index) => {
      const other = helpers.findIndex((each) => one && each && this.#collude(one, each))
      if (other < 0 || other === index) return
      const [a, b] = [other, index].map((place) => ROLES[wanted[place]?.role as Role])
      throw new KithError(
        'same-helper',
        `The ${a} and the ${b} must not collude, so one node or person cannot be both. Choose another.`,
      )
    })
  }

  /** The best first: those who are usually on, and are on now. */
  async #ranked(wanted: Wanted[], conditions: Conditions | undefined): Promise<Offer[]> {
    const { identity, helperOffers, helperContacts } = this.services
    // A former friend may go on offering. Whatever went to them would count as lost at once, and move for ever.
    const here = (await this.survey()).filter((offer) => !helperContacts.isLost(offer, 'somehow'))
    const away = (conditions?.canWait ? helperOffers.all() : [])
      .filter((offer) => !here.some(({ address }) => peerOf(address) === offer.peer))
      .filter((offer) => !helperContacts.isLost(offer, 'somehow'))
      .map(({ address, inbox }) => ({
        address,
        inbox: inbox ?? undefined,
        roles: Object.keys(ROLES),
        isAway: true,
      }))
    const inUse = wanted.flatMap(({ current }) => (current ? peerOf(current.address) : []))
    const score = ({ address, isAway }: Offer, peer = peerOf(address)): number =>
      (helperOffers.of(peer)?.usually ?? SCORE.volunteer) +
      (isAway ? 0 : SCORE.onNow) +
      (conditions?.agreed && this.#proposed.includes(peer) ? SCORE.proposed : 0) +
      (inUse.includes(peer) ? SCORE.inUse : 0)
    return shuffled<Offer>([...here, ...away])
      .filter((offer) => this.operatorOf(offer) !== identity.id)
      .map((offer) => ({ offer, score: score(offer) }))
      .sort((a, b) => b.score - a.score)
      .map(({ offer }) => offer)
  }

  #propose(insiders: Offer[], { agreed, warning }: Conditions): KithError {
    this.#proposed = insiders.map(({ address }) => peerOf(address))
    const sentence = warning(listed(insiders.map((offer) => this.view(offer).operator?.name ?? '')))
    // To a program that knows nothing of agreeing, this is the failure that it has always been.
    return agreed === false
      ? new KithError('needs-agreement', sentence)
      : new KithError('no-helper', `${sentence} To go on all the same, add --yes.`)
  }

  #nobodyFor(needed: number): KithError {
    const { network, people, helperOffers } = this.services
    const who =
      needed === 1
        ? "a friend's computer"
        : `the computers of ${needed === 2 ? 'two' : needed} different friends`
    const away = helperOffers.all().filter(({ peer }) => !network.isConnected(peer))
    const names = away.slice(0, 3).map(({ person }) => people.view(person).name)
    const advice =
      new Set(helperOffers.all().map(({ person }) => person)).size >= needed && names.length > 0
        ? `Too few are on just now. Try again when ${listed(names)} can have Kith open.`
        : 'Too few of your friends help yet. They do once they have opened an up-to-date Kith.'
    return new KithError('no-helper', `This needs ${who}. ${advice}`)
  }

  async #check(role: Role, address: string): Promise<Offer> {
    const who = describe(this.services.roles.host, address, role)
    const offer = await this.#offer(address).catch((cause: unknown) => {
      throw new KithError('unreachable', `${who} cannot be reached. Check that it is running.`, { cause })
    })
    if (offer.roles.includes(role)) return offer
    throw new KithError('refused', `${who} does not offer to be the ${ROLES[role]}. Choose another.`)
  }

  async #offer(address: string): Promise<Offer> {
    const { roles: own, helperOffers, helperContacts } = this.services
    const peer = peerOf(address)
    const { roles, vouch } = await own.line.call(address, OFFER, null)
    if (roles.length > 0) helperContacts.found(peer)
    const operator = vouch && unlessRefused(() => verifyNote(utf8(peer), VOUCH, vouch).author)
    return { address, operator, roles, inbox: helperOffers.of(peer)?.inbox ?? undefined }
  }
}
