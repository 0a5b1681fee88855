/**
 * A member's half of Delerablée's identity-based broadcast encryption; sgx-helper/enclave/ibbe.h has the other.
 *
 *   Expand the product of (X + x) over the partition's other members as a_0 + a_1 X + ...
 *   A = the sum for t >= 1 of a_t h_(t-1)
 *   K = (e(A, C1) e(C2, sk))^(1 / a_0)
 *
 * The public powers h_j and C2 are in G1; C1 and the user key sk are in G2.
 */
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { LRUCache } from 'lru-cache'
import { type Curve, G1_BYTES, G2_BYTES } from './curve.ts'
import { expand } from './ibbe-polynomial.ts'
import { Fr, scale } from './scalars.ts'

const MEMBER_BYTES = 32
const MAX_PARTITION_SIZE = 1024
/** Counted in points of at most 144 bytes: 32 groups with partitions of 256. */
const CACHED_POWERS = 8192
/** The label, then the length of the key that follows it. */
const IDENTITY_PREFIX = concatBytes(
  utf8ToBytes('kith/1/ibbe-identity\0'),
  Uint8Array.of(0, 0, 0, MEMBER_BYTES),
)

/**
 * K, serialised, or `undefined` if an argument is malformed or `member` is not listed once. A wrong user key
 * or list gives a wrong K, which only the caller's authenticated decryption can tell.
 *
 * @param powers at least the first n - 1 public powers, for a partition of n
 * @param members the partition's X25519 keys, joined
 * @param ciphertext C1, then C2
 */
type Decrypt = (
  powers: Uint8Array,
  members: Uint8Array,
  ciphertext: Uint8Array,
  member: Uint8Array,
  userKey: Uint8Array,
) => Uint8Array | undefined

export function ibbeOn<G1, G2>(curve: Curve<G1, G2>): Decrypt {
  const readPowers = powersReader(curve)
  return (powers, members, ciphertext, member, userKey) => {
    if (ciphertext.length !== G2_BYTES + G1_BYTES || userKey.length !== G2_BYTES) return undefined
    const others = otherIdentities(members, member)
    const [c1] = curve.readG2(ciphertext.subarray(0, G2_BYTES)) ?? []
    const [c2] = curve.readG1(ciphertext.subarray(G2_BYTES)) ?? []
    const [sk] = curve.readG2(userKey) ?? []
    if (!others || !c1 || !c2 || !sk) return undefined
    if (others.length === 0) return curve.pair([c2], [sk])

    const points = readPowers(powers, others.length)
    const [a0, ...rest] = expand(others)
    if (!points || !a0) return undefined
    // Dividing by a_0 costs less in G1 than a power does in GT.
    const inverse = Fr.inv(a0)
    const left = [curve.weightedSum(points, scale(rest, inverse)), curve.weightedSum([c2], [inverse])]
    return curve.pair(left, [c1, sk])
  }
}

function otherIdentities(members: Uint8Array, member: Uint8Array): bigint[] | undefined {
  const count = members.length / MEMBER_BYTES
  if (!Number.isInteger(count) || count > MAX_PARTITION_SIZE) return undefined
  const own = identity(member)
  const others = Array.from({ length: count }, (_, index) =>
    identity(members.subarray(index * MEMBER_BYTES, (index + 1) * MEMBER_BYTES)),
  ).filter((x) => x !== own)
  return others.length === count - 1 ? others : undefined
}

function identity(member: Uint8Array): bigint {
  return BigInt.asUintN(254, BigInt(`0x${bytesToHex(sha256(concatBytes(IDENTITY_PREFIX, member)))}`))
}

/** Checking a point costs a tenth of a pairing, so each is read once, and only when a partition needs it. */
function powersReader<G1>(curve: Curve<G1>): (powers: Uint8Array, count: number) => G1[] | undefined {
  /** The powers already checked, by each group's h_0. */
  const checked = new LRUCache<string, { bytes: Uint8Array; points: G1[] }>({
    maxSize: CACHED_POWERS,
    sizeCalculation: ({ points }) => points.length,
  })
  return (powers, count) => {
    if (powers.length < count * G1_BYTES) return undefined
    const bytes = Uint8Array.from(powers.subarray(0, count * G1_BYTES))
    const name = bytesToHex(bytes.subarray(0, G1_BYTES))
    const cached = checked.get(name)
    // Anyone can start their powers with another group's h_0.
    const agrees = cached?.bytes.subarray(0, bytes.length).every((byte, at) => byte === bytes[at])
    const known = cached && agrees ? cached.points : []
    if (known.length >= count) return known.slice(0, count)

    const added = curve.readG1(bytes.subarray(known.length * G1_BYTES))
    if (!added) return undefined
    const points = [...known, ...added]
    checked.set(name, { bytes, points })
    return points
  }
}
