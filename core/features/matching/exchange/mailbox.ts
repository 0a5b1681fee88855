import { z } from 'zod'
import { peerAddresses } from '../../../audience/key-file.ts'
import { equal, toHex } from '../../../base/bytes.ts'
import { format } from '../../../base/codec.ts'
import { randomBytes } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { Emitter } from '../../../base/events.ts'
import { LIMITS } from '../../../base/limits.ts'
import type { PersonId } from '../../../identity/id.ts'
import { peerOf } from '../../../network/address.ts'
import type { Services } from '../module.ts'
import { inboxOf, LETTER, openLetter, sealLetter, type Letter, type Party } from './letter.ts'

const ADDRESSES = format('addresses of a friend', 1, z.object({ addresses: peerAddresses }))

export type Draft = Pick<Letter, 'id' | 'kind' | 'body'>

/** Carries letters between two people through boxes, so that they need not be online together. */
export class Mailbox {
  /** A letter has left for this person's box. */
  readonly posted = new Emitter<PersonId>()
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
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
    const { people, friendships, invites } = this.#services
    const agreement = people.isFriend(id) ? friendships.table.get(id)?.agreement : invites.agreementOf(id)
    return agreement && { id, agreement }
  }

  isGenuine({ id, agreement }: Party): boolean {
    const known = this.party(id)
    return known !== undefined && equal(known.agreement, agreement)
  }

  addresses(person: PersonId): string[] {
    const sql = 'SELECT addresses FROM match_addresses WHERE person = ?'
    return this.#services.store
      .column<Uint8Array>(sql, person)
      .flatMap((row) => ADDRESSES.decode(row).addresses)
  }

  noteAddresses(person: PersonId, addresses: string[]): void {
    if (addresses.length === 0) return
    this.#services.store.run(
      'REPLACE INTO match_addresses VALUES (?, ?)',
      person,
      ADDRESSES.encode({ addresses }),
    )
  }

  seal(to: Party, draft: Draft): Uint8Array {
    const { identity, network, people, clock } = this.#services
    const addresses = people.isFriend(to.id) ? network.reach.ownAddresses() : []
    return sealLetter(identity, to, { ...draft, at: clock.now(), addresses })
  }

  /** `also` is saved in the same transaction. */
  async post(to: Party, { body, ...draft }: Draft, also: () => void): Promise<void> {
    const { blobs, channels, publisher } = this.#services
    await publisher.change(() => {
      const sealed = this.seal(to, { ...draft, body: body instanceof Uint8Array ? blobs.put(body) : body })
      channels.append(inboxOf(to), toHex(randomBytes(16)), sealed)
      also()
    })
    this.posted.emit(to.id)
  }

  /** Files new requests, and gives each answer to the request that waits for it. */
  async pull(onChange: () => unknown): Promise<void> {
    const { identity, channels } = this.#services
    const inbox = inboxOf({ id: identity.id, agreement: identity.agreer.publicKey })
    await channels.pull(inbox, { receive: (bytes) => this.#receive(bytes), onChange })
  }

  /** What a letter carries, or `undefined` when its blocks cannot be had just now. A refusal throws. */
  async contents({ body }: Letter): Promise<Uint8Array | undefined> {
    if (body instanceof Uint8Array) return body
    if ('root' in body) return this.#services.blobs.get(body, LIMITS.matchMessageBytes)
    throw new KithError(body.code, body.message.replace(/\p{Cc}/gu, ' '))
  }

  #receive(bytes: Uint8Array): void {
    const { identity, store, clock } = this.#services
    const { from, letter } = openLetter(identity, bytes)
    const [genuine, saved] = [this.isGenuine(from), LETTER.encode(letter)]
    if (letter.at + LIMITS.matchLifetimeMs < clock.now() || letter.body instanceof Uint8Array) return
    if (genuine) this.noteAddresses(from.id, letter.addresses)
    if (letter.kind === undefined) {
      const sql = 'UPDATE match_asks SET answer = coalesce(answer, ?) WHERE person = ? AND id = ?'
      if (genuine) store.run(sql, saved, from.id, letter.id)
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
