/** An account as the issuer and the reader of tallies. The servers never see its peer key or its identity. */
import { equal } from '../../base/bytes.ts'
import { format } from '../../base/codec.ts'
import { derive } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { signerFrom, type Signer } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import { peerOf } from '../../network/address.ts'
import type { Whereabouts } from '../../roles/operator.ts'
import { TallyClient } from '../../roles/tally/client.ts'
import { idOfTally, type Terms } from '../../roles/tally/terms.ts'
import { outcome, type Outcome } from '../../roles/tally/wire.ts'
import { compute } from '../../roles/tally/workers.ts'
import { unlessPending } from '../helpers/errands.ts'
import type { Services } from './module.ts'

const KEPT = format("copy of a tally's outcome", 1, outcome)

export interface Participant {
  id: PersonId
  agreement: Uint8Array
}

/** A ballot has a board when one of its servers is someone's own computer. Otherwise `servers` can be left out. */
export const hasBoard = (servers: Whereabouts[]): boolean => servers.some(({ inbox }) => inbox)

export const issuing = (terms: Terms, serial: number): string => `issue/${idOfTally(terms)}/${serial}`

export class Tallies extends Part<Services> {
  /** Our key as a tally's issuer. It is derived, so that all our devices have it. */
  issuer(binding: Uint8Array): Signer {
    return signerFrom(derive(this.services.identity.vaultKey, 'tally-steward', binding))
  }

  /** Opens the tally, unless it is open, and says who may take part. A higher `serial` replaces that list. */
  async issue(
    terms: Terms,
    people: Participant[],
    serial: number,
    servers: Whereabouts[] = [],
  ): Promise<void> {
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
    const enrol = (client: TallyClient): Promise<void> =>
      client.enrol(this.issuer(terms.binding), serial, roll)
    if (!hasBoard(servers)) return this.#with(terms, (client) => client.open().then(() => enrol(client)))
    // Everything is sent now, because the issuer may be asleep by the time that a server answers.
    await this.#leave(issuing(terms, serial), terms, servers, async (client) => {
      if (serial === 0) {
        const keys = await client.openAt('counter', [], {}).catch(unlessPending)
        if (keys) await this.services.tallyBoards.pinKeys(terms, keys)
        await client.openAt('proxy', keys ?? [], { onward: servers[1]?.inbox }).catch(unlessPending)
      }
      await enrol(client)
    })
  }

  async close(terms: Terms, servers: Whereabouts[] = []): Promise<void> {
    const close = (client: TallyClient): Promise<void> => client.close(this.issuer(terms.binding))
    if (!hasBoard(servers)) return this.#with(terms, close)
    await this.#leave(`close/${idOfTally(terms)}`, terms, servers, close)
    this.services.tallyBoards.noteClosing(terms)
  }

  /** As last heard. */
  known(terms: Terms): Outcome {
    const bytes = this.#kept(terms)
    return bytes ? KEPT.decode(bytes) : { closed: false, participants: 0, rows: [], omitted: 0 }
  }

  isHeard(terms: Terms): boolean {
    return this.#kept(terms) !== undefined
  }

  /** With a board, a server that is away is no failure. */
  async pull(terms: Terms, servers: Whereabouts[] = []): Promise<void> {
    const { network, tallyBoards } = this.services
    if (hasBoard(servers)) await tallyBoards.pull(terms)
    const counter = servers.at(-1)
    if (this.known(terms).closed || (counter?.inbox && !network.isConnected(peerOf(counter.address)))) return
    if (!hasBoard(servers)) {
      const issuer = terms.restricted ? this.issuer(terms.binding) : undefined
      return this.keep(terms, await this.#with(terms, (client) => client.outcome(issuer)))
    }
    // A server with no inbox pins nothing, so it has to be asked.
    const asksProxy = !servers[0]?.inbox
    if (!asksProxy && !tallyBoards.isClosing(terms)) return
    const heard = await this.#with(terms, (client) =>
      asksProxy ? client.outcome() : client.published(),
    ).catch((error: unknown) => {
      if (!(error instanceof KithError)) throw error
    })
    if (heard && (asksProxy || heard.closed)) this.keep(terms, heard)
  }

  /** A final outcome stays, so a counter cannot change it later. */
  keep(terms: Terms, heard: Outcome): void {
    const { store, events } = this.services
    const bytes = KEPT.encode(heard)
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

  async #leave(
    topic: string,
    terms: Terms,
    helpers: Whereabouts[],
    work: (client: TallyClient) => Promise<void>,
  ): Promise<void> {
    await this.services.helperErrands
      .run({ topic, helpers, as: 'nobody' }, (line) => work(new TallyClient(line, terms)))
      .catch(unlessPending)
  }

  #with<T>(terms: Terms, work: (client: TallyClient) => Promise<T>): Promise<T> {
    return this.services.roles.anonymously((line) => work(new TallyClient(line, terms)))
  }
}
