/** An account as the issuer and the reader of tallies. The servers never see its peer key or its identity. */
import { equal } from '../../base/bytes.ts'
import { format } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { signerFrom, type Signer } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import { TallyClient } from '../../roles/tally/client.ts'
import { idOfTally, type Terms } from '../../roles/tally/terms.ts'
import { outcome, type Outcome } from '../../roles/tally/wire.ts'
import { compute } from '../../roles/tally/workers.ts'
import type { Services } from './module.ts'

const KEPT = format("copy of a tally's outcome", 1, outcome)

export interface Participant {
  id: PersonId
  agreement: Uint8Array
}

export class Tallies extends Part<Services> {
  /** Our key as a tally's issuer. It is derived, so that all our devices have it. */
  issuer(binding: Uint8Array): Signer {
    return signerFrom(derive(this.services.identity.vaultKey, 'tally-steward', binding))
  }

  /** Opens the tally, unless it is open, and says who may take part. A higher `serial` replaces that list. */
  async issue(terms: Terms, people: Participant[], serial: number): Promise<void> {
    const { identity } = this.services
    if (people.length > LIMITS.tallyRoll) {
      const most = LIMITS.tallyRoll.toLocaleString('en')
      throw new KithError('too-large', `At most ${most} people can take part in one count. Ask fewer.`)
    }
    const shares = people.flatMap(
      ({ id, agreement }) =>
        unlessRefused(() => ({ identity: keyOf(id), shared: identity.agreer.agree(agreement) })) ?? [],
    )
    const roll = await compute(
      this.services.pool,
      'rollOf',
      idOfTally(terms),
      shares,
      derive(identity.vaultKey, 'tally-padding'),
    )
    await this.#with(terms, async (client) => {
      await client.open()
      await client.enrol(this.issuer(terms.binding), serial, roll)
    })
  }

  close(terms: Terms): Promise<void> {
    return this.#with(terms, (client) => client.close(this.issuer(terms.binding)))
  }

  /** As last heard. */
  known(terms: Terms): Outcome {
    const bytes = this.#kept(terms)
    return bytes ? KEPT.decode(bytes) : { closed: false, participants: 0, rows: [], omitted: 0 }
  }

  isHeard(terms: Terms): boolean {
    return this.#kept(terms) !== undefined
  }

  /** A final outcome is kept, so a counter cannot change it later. */
  async pull(terms: Terms): Promise<void> {
    const { store, events } = this.services
    if (this.known(terms).closed) return
    const issuer = terms.restricted ? this.issuer(terms.binding) : undefined
    const bytes = KEPT.encode(await this.#with(terms, (client) => client.outcome(issuer)))
    if (this.known(terms).closed || equal(bytes, this.#kept(terms) ?? new Uint8Array())) return
    store.run('REPLACE INTO tally_outcomes VALUES (?, ?)', idOfTally(terms), bytes)
    events.changed('tallies')
  }

  #kept(terms: Terms): Uint8Array | undefined {
    return this.services.store.value<Uint8Array>(
      'SELECT outcome FROM tally_outcomes WHERE tally = ?',
      idOfTally(terms),
    )
  }

  #with<T>(terms: Terms, work: (client: TallyClient) => Promise<T>): Promise<T> {
    return this.services.roles.anonymously((line) => work(new TallyClient(line, terms)))
  }
}
