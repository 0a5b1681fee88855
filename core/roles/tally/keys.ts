/** A stage's secrets for one tally, and how it shows everyone else that its public keys are its own. */
import { isPoint, plus, scalars, timesBase, type Point, type Scalar } from '../../../wasm/ristretto.ts'
import { concat, fromHex, uint32 } from '../../base/bytes.ts'
import { labelled } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { signerFrom, verify } from '../../base/keys.ts'
import type { Label } from '../../base/labels.ts'
import { peerOf } from '../../network/address.ts'
import { claimedKeyOf } from '../peer-key.ts'
import { nth, split } from './elgamal.ts'
import { holds, prove } from './proofs.ts'
import { idOfTally, leadOf, widthOf, type Terms } from './terms.ts'
import type { Announcement } from './wire.ts'

export interface Secrets {
  /** The key of the pseudorandom function. */
  blinding: Scalar
  /** This stage's share of the key that values and keys are encrypted under. The proxy does not use one. */
  share: Scalar
  /** Its layer on each element of a hidden key. */
  layers: Scalar[]
  /** The key of the function that shows one participant's repeats. */
  personal(pseudonym: Uint8Array): Scalar
}

export function secretsOf(terms: Terms, seed: Uint8Array): Secrets {
  const id = fromHex(idOfTally(terms))
  const scalar = (label: Label, ...parts: Uint8Array[]): Scalar =>
    scalars.fromHash(labelled(label, [seed, id, ...parts]))
  return {
    blinding: scalar('tally-blinding'),
    share: scalar('tally-share'),
    layers: Array.from({ length: widthOf(terms) }, (_, n) => scalar('tally-layer', uint32(n))),
    personal: (pseudonym) => scalar('tally-personal', pseudonym),
  }
}

const contextOf = (terms: Terms, stage: number): Uint8Array[] => [fromHex(idOfTally(terms)), uint32(stage)]

/**
 * The signature is by the node's peer key, so an issuer cannot pass off keys of their own as a server's. The proof
 * keeps a server from choosing its key so that it cancels the others' in their sum.
 */
export function announce(terms: Terms, stage: number, seed: Uint8Array, peerSeed: Uint8Array): Announcement {
  const { layers, share } = secretsOf(terms, seed)
  const logarithms = stage === 0 ? layers : [...layers, share]
  const [context, heads] = [contextOf(terms, stage), logarithms.map(timesBase)]
  const keys = concat(...heads)
  return {
    keys,
    proof: prove({ context, heads }, { logarithms }),
    signature: signerFrom(peerSeed).sign('tally-keys', ...context, keys),
  }
}

function believe(terms: Terms, stage: number, { keys, proof, signature }: Announcement): Point[] {
  const [context, heads] = [contextOf(terms, stage), split(keys)]
  const peerKey = claimedKeyOf(peerOf(leadOf(terms, stage)))
  verify(peerKey, signature, 'tally-keys', ...context, keys)
  const isWhole = heads.length === widthOf(terms) + Math.sign(stage) && heads.every(isPoint)
  if (isWhole && holds({ context, heads }, proof)) return heads
  throw new KithError('bad-proof', 'A server of this tally has not proved that its keys are its own.')
}

export interface PublicKeys {
  /** The sum of the shares of the stages that have yet to decrypt. */
  onward: Point
  /** For each element of a hidden key: both layers together, and the proxy's alone. */
  hidden: Point[]
  proxy: Point[]
}

/** `announcements` are those of the last stages: all of them for the proxy and for participants. */
export function combine(terms: Terms, announcements: Announcement[]): PublicKeys {
  const first = terms.stages.length - announcements.length
  const lists = announcements.map((each, n) => believe(terms, first + n, each))
  const [proxy = []] = first === 0 ? lists.splice(0, 1) : []
  return {
    onward: lists.map((list) => nth(list, widthOf(terms))).reduce(plus),
    hidden: proxy.map((key, n) => plus(key, nth(lists[0] ?? [], n))),
    proxy,
  }
}
