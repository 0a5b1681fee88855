/** What libp2p adds on the wire, in bytes. costs.test.ts checks these against the full stack. */

export const COSTS = {
  /** Noise, the choice of protocols, identify in both directions and the first pings, for each end. */
  dial: 950,
  /** Opening a stream and agreeing on its protocol, for each end. */
  stream: 82,
  /** The headers of Noise and Yamux, on each message. A ping is only that. */
  frame: 30,
  /** A peer with one address takes 52 bytes in an answer. */
  findNode: { stream: 108, question: 36, peer: 52 },
}

/** The round trips of TCP, the choice of Noise, and Noise itself. */
export const DIAL_ROUND_TRIPS = 3.5

/** These fields are hex in memory, and bytes on the wire. */
const HEX = new Set(['address', 'have', 'tag'])

const header = (value: number): number =>
  value < 24 ? 1 : value < 256 ? 2 : value < 65536 ? 3 : value < 2 ** 32 ? 5 : 9
const sized = (length: number): number => header(length) + length

function cborBytes(value: unknown): number {
  if (typeof value === 'number') return header(value)
  if (typeof value === 'string' || value instanceof Uint8Array) return sized(value.length)
  if (Array.isArray(value))
    return value.reduce((sum: number, item) => sum + cborBytes(item), header(value.length))
  if (typeof value !== 'object' || value === null) return 1
  let bytes = 1
  for (const [key, field] of Object.entries(value)) {
    if (field !== undefined)
      bytes += sized(key.length) + (HEX.has(key) ? sized((field as string).length / 2) : cborBytes(field))
  }
  return bytes
}

/** The length of a message once it is encoded. Encoding and checking each would take most of a run's time. */
export function encodedBytes(message: object): number {
  return 1 + cborBytes(message)
}

/** With its length and its headers. */
export function framedBytes(length: number): number {
  return length + Math.ceil(Math.log2(length + 1) / 7) + COSTS.frame * Math.ceil(length / 65_000)
}
