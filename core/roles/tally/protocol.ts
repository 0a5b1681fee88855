/**
 * The steps of PDA and CR-PDA, as pure functions.
 *
 *   submission  E(value)  E(H(key))                      E(E'(key))  proof, signature
 *   item        E(value)  E(s H(key))  E(s_p H(key))     E(E'(key))  every part re-randomised
 *   entry       value     s H(key)     s_p H(key)        E'(key)
 *
 * E is under the counter's key and E' under the proxy's. s is the proxy's secret, and s_p its secret for
 * participant p. Only CR-PDA has the last column. A ballot's key is its value, and it needs no s_p.
 */
import { hashToPoint, isPoint, POINT_BYTES, scalars, times, type Point } from '../../../wasm/ristretto.ts'
import { concat, equal, fromHex, toHex, uint32 } from '../../base/bytes.ts'
import { getOrCreate } from '../../base/collections.ts'
import { labelled } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { verify, type Signer } from '../../base/keys.ts'
import { encrypt, nth, peel, raise, rerandomise, split, type Ciphertext } from './elgamal.ts'
import { embed, extract } from './embedding.ts'
import { secretsOf, type PublicKeys } from './keys.ts'
import { holds, prove, type Statement } from './proofs.ts'
import { idOfTally, widthOf, type Terms } from './terms.ts'
import type { Claim, Entry, Submission } from './wire.ts'

export interface Observation {
  key: Uint8Array
  value: number
}

/** A ballot has no tag, because the proxy takes one from each voter. */
type Opened = Omit<Entry, 'tag'> & { tag?: Uint8Array }

/** What follows from the terms, worked out once for a batch. */
export class Setting {
  readonly id: Uint8Array
  readonly values: Point[]
  readonly isBallot: boolean
  readonly width: number

  constructor(terms: Terms) {
    this.id = fromHex(idOfTally(terms))
    this.values = Array.from({ length: terms.domain }, (_, value) =>
      hashToPoint(labelled('tally-value', [this.id, uint32(value)])),
    )
    this.isBallot = terms.keys.type === 'value'
    this.width = widthOf(terms)
  }

  point(key: Uint8Array): Point {
    return hashToPoint(labelled('tally-key', [this.id, key]))
  }

  /** Splits `bytes` into so many pairs and then, in CR-PDA, the hidden key. */
  read(bytes: Uint8Array, pairs: number): Ciphertext[] {
    const sizes = [...Array<number>(pairs).fill(2), ...(this.width > 0 ? [1 + this.width] : [])]
    const points = split(bytes)
    if (bytes.length !== POINT_BYTES * sizes.reduce((a, b) => a + b) || !points.every(isPoint))
      throw new KithError('malformed', 'The submission is not made of group elements.')
    return sizes.map((size) => points.splice(0, size))
  }

  /** Knowing each ciphertext's randomness shows that none was copied, or made from another participant's. */
  statement(keys: PublicKeys, pseudonym: Uint8Array, [value = [], ...others]: Ciphertext[]): Statement {
    return {
      context: [this.id, pseudonym, concat(...others.flat())],
      heads: others.map((ciphertext) => nth(ciphertext, 0)),
      among: { key: keys.onward, ciphertext: value, messages: this.values },
    }
  }
}

/** The participant. */
export function submit(terms: Terms, keys: PublicKeys, signer: Signer, all: Observation[]): Submission[] {
  const setting = new Setting(terms)
  return all.map(({ key, value }) => {
    const message = setting.values[value]
    if (!message) throw new KithError('usage', `The value ${value} is out of this tally's range.`)
    const plain = [{ under: [keys.onward], messages: [message] }]
    if (!setting.isBallot) plain.push({ under: [keys.onward], messages: [setting.point(key)] })
    if (setting.width > 0) plain.push({ under: keys.hidden, messages: embed(key, setting.width) })
    const rs = plain.map(scalars.random)
    const parts = plain.map(({ under, messages }, n) => encrypt(under, messages, nth(rs, n)))
    const witness = { logarithms: rs.slice(1), among: { index: value, r: nth(rs, 0) } }
    const [pseudonym, points] = [signer.publicKey, concat(...parts.flat())]
    const proof = prove(setting.statement(keys, pseudonym, parts), witness)
    return { pseudonym, points, proof, signature: signer.sign('tally-submission', setting.id, points, proof) }
  })
}

/** The proxy: checks each submission, and evaluates the encrypted OPRF on it. One bad one refuses them all. */
export function blind(terms: Terms, keys: PublicKeys, seed: Uint8Array, all: Submission[]): Uint8Array[] {
  const [setting, secrets] = [new Setting(terms), secretsOf(terms, seed)]
  return all.map(({ pseudonym, points, proof, signature }) => {
    verify(pseudonym, signature, 'tally-submission', setting.id, points, proof)
    const parts = setting.read(points, setting.isBallot ? 1 : 2)
    if (!holds(setting.statement(keys, pseudonym, parts), proof))
      throw new KithError('bad-proof', 'The submission does not prove that its value is in range.')
    const [value = [], key = value, hidden] = parts
    const pairs = [value, raise(secrets.blinding, key)]
    if (!setting.isBallot) pairs.push(raise(secrets.personal(pseudonym), key))
    const fresh = pairs.flatMap((pair) => rerandomise([keys.onward], pair))
    return concat(...fresh, ...(hidden ? rerandomise(keys.hidden, hidden) : []))
  })
}

/** A server between the two: takes its layer off, adds its secret to the function, and re-randomises. */
export function mix(terms: Terms, keys: PublicKeys, seed: Uint8Array, items: Uint8Array[]): Uint8Array[] {
  const [setting, { share, blinding }] = [new Setting(terms), secretsOf(terms, seed)]
  return items.map((item) => {
    const pairs = setting.read(item, setting.isBallot ? 2 : 3).map((pair) => peel([share], pair))
    const raised = pairs.map((pair, n) => (n === 0 ? pair : raise(blinding, pair)))
    return concat(...raised.flatMap((pair) => rerandomise([keys.onward], pair)))
  })
}

/** The counter. `null` is an item that holds no key, or no value of the domain. */
export function open(terms: Terms, seed: Uint8Array, items: Uint8Array[]): (Opened | null)[] {
  const [setting, { share, layers }] = [new Setting(terms), secretsOf(terms, seed)]
  const pairs = setting.isBallot ? 2 : 3
  return items.map((item) => {
    const parts = setting.read(item, pairs)
    const [message, row, tag] = parts.splice(0, pairs).map((pair) => nth(peel([share], pair), 1))
    const value = setting.values.findIndex((each) => message && equal(each, message))
    if (value < 0 || !row?.some(Boolean)) return null
    return { row, value, ...(tag && { tag }), ...(parts[0] && { hidden: concat(...peel(layers, parts[0])) }) }
  })
}

/** The counter, before it asks about hidden keys. The proxy would otherwise know each by its first element. */
export function veil(keys: PublicKeys, claims: Claim[]): Claim[] {
  return claims.map(({ row, hidden }) => ({ row, hidden: concat(...rerandomise(keys.proxy, split(hidden))) }))
}

/** The proxy's consistency check: each hidden key, or `null` if it is not the one that its row is the blinding of. */
export function unblind(terms: Terms, seed: Uint8Array, claims: Claim[]): (Uint8Array | null)[] {
  const [setting, { blinding, layers }] = [new Setting(terms), secretsOf(terms, seed)]
  const rows = new Map<string, Point>()
  return claims.map(({ row, hidden }) => {
    const ciphertext = split(hidden)
    if (ciphertext.length !== 1 + setting.width || !ciphertext.every(isPoint)) return null
    const key = extract(peel(layers, ciphertext).slice(1))
    const blinded = getOrCreate(rows, toHex(key), () => times(blinding, setting.point(key)))
    return equal(blinded, row) ? key : null
  })
}
