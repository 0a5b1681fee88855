/** The group of a 3,072-bit RSA modulus. Powers with a secret exponent are OpenSSL's, in constant time. */
import * as native from 'node:crypto'
import { asBuffer, concat, fromHex, toHex, uint32 } from '../../../base/bytes.ts'
import { hash, randomBytes } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import type { Label } from '../../../base/labels.ts'
import { inverses } from './inverses.ts'
import { invalidElement } from './protocol.ts'

export const MODULUS_BITS = 3072
export const E = 65537n
const BYTES = MODULUS_BITS / 8
/** 256 bits more than the modulus, so that reducing leaves no usable bias. */
const WIDE_BLOCKS = BYTES / 32 + 1

export const toNumber = (bytes: Uint8Array): bigint => BigInt(`0x0${toHex(bytes)}`)
export const toBytes = (value: bigint): Uint8Array => fromHex(value.toString(16).padStart(2 * BYTES, '0'))

export function invertModulo(value: bigint, modulus: bigint): bigint {
  let [a, b, x, y] = [value % modulus, modulus, 1n, 0n]
  while (b !== 0n) {
    const quotient = a / b
    ;[a, b, x, y] = [b, a - quotient * b, y, x - quotient * y]
  }
  if (a !== 1n) throw invalidElement()
  return (x + modulus) % modulus
}

export class RsaGroup {
  readonly #modulus: Uint8Array
  readonly #n: bigint
  #engine: native.DiffieHellman | undefined

  constructor(modulus: Uint8Array) {
    this.#modulus = modulus
    this.#n = toNumber(modulus)
    if (modulus.length !== BYTES || this.#n >> BigInt(MODULUS_BITS - 1) !== 1n || this.#n % 2n === 0n) {
      throw new KithError('malformed', `The RSA modulus is not an odd number of ${MODULUS_BITS} bits.`)
    }
  }

  readonly times = (a: bigint, b: bigint): bigint => (a * b) % this.#n

  /** Refuses 0, 1, -1 and whatever is not reduced. */
  read(bytes: Uint8Array): bigint {
    const value = toNumber(bytes)
    if (bytes.length !== BYTES || value < 2n || value > this.#n - 2n) throw invalidElement()
    return value
  }

  /** A full-domain hash. */
  hash(label: Label, input: Uint8Array): bigint {
    const seed = hash(label, this.#modulus, input)
    const blocks = Array.from({ length: WIDE_BLOCKS }, (_, block) => hash(label, seed, uint32(block)))
    return toNumber(concat(...blocks)) % this.#n
  }

  random(): bigint {
    return toNumber(randomBytes(32 * WIDE_BLOCKS)) % this.#n
  }

  /** Refuses a value that shares a factor with the modulus. */
  inverses(values: bigint[]): bigint[] {
    return inverses(values, this.times, (value) => invertModulo(value, this.#n))
  }

  toTheE(value: bigint): bigint {
    let power = value
    for (let squarings = 0; squarings < 16; squarings++) power = this.times(power, power)
    return this.times(power, value)
  }

  /** Diffie-Hellman is the one way to a bare modular power that both Node and Electron offer. */
  power(base: bigint, exponent: Uint8Array): bigint {
    this.#engine ??= native.createDiffieHellman(asBuffer(this.#modulus), 2)
    this.#engine.setPrivateKey(exponent)
    try {
      return toNumber(this.#engine.computeSecret(toBytes(base)))
    } catch {
      throw invalidElement()
    }
  }
}

/** The private key of two primes, as PKCS #1. */
export function privateKeyOf(p: bigint, q: bigint): Uint8Array {
  const d = invertModulo(E, (p - 1n) * (q - 1n))
  const numbers = { n: p * q, e: E, d, p, q, dp: d % (p - 1n), dq: d % (q - 1n), qi: invertModulo(q, p) }
  const fields = Object.entries(numbers).map(([name, value]): [string, string] => {
    const hex = value.toString(16)
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url')]
  })
  const key = native.createPrivateKey({ format: 'jwk', key: { kty: 'RSA', ...Object.fromEntries(fields) } })
  return key.export({ format: 'der', type: 'pkcs1' })
}

/** Takes e-th roots. OpenSSL blinds each one, and checks it against faults. */
export function rootsUnder(privateKey: Uint8Array): (value: bigint) => Uint8Array {
  const key = native.createPrivateKey({ key: asBuffer(privateKey), format: 'der', type: 'pkcs1' })
  return (value) => native.privateEncrypt({ key, padding: native.constants.RSA_NO_PADDING }, toBytes(value))
}

/** A prime of half the modulus's length, such that any two give a whole modulus on which `E` permutes. */
export async function newPrime({ safe }: { safe: boolean }): Promise<bigint> {
  for (;;) {
    const prime = await new Promise<bigint>((resolve, reject) =>
      native.generatePrime(MODULUS_BITS / 2, { safe, bigint: true }, (error, found) =>
        error ? reject(error) : resolve(found),
      ),
    )
    if ((prime * prime) >> BigInt(MODULUS_BITS - 1) === 1n && prime % E !== 1n) return prime
  }
}
