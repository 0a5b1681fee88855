/**
 * Private retrieval (section 4). Document i is sealed under a random point D_i. The owner has a key K_j = x H(j)
 * for every slot j, and publishes X = x G. The index server gives each document a random slot: that is its secret
 * permutation. By one oblivious transfer for each document, it learns D_i + K_j for its j, and neither of the two:
 *
 *   index server   B = H(j) + r G, which is uniform whatever j is
 *   owner          A = x B + D_i
 *   index server   header = A - r X = D_i + K_j
 *
 * A client gets the header and the signed slot, trades the slot for K_j at the owner, and subtracts.
 */
import {
  hashToPoint,
  minus,
  plus,
  scalars,
  times,
  timesBase,
  type Point,
  type Scalar,
} from '../../../wasm/ristretto.ts'
import { concat, uint32 } from '../../base/bytes.ts'
import { hash, labelled, randomBytes } from '../../base/crypto.ts'
import { signerFrom, verify } from '../../base/keys.ts'
import { checked, exponent } from './rerouting.ts'
import { cut, POINT_BYTES, SLOT_BYTES, type SignedSlot } from './wire.ts'

const slotPoint = (slot: Uint8Array): Point => hashToPoint(labelled('archive-slot', [slot]))
const blinder = (blinding: Uint8Array, at: number): Scalar =>
  scalars.fromHash(labelled('archive-blinding', [blinding, uint32(at)]))

export const retrievalPublicKey = (secret: Uint8Array): Point => timesBase(exponent(secret))

/** The reading key is mixed in because an index server that cheats, with B = r G, gets D_i itself. */
export const documentKey = (reading: Uint8Array, point: Point): Uint8Array =>
  hash('archive-document', reading, point)

export function chooseSlots(documents: number): {
  slots: Uint8Array
  blinding: Uint8Array
  choices: Uint8Array
} {
  const [slots, blinding] = [randomBytes(documents * SLOT_BYTES), randomBytes(32)]
  const choices = cut(slots, SLOT_BYTES).map((slot, at) =>
    plus(slotPoint(slot), timesBase(blinder(blinding, at))),
  )
  return { slots, blinding, choices: concat(...choices) }
}

export function answerChoices(secret: Uint8Array, choices: Uint8Array, points: Uint8Array): Uint8Array {
  const [key, chosen] = [exponent(secret), cut(choices, POINT_BYTES)]
  return checked(() =>
    concat(...cut(points, POINT_BYTES).map((point, at) => plus(times(key, chosen[at] as Point), point))),
  )
}

export function finishTransfer(publicKey: Point, blinding: Uint8Array, answers: Uint8Array): Uint8Array {
  return checked(() =>
    concat(
      ...cut(answers, POINT_BYTES).map((answer, at) =>
        minus(answer, times(blinder(blinding, at), publicKey)),
      ),
    ),
  )
}

/** One signature for each slot, so that a client can pool slots from many results and leave out those it has. */
export function signSlots(signing: Uint8Array, slots: Uint8Array[]): SignedSlot[] {
  const signer = signerFrom(signing)
  return slots.map((slot) => ({ slot, signature: signer.sign('archive-slot-signature', slot) }))
}

export function keysFor(secret: Uint8Array, signing: Uint8Array, slots: SignedSlot[]): Point[] {
  const [key, { publicKey }] = [exponent(secret), signerFrom(signing)]
  for (const { slot, signature } of slots) verify(publicKey, signature, 'archive-slot-signature', slot)
  return slots.map(({ slot }) => times(key, slotPoint(slot)))
}

export function unlock(reading: Uint8Array, header: Point, key: Point): Uint8Array {
  return documentKey(
    reading,
    checked(() => minus(header, key)),
  )
}
