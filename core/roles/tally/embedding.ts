/** A key as a fixed number of group elements, from which it can be read again. */
import { isPoint, POINT_BYTES, type Point } from '../../../wasm/ristretto.ts'
import { concat } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'

const ROOM = LIMITS.tallyPointBytes
/** Seven bits of the first byte and seven of the last are free. One try in four gives an element. */
const TRIES = 2 ** 14

function embedPiece(piece: Uint8Array): Point {
  const point = new Uint8Array(POINT_BYTES)
  point.set(piece, 1)
  for (let attempt = 0; attempt < TRIES; attempt++) {
    point[0] = (attempt % 128) * 2
    point[POINT_BYTES - 1] = attempt >> 7
    if (isPoint(point)) return point
  }
  throw new Error('no group element holds this key')
}

export function embed(key: Uint8Array, width: number): Point[] {
  if (key.length >= width * ROOM) throw new KithError('too-large', 'That key is too long for this tally.')
  const padded = new Uint8Array(width * ROOM)
  padded.set([key.length, ...key])
  return Array.from({ length: width }, (_, n) => embedPiece(padded.subarray(n * ROOM, (n + 1) * ROOM)))
}

export function extract(points: Point[]): Uint8Array {
  const padded = concat(...points.map((point) => point.subarray(1, 1 + ROOM)))
  return Uint8Array.from(padded.subarray(1, 1 + (padded[0] ?? 0)))
}
