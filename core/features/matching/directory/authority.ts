import { toHex } from '../../../base/bytes.ts'
import { derive } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { Part } from '../../../base/module.ts'
import type { Published } from '../../../base/route.ts'
import { quoted } from '../../../base/text.ts'
import type { PersonId } from '../../../identity/id.ts'
import { charge } from '../exchange/allowances.ts'
import { PARTS } from '../exchange/intersections.ts'
import type { Services } from '../module.ts'
import { ibeApsi, ibeKeys } from '../toolkit/ibe-apsi.ts'
import { part, type Keys, type Parts, type Protocol } from '../toolkit/protocol.ts'
import { loadProtocol } from '../toolkit/protocols.ts'
import type { Asked } from '../views.ts'
import { WARRANTS } from './cards.ts'
import { clausesOf } from './clauses.ts'

/** This account as the authority of directories: it signs what each member may ask. */
export class Authority extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.answers.handle('authority', async (person, request) => {
      charge(services, person, 'keys', request, 1)
      return PARTS.encode((await this.#keys()).params)
    })
  }

  /** The protocol that gives a directory's tokens. */
  protocol(authority: PersonId | undefined): Promise<Protocol> {
    return loadProtocol(authority === undefined ? 'jl10' : 'ibe-apsi', this.services.pool)
  }

  /** Anyone's public key as an authority. A friend's node has to be asked for it. */
  async keyOf(person: PersonId, wait: number): Promise<Parts> {
    const { identity, asks } = this.services
    if (person === identity.id) return (await this.#keys()).params
    const pending = 'is away, and their key as an authority is needed. Try again once their Kith has run.'
    const nothing = { state: Uint8Array.of(0), request: Uint8Array.of(0) }
    const { answer } = await asks.ask({ person, kind: 'authority', topic: '', wait, pending }, () =>
      Promise.resolve(nothing),
    )
    return PARTS.decode(answer)
  }

  async authorise(directory: string, who: string, asked: Asked & { widen: boolean }): Promise<Published> {
    const { identity, author, publisher, people, directoryCards } = this.services
    const card = await directoryCards.find(directory)
    if (card.authority !== identity.id) {
      const because = card.authority ? `${quoted(people.view(card.authority).name)} is` : 'It has none'
      throw new KithError('not-yours', `You are not the authority of ${quoted(card.name)}. ${because}.`)
    }
    const member = people.resolveFriend(who)
    const lookUps = clausesOf(card, asked).map(({ text, lookUps: [best] }) => {
      if (asked.widen || best.text === text) return best
      throw new KithError(
        'too-wide',
        `${quoted(people.view(member).name)} would see every row where ${best.words}. To allow less, the owner must list these columns as asked together, in an update.`,
      )
    })
    // The exact spelling is signed too, for a member who runs 0.1.0 and for an edition that 0.1.0 builds.
    const spellings = new Map(
      lookUps.flatMap(({ elements, text }) => elements.map((element) => [toHex(element), { element, text }])),
    )
    const [all, { most }] = [[...spellings.values()], LIMITS.matchRates.tokens]
    const signatures = await this.sign(all.map(({ element }) => element))
    const warrants = all.map((each, at) => ({ ...each, signature: part(signatures, at) }))
    for (let first = 0; first < warrants.length; first += most) {
      const signed = warrants.slice(first, first + most)
      await author.create('warrants', { atom: member }, WARRANTS.encode({ directory: card.id, signed }))
    }
    return publisher.publish()
  }

  async sign(elements: Uint8Array[]): Promise<Uint8Array[]> {
    return ibeApsi(this.services.pool).authority.sign((await this.#keys()).secret, elements)
  }

  #keys(): Promise<Keys> {
    return ibeKeys(this.services.pool, derive(this.services.identity.vaultKey, 'directory-authority'))
  }
}
