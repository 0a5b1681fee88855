/** A tally among made-up participants, who have keys and no nodes, on real servers. For tests and the benchmark. */
import type { Pool } from '../../wasm/pool.ts'
import { randomBytes } from '../base/crypto.ts'
import { KithError } from '../base/errors.ts'
import { signerFrom } from '../base/keys.ts'
import type { Line } from '../roles/line.ts'
import { TallyClient } from '../roles/tally/client.ts'
import type { PublicKeys } from '../roles/tally/keys.ts'
import type { Observation } from '../roles/tally/protocol.ts'
import type { Credential } from '../roles/tally/pseudonym.ts'
import type { Terms } from '../roles/tally/terms.ts'
import type { Outcome, Submission } from '../roles/tally/wire.ts'
import { compute } from '../roles/tally/workers.ts'

export class Trial {
  readonly issuer = signerFrom(randomBytes(32))
  readonly terms: Terms
  readonly client: TallyClient
  readonly people: Credential[]
  readonly #pool: Pool
  #keys: Promise<PublicKeys> | undefined

  constructor(
    pool: Pool,
    line: Line,
    people: number,
    terms: Pick<Terms, 'stages' | 'domain' | 'keys'> & Partial<Terms>,
  ) {
    this.#pool = pool
    this.terms = {
      binding: randomBytes(32),
      steward: this.issuer.publicKey,
      quorum: 1,
      restricted: false,
      ...terms,
    }
    this.client = new TallyClient(line, this.terms)
    this.people = Array.from({ length: people }, () => ({ seed: randomBytes(32), shared: randomBytes(32) }))
  }

  async open(): Promise<this> {
    const people = this.people.map(({ seed, shared }) => ({ identity: signerFrom(seed).publicKey, shared }))
    await this.client.open()
    await this.client.enrol(
      this.issuer,
      1,
      await compute(this.#pool, 'rollOf', this.client.id, people, randomBytes(32)),
    )
    return this
  }

  keys(): Promise<PublicKeys> {
    return (this.#keys ??= this.client.keys(this.#pool))
  }

  async prepare(person: number, observations: Observation[]): Promise<Submission[]> {
    return compute(
      this.#pool,
      'submitAs',
      this.terms,
      await this.keys(),
      this.people[person] as Credential,
      observations,
    )
  }

  async close(): Promise<Outcome> {
    await this.client.close(this.issuer)
    for (;;) {
      try {
        return await this.client.outcome(this.issuer)
      } catch (error) {
        // The proxy has waited a while before it says so.
        if (!(error instanceof KithError && error.code === 'pending')) throw error
      }
    }
  }
}
