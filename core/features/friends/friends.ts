import { z } from 'zod'
import { bytes32, format } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkName } from '../../base/text.ts'
import type { Friendship } from '../../identity/friendships.ts'
import type { PersonId } from '../../identity/id.ts'
import { signed, type Mailbox } from '../../mail/mailbox.ts'
import type { Services } from './module.ts'

/** The inviter's answer to an acceptance: which key signs the key file that it has written. */
const GREETING = format('greeting', 1, z.object({ keyFile: bytes32 }))

type Change = Partial<
  Record<'following' | 'muted' | 'blocked' | 'verified', boolean> & { nickname: string | null }
>

/** Beginning and ending friendships, and following, muting and blocking. */
export class Friends extends Part<Services> {
  /** We have befriended or followed this person, or learned where their key file is, so their wall is worth pulling. */
  readonly gained = new Emitter<PersonId>()
  /** This device has ended a friendship. Emitted inside that transaction. */
  readonly lost = new Emitter<PersonId>()

  constructor(services: Services) {
    super(services)
    // One device may have blocked someone, or heard that they retired, while another befriended them.
    services.vault.merging.on(() => {
      for (const person of [...services.people.blocked(), ...services.retirements.ids()])
        if (services.people.isFriend(person)) this.remove(person)
    })
  }

  /** The keys and the name that `person` needs from us to be our friend. */
  introduction(person: PersonId): Required<Friendship> {
    const { identity, self } = this.services
    return {
      agreement: identity.agreer.publicKey,
      name: self.name,
      keyFile: identity.keyFileWriter(person).publicKey,
    }
  }

  /** A friend, or we ourselves, as a chat or a group lists them. Never by nickname, which is ours alone. */
  asMember(id: PersonId): { id: PersonId; agreement: Uint8Array; name: string } {
    const { identity, friendships, people } = this.services
    const agreement = friendships.table.get(id)?.agreement ?? identity.agreer.publicKey
    return { id, agreement, name: people.ownName(id) }
  }

  /** Call it inside a transaction. */
  add(person: PersonId, { agreement, name, keyFile }: Friendship, history: boolean | undefined): void {
    const { friendships, audiences, restorePoints } = this.services
    this.refuseRetired(person)
    // The first agreement key stays, because every secret of the pair comes from it.
    const known = friendships.table.get(person)
    if (!known?.keyFile)
      friendships.table.set(person, known ? { ...known, keyFile } : { agreement, name, keyFile })
    restorePoints.assign(person)
    audiences.admit('friends', [person], history)
    this.gained.emit(person)
  }

  refuseRetired(person: PersonId): void {
    if (this.services.retirements.of(person))
      throw new KithError(
        'retired',
        'That identity has been given up by its owner, and someone else may be using it.',
      )
  }

  /** Adds someone who accepted our invite, and tells them so. */
  welcome(person: PersonId, friendship: Friendship, history: boolean | undefined): void {
    const { identity, mail } = this.services
    this.add(person, friendship, history)
    mail.send(this.#greetings(person), { keyFile: identity.keyFileWriter(person).publicKey })
  }

  async pullGreetings(): Promise<void> {
    const { people, audiences } = this.services
    const pending = audiences.roster.members('friends').filter((person) => people.isPending(person))
    await Promise.all(pending.map((person) => this.pullGreeting(person)))
  }

  async pullGreeting(person: PersonId): Promise<void> {
    const { friendships, mail, publisher } = this.services
    const known = friendships.table.get(person)
    if (!known || known.keyFile) return
    await mail.pull(this.#greetings(person), {
      receive: ({ author, body }) => {
        if (author !== person) return
        friendships.table.set(person, { ...known, keyFile: body.keyFile })
        this.gained.emit(person)
      },
      onChange: () => this.pullGreeting(person),
    })
    if (friendships.table.get(person)?.keyFile) await publisher.publish()
  }

  unfriend(who: string): Promise<Published> {
    const person = this.services.people.resolveFriend(who)
    return this.services.publisher.change(() => this.remove(person))
  }

  update(who: string, change: Change): Promise<Published> {
    const { identity, people, publisher } = this.services
    const person = people.resolve(who)
    if (person === identity.id) throw new KithError('bad-id', "That is you. Give someone else's id or name.")
    const before = people.contact(person)
    const blocked = change.blocked ?? before.blocked
    if (blocked && change.following)
      throw new KithError('blocked', 'You have blocked that person. Unblock them first.')
    const nickname = change.nickname === undefined ? before.nickname : change.nickname?.trim() || null
    const contact = {
      blocked,
      following: !blocked && (change.following ?? before.following),
      muted: change.muted ?? before.muted,
      verified:
        change.verified === undefined
          ? before.verified
          : change.verified
            ? people.contactView(person).safetyNumber
            : null,
      nickname: nickname && checkName(nickname, 'A nickname'),
    }
    return publisher.change(() => {
      people.setContact(person, contact)
      if (blocked && people.isFriend(person)) this.remove(person)
      if (change.following) this.gained.emit(person)
    })
  }

  /** Call it inside a transaction. */
  remove(person: PersonId): void {
    const { audiences, circles } = this.services
    audiences.expel('friends', [person], circles.idsWith(person))
    this.lost.emit(person)
  }

  #greetings(person: PersonId): Mailbox<{ keyFile: Uint8Array }> {
    return signed(this.services.friendships.secret(person, 'greeting-channel'), GREETING)
  }
}
