import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { bytesOf, instant } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Published } from '../../base/route.ts'
import { quoted } from '../../base/text.ts'
import type { PersonId } from '../../identity/id.ts'
import { verifyNote } from '../../identity/note.ts'
import { after, latest, type VaultTable } from '../../identity/vault.ts'
import { INVITE_SECRET_BYTES, readInvite, type Invite } from '../../mail/invite.ts'
import { outcomesIn, type Outcomes } from '../../mail/outcomes.ts'
import { wantsPublic } from '../../network/invitation.ts'
import type { DeclinedView, InviterView } from '../../people/views.ts'
import { REFUSAL, refusalChannel, sealAcceptance } from './acceptance.ts'
import type { Services } from './module.ts'

/** An invite that we accepted. Its secret finds the inviter until they have answered. */
const used = z.object({ secret: bytesOf(INVITE_SECRET_BYTES), at: instant })

const keyFor = (inviter: PersonId, secret: Uint8Array): string => `${inviter}/${toHex(secret)}`

/** The guest's side of an invite: accepting it, and hearing yes or no. */
export class Accepting {
  readonly #services: Services
  /** By the inviter. */
  readonly #used: VaultTable<z.infer<typeof used>>
  /** By the inviter and the invite's secret. */
  readonly #outcomes: Outcomes

  constructor(services: Services, onUse: () => void) {
    this.#services = services
    this.#used = services.vault.table('invite-used', used, latest)
    this.#outcomes = outcomesIn(services.vault, 'invite-outcome')
    this.#used.changed.on(onUse)
    this.#outcomes.changed.on(() => services.events.changed('people'))
  }

  preview(text: string): InviterView {
    const { id, name, addresses } = this.#read(text)
    return { id, name, wantsPublic: wantsPublic(this.#services.network, addresses) }
  }

  async accept(text: string, history: boolean | undefined): Promise<InviterView & Published> {
    const { identity, network, channels, publisher, friends, clock } = this.#services
    const invite = this.#read(text)
    const { id, name, agreement, secret, addresses } = invite
    const own = { ...friends.introduction(id), addresses: network.reach.ownAddresses() }
    const acceptance = sealAcceptance(identity, invite, own)
    await network.meet(addresses, [secret])
    const published = await publisher.change(() => {
      friends.add(id, { agreement, name }, history)
      this.#used.set(id, { secret, at: after(this.#used.get(id), clock.now()) })
      channels.append(acceptance.channel, acceptance.id, acceptance.sealed)
    })
    return { id, name, wantsPublic: wantsPublic(network, addresses), ...published }
  }

  /** The secrets of invites that we accepted, and whose makers have not answered. */
  awaitedSecrets(): Uint8Array[] {
    const { people, clock } = this.#services
    return [...this.#used.all()]
      .filter(([person, { at }]) => people.isPending(person) && at + LIMITS.inviteLifetimeMs > clock.now())
      .map(([, { secret }]) => secret)
  }

  /** Those who turned down our last acceptance, until that is dismissed or a month old. */
  declined(): DeclinedView[] {
    const { people, clock } = this.#services
    return [...this.#used.all()].flatMap(([id, { secret }]) => {
      const outcome = this.#outcomes.get(keyFor(id, secret))
      if (!outcome || outcome.dismissed || people.isFriend(id)) return []
      const isRecent = outcome.at + LIMITS.inviteLifetimeMs > clock.now()
      return isRecent ? { id, name: people.view(id).name, time: iso(outcome.at) } : []
    })
  }

  dismiss(person: PersonId): Promise<Published> {
    const secret = this.#used.get(person)?.secret
    const outcome = secret && this.#outcomes.get(keyFor(person, secret))
    if (!outcome) throw new KithError('not-found', 'That person has not declined. Check the list of friends.')
    return this.#services.publisher.change(() =>
      this.#outcomes.set(keyFor(person, secret), { ...outcome, dismissed: true }),
    )
  }

  async pullRefusals(): Promise<void> {
    await Promise.all([...this.#used.all().keys()].map((person) => this.pullRefusal(person)))
  }

  async pullRefusal(person: PersonId): Promise<void> {
    const { identity, friendships, channels, publisher, people, friends, clock } = this.#services
    const [secret, known] = [this.#used.get(person)?.secret, friendships.table.get(person)]
    if (!secret || !known || !people.isPending(person)) return
    const channel = refusalChannel(identity.agreer.agree(known.agreement), secret, identity.id)
    let isRefused = false
    await channels.pull(channel, {
      receive: (bytes) => {
        if (verifyNote(channel, REFUSAL, bytes).author !== person || !people.isPending(person)) return
        this.#outcomes.set(keyFor(person, secret), { at: clock.now(), declined: true, dismissed: false })
        // A later invite from the same person may have been accepted while this was being read.
        if (toHex(this.#used.get(person)?.secret ?? secret) === toHex(secret)) friends.remove(person)
        isRefused = true
      },
      onChange: () => this.pullRefusal(person),
    })
    if (isRefused) await publisher.publish()
  }

  #read(text: string): Invite {
    const { identity, people, clock } = this.#services
    const invite = readInvite(text)
    const name = quoted(invite.name)
    if (invite.id === identity.id)
      throw new KithError('invite-own', 'That is your own invite. Send it to a friend.')
    if (invite.expires < clock.now()) {
      const day = iso(invite.expires).slice(0, 10)
      throw new KithError('invite-expired', `That invite expired on ${day}. Ask ${name} for a new one.`)
    }
    if (people.contact(invite.id).blocked)
      throw new KithError('blocked', `You have blocked ${name}. Unblock them to accept their invite.`)
    if (this.#outcomes.get(keyFor(invite.id, invite.secret)))
      throw new KithError('refused', `${name} has declined or cancelled that invite. Ask for a new one.`)
    return invite
  }
}
