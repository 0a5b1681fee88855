/** Every secret of an archive comes from one seed, which is replaced when the archive moves to other helpers. Each client has a seed too. */
import { toHex, utf8 } from '../../base/bytes.ts'
import { derive, hash } from '../../base/crypto.ts'
import type { Agreer } from '../../base/keys.ts'

type OwnerPurpose =
  /** The exponents k (words), s (results) and x (private retrieval). */
  | 'words'
  | 'results'
  | 'retrieval'
  /** Seals the documents. Clients get it, and helpers do not. */
  | 'reading'
  /** Signs what the index server returns. */
  | 'signing'
  /** Show a helper that a request is the owner's. */
  | 'index'
  | 'gate'
  /** Shows the index server that a query came through the gate. */
  | 'pass'
  | 'batches'

/** The exponents c and c', the tickets that the gate and the owner ask for, and the key of what the gate hands over. */
type ClientPurpose = 'words' | 'results' | 'gate' | 'owner' | 'parcel'

export const ownerSecret = (seed: Uint8Array, purpose: OwnerPurpose): Uint8Array =>
  derive(seed, 'archive-owner', utf8(purpose))

export const clientSecret = (seed: Uint8Array, purpose: ClientPurpose): Uint8Array =>
  hash('archive-client', seed, utf8(purpose))

/** What a helper keeps of a secret that is shown to it: enough to know it again, and useless if its disk is read. */
export const handleOf = (secret: Uint8Array): string => toHex(hash('archive-handle', secret)).slice(0, 32)

export const gateOf = (seed: Uint8Array): string => handleOf(ownerSecret(seed, 'gate'))

/** The owner and one client both arrive at this, so no key has to travel and neither waits for the other. */
export function clientSeed(own: Agreer, theirs: Uint8Array, archive: string, gate: string): Uint8Array {
  return derive(own.agree(theirs), 'archive-pair', utf8(archive), utf8(gate))
}
