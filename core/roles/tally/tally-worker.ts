/** Every step of a tally that needs the group, for the pool's threads. */
import { announce, combine, type PublicKeys } from './keys.ts'
import { blind, mix, open, submit, unblind, veil, type Observation } from './protocol.ts'
import { pseudonymOf, rollOf, type Credential } from './pseudonym.ts'
import { idOfTally, type Terms } from './terms.ts'
import type { Submission } from './wire.ts'

const pseudonym = (tally: string, credential: Credential): Uint8Array =>
  pseudonymOf(tally, credential).publicKey

const submitAs = (terms: Terms, keys: PublicKeys, credential: Credential, all: Observation[]): Submission[] =>
  submit(terms, keys, pseudonymOf(idOfTally(terms), credential), all)

export default { announce, combine, rollOf, pseudonym, submitAs, blind, mix, open, veil, unblind }
