/** Every step of a tally that needs the group, for the threads of workers.ts. */
import { performing } from '../../base/workers.ts'
import { announce, combine, type PublicKeys } from './keys.ts'
import { blind, mix, open, submit, unblind, veil, type Observation } from './protocol.ts'
import { pseudonymOf, rollOf, type Credential } from './pseudonym.ts'
import { idOfTally, type Terms } from './terms.ts'
import type { Submission } from './wire.ts'

const pseudonym = (tally: string, credential: Credential): Uint8Array =>
  pseudonymOf(tally, credential).publicKey

const submitAs = (terms: Terms, keys: PublicKeys, credential: Credential, all: Observation[]): Submission[] =>
  submit(terms, keys, pseudonymOf(idOfTally(terms), credential), all)

const STEPS = { announce, combine, rollOf, pseudonym, submitAs, blind, mix, open, veil, unblind }
export type Steps = typeof STEPS

export default performing(STEPS)
