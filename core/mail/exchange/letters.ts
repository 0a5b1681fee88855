import { z } from 'zod'
import { peerAddresses } from '../../audience/key-file.ts'
import { equal } from '../../base/bytes.ts'
import { format } from '../../base/codec.ts'
import { KithError } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { peerOf } from '../../network/address.ts'
import { inboxOf, LETTER, sealLetter, type Letter, type Party } from './letter.ts'
import type { Services } from './module.ts'

const ADDRESSES = format('addresses of a friend', 1, z.object({ addresses: peerAddresses }))

type Draft = Pick<Letter, 'id' | 'kind' | 'body'>

/** Writes letters, files those in our inbox, and remembers where each friend's device can be reached. */
export class Letters extends Part<Services> {
  /** A letter has left for this person's inbox. */
  readonly posted = new Emitter<PersonId>()

  constructor(services: Services) {
    super(services)
    services.keyring.introduced.on(({ person, addresses, keep }) =>
      // The others are those of always-on nodes, which are not the person's own device.
      this.noteAddresses(
        person,
        addresses.filter((address) => peerOf(address) === keep?.peer),
      ),
    )
  }

  /** A friend, or someone who has asked to be one. */
  party(id: PersonId): Party | undefined {
    const { people, friendships, invites } = this.services
    const agreement = people.isFriend(id) ? friendships.table.get(id)?.agreement : invites.agreementOf(id)
    return agreement && { id, agreement }
  }

  /** Whether the agreement key is the one that we know for that person. */
  isGenuine({ id, agreement }: Party): boolean {
    const known = this.party(id)
    return known !== undefined && equal(known.agreement, agreement)
  }

  addresses(person: PersonId): string[] {
    const sql = 'SELECT addresses FROM match_addresses WHERE person = ?'
    return this.services.store
      .column<Uint8Array>(sql, person)
      .flatMap((row) => ADDRESSES.decode(row).addresses)
  }

  noteAddresses(person: PersonId, addresses: string[]): void {
    if (addresses.length === 0) return
    this.services.store.run(
      'REPLACE INTO match_addresses VALUES (?, ?)',
      person,
      ADDRESSES.encode({ addresses }),
    )
  }

  /** For a direct connection. */
  seal(to: Party, draft: Draft): Uint8Array {
    return sealLetter(this.services.identity, to, this.#complete(to, draft))
  }

  /** Leaves a letter in their inbox. `also` is saved in the same transaction. */
  async post(to: Party, { body, ...draft }: Draft, also: () => void): Promise<void> {
    const { blobs, mail, publisher } = this.services
    await publisher.change(() => {
      const stored = body instanceof Uint8Array ? blobs.put(body) : body
      mail.send(inboxOf(to), this.#complete(to, { ...draft, body: stored }))
      also()
    })
    this.posted.emit(to.id)
  }

  /** Files new requests, and gives each answer to the request that waits for it. */
  async pull(onChange: () => unknown): Promise<void> {
    const { identity, mail } = this.services
    const inbox = inboxOf({ id: identity.id, agreement: identity.agreer.publicKey })
    await mail.pull(inbox, { receive: ({ from, letter }) => this.#receive(from, letter), onChange })
  }

  /** What a letter carries, or `undefined` when its blocks cannot be had just now. A refusal throws. */
  async contents({ body }: Letter): Promise<Uint8Array | undefined> {
    if (body instanceof Uint8Array) return body
    if ('root' in body) return this.services.blobs.get(body, LIMITS.matchMessageBytes)
    throw new KithError(body.code, body.message.replace(/\p{Cc}/gu, ' '))
  }

  #complete(to: Party, draft: Draft): Letter {
    const { network, people, clock } = this.services
    return {
      ...draft,
      at: clock.now(),
      addresses: people.isFriend(to.id) ? network.reach.ownAddresses() : [],
    }
  }

  #receive(from: Party, letter: Letter): void {
    const { store, events, clock } = this.services
    const [genuine, saved] = [this.isGenuine(from), LETTER.encode(letter)]
    if (letter.at + LIMITS.matchLifetimeMs < clock.now() || letter.body instanceof Uint8Array) return
    if (genuine) this.noteAddresses(from.id, letter.addresses)
    if (letter.kind === undefined) {
      const sql = 'UPDATE match_asks SET answer = coalesce(answer, ?) WHERE person = ? AND id = ?'
      if (genuine && store.run(sql, saved, from.id, letter.id) > 0) events.changed('matching')
      return
    }
    // A request may overtake its writer's acceptance of our invite, so a stranger's waits too, if there is room.
    const waiting = genuine
      ? store.number(
          'SELECT count(*) FROM match_letters WHERE person = ? AND agreement = ? AND NOT answered',
          from.id,
          from.agreement,
        )
      : store.number('SELECT count(*) FROM match_letters WHERE NOT answered')
    if (waiting >= (genuine ? LIMITS.matchLettersPerPerson : LIMITS.matchLetters)) return
    const values = [from.id, from.agreement, letter.id, letter.kind, clock.now(), saved]
    store.run('INSERT OR IGNORE INTO match_letters VALUES (?, ?, ?, ?, ?, ?, 0)', ...values)
  }
}
