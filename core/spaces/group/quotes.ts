import { KithError } from '../../base/errors.ts'
import { LIMITS, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { EVIDENCE, type Evidence } from './dcap/evidence.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'
import type { SealedState } from './sgx/types.ts'

/** Collateral comes over a network, and a removal must not wait long for that. */
const PATIENCE_MS = 10 * SECOND

export interface Quoted {
  expires: number
  /** Stores the evidence, and gives the header's field. Call it inside a transaction. */
  save(): Header['attestation']
}

async function expiry(evidence: Evidence): Promise<number> {
  const { expiryOf } = await import('./dcap/verifier.ts')
  try {
    return expiryOf(evidence)
  } catch (cause) {
    throw new KithError('malformed', "The quote's collateral has no date.", { cause })
  }
}

/** An administrator's side of attestation: evidence for the keys that this device's enclave holds. */
export class Quotes extends Part<Services> {
  async make(state: SealedState): Promise<Quoted> {
    const { groupEnclave, blobs } = this.services
    const evidence = await groupEnclave.quoter.quote(state)
    const [bytes, expires] = [EVIDENCE.encode(evidence), await expiry(evidence)]
    if (bytes.length > LIMITS.quoteEvidenceBytes)
      throw new KithError('too-large', 'The quote and its collateral are too large for members to fetch.')
    return { expires, save: () => ({ evidence: blobs.put(bytes), expires }) }
  }

  /** For new keys, which take effect with or without a quote. A job asks again for a missing one, and tells why it fails. */
  async tryToMake(state: SealedState): Promise<Quoted | undefined> {
    const making = this.make(state).catch((error: unknown) => {
      if (error instanceof KithError) return undefined
      throw error
    })
    await this.services.clock.atMost(PATIENCE_MS, making)
    return Promise.race([making, Promise.resolve(undefined)])
  }
}
