import { bls12_381 } from '@noble/curves/bls12-381.js'
import { ristretto255_oprf } from '@noble/curves/ed25519.js'
import * as fc from 'fast-check'
import { checkPrimeSync } from 'node:crypto'
import { afterAll, describe, expect, test } from 'vitest'
import { Pool } from '../../../../wasm/pool.ts'
import { concat, fromHex, toHex, utf8 } from '../../../base/bytes.ts'
import { LIMITS } from '../../../base/limits.ts'
import { authorityOf } from './dt10-apsi.ts'
import { jl10, jl10Steps } from './jl10.ts'
import primes from './known-primes.json' with { type: 'json' }
import type { Claim, Keys, Protocol } from './protocol.ts'
import { loadProtocol, PROTOCOLS } from './protocols.ts'
import { newPrime, toBytes } from './rsa.ts'
import { encryptSet, openerOf } from './transfer.ts'

const pool = new Pool()
afterAll(() => pool.close())
const [p, q] = [BigInt(primes.p), BigInt(primes.q)]

async function intersect(protocol: Protocol, { secret, params }: Keys, claims: Claim[], held: string[]) {
  const items = held.map((word) => ({ element: utf8(word), data: utf8(`about ${word}`) }))
  const { state, request } = await protocol.request(params, claims)
  const set = await encryptSet(protocol, secret, items, protocol.predistributes ? undefined : request)
  expect(new Set(set.map(({ length }) => length)).size).toBeLessThan(2)
  const tokens = await protocol.clientTokens(params, claims, state, await protocol.respond(secret, request))
  return tokens.map(openerOf(set)).map((data) => data && Buffer.from(data).toString())
}

const words = fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '\0'), maxLength: 2 }), { maxLength: 8 })

describe.each(PROTOCOLS)('%s', async (name) => {
  const protocol = await loadProtocol(name, pool)
  const authority = name === 'dt10-apsi' ? authorityOf(p, q) : await protocol.authority?.create()
  const keys = await protocol.setup(authority?.params)
  const signed = async (asked: string[], by = authority): Promise<Claim[]> => {
    const signatures = by && (await protocol.authority!.sign(by.secret, asked.map(utf8)))
    return asked.map((word, at) => ({ element: utf8(word), signature: signatures?.[at] }))
  }

  test('returns exactly the plain intersection, with its data', () =>
    fc.assert(
      fc.asyncProperty(words, words, async (asked, held) => {
        const expected = asked.map((word) => (held.includes(word) ? `about ${word}` : undefined))
        expect(await intersect(protocol, keys, await signed(asked), held)).toEqual(expected)
      }),
      { seed: 8, numRuns: 12 },
    ))

  if (authority)
    test('returns nothing for an element without a valid signature', async () => {
      const stranger =
        name === 'ibe-apsi'
          ? await protocol.authority!.create()
          : await (await loadProtocol('dt10-2', pool)).setup()
      const flaws = fc.array(fc.constantFrom('none', 'missing', 'moved', 'stranger'), {
        minLength: 1,
        maxLength: 5,
      })
      await fc.assert(
        fc.asyncProperty(flaws, async (kinds) => {
          const all = kinds.map((_, at) => `word ${at}`)
          const [good, [moved], foreign] = [
            await signed(all),
            await signed(['other']),
            await signed(all, stranger),
          ]
          // Another RSA key's signature may exceed our modulus, and would then be refused outright.
          if (name === 'dt10-apsi') for (const { signature } of foreign) signature![0]! &= 0x7f
          const claims = kinds.map((kind, at) => {
            const from = { none: good[at], missing: undefined, moved, stranger: foreign[at] }[kind]
            return { element: good[at]!.element, signature: from?.signature }
          })
          const expected = kinds.map((kind, at) => (kind === 'none' ? `about word ${at}` : undefined))
          expect(await intersect(protocol, keys, claims, [...all, 'other'])).toEqual(expected)
        }),
        { seed: 8, numRuns: 8 },
      )
    })

  test('refuses invalid group elements and oversized sets', async () => {
    const claims = await signed(['a'])
    const { state, request } = await protocol.request(keys.params, claims)
    const response = await protocol.respond(keys.secret, request)
    const size = (request[0] ?? keys.params[0]!).length
    const malformed = { code: 'malformed' }
    for (const bad of [new Uint8Array(size), new Uint8Array(size).fill(255), new Uint8Array(3)]) {
      if (name === 'ibe-apsi') {
        await expect(protocol.clientTokens([bad], claims, [], [])).rejects.toMatchObject(malformed)
        await expect(protocol.serverTokens([keys.secret[0]!, bad], [utf8('a')])).rejects.toMatchObject(
          malformed,
        )
      }
      for (const at of request.keys()) {
        await expect(protocol.respond(keys.secret, request.with(at, bad))).rejects.toMatchObject(malformed)
        const finished = protocol.clientTokens(keys.params, claims, state, response.with(at, bad))
        await expect(finished).rejects.toMatchObject(malformed)
      }
    }
    const many = LIMITS.matchElements + 2
    const oversized =
      name === 'ibe-apsi'
        ? protocol.clientTokens(keys.params, Array(many).fill(claims[0]), [], [])
        : protocol.respond(keys.secret, Array(many).fill(request[0]))
    await expect(oversized).rejects.toMatchObject({ code: 'too-large' })
  })

  if (name !== 'ibe-apsi')
    test('never asks for the same element in the same way', async () => {
      const claims = await signed(['a', 'a'])
      const twice = [await protocol.request(keys.params, claims), await protocol.request(keys.params, claims)]
      const sent = twice.flatMap(({ request }) => request.map(toHex))
      expect(new Set(sent).size).toBe(sent.length)
    })

  if (name === 'dt10-2')
    test('refuses a modulus without a proof that blinding hides', async () => {
      const modulus = toBytes(p * (await newPrime({ safe: false })))
      const roots = keys.params.slice(1).map((root) => root.with(0, 1))
      await expect(protocol.request([modulus, ...roots], [])).rejects.toMatchObject({ code: 'bad-signature' })
    })

  if (name === 'ibe-apsi')
    test('signs as another library verifies', async () => {
      const [{ signature }] = (await signed(['a'])) as [Claim]
      const { shortSignatures } = bls12_381
      const message = concat(utf8('kith/1/ibe-apsi/element\0'), utf8('a'))
      const point = shortSignatures.hash(message, 'BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_')
      expect(shortSignatures.verify(signature!, point, authority!.params[0]!)).toBe(true)
    })
})

test('the known primes are safe primes', () => {
  for (const prime of [p, q, p >> 1n, q >> 1n]) expect(checkPrimeSync(prime, { checks: 2 })).toBe(true)
})

test.each([
  [
    '00',
    '609a0ae68c15a3cf6903766461307e5c8bb2f95e7e6550e1ffa2dc99e412803c',
    '7ec6578ae5120958eb2db1745758ff379e77cb64fe77b0b2d8cc917ea0869c7e',
    '527759c3d9366f277d8c6020418d96bb393ba2afb20ff90df23fb7708264e2f3ab9135e3bd69955851de4b1f9fe8a0973396719b7912ba9ee8aa7d0b5e24bcf6',
  ],
  [
    '5a'.repeat(17),
    'da27ef466870f5f15296299850aa088629945a17d1f5b7f5ff043f76b3c06418',
    'b4cbf5a4f1eeda5a63ce7b77c7d23f461db3fcab0dd28e4e17cecb5c90d02c25',
    'f4a74c9c592497375e796aa837e907b1a045d34306a749db9f34221f7e750cb4f2a6413a6bf6fa5e19ba6348eb673934a722a7ede2e7621306d18951e7cf2c73',
  ],
])('the OPRF gives the vector of RFC 9497, A.1.1, for %s', async (hex, blinded, evaluated, output) => {
  const key = fromHex('5ebcea5ee37023ccb9fc2d2019f9d7737be85591ae8652ffa9ef0f4d37063b0e')
  const blind = fromHex('64d37aed22a27f5191de1c1d69fadb899d8862b58eb4220029e036ec4c1f6706')
  const input = fromHex(hex)
  expect(jl10Steps.oprfBlind([{ input, blind }]).map(toHex)).toEqual([blinded])
  const response = await jl10(pool).respond([key], [fromHex(blinded)])
  expect(response.map(toHex)).toEqual([evaluated])
  expect((await jl10(pool).clientTokens([], [{ element: input }], [blind], response)).map(toHex)).toEqual([
    output,
  ])
  expect((await jl10(pool).serverTokens([key], [input])).map(toHex)).toEqual([output])
})

test("the OPRF serves another library's client", async () => {
  const { oprf } = ristretto255_oprf
  const { secret } = await jl10(pool).setup()
  const input = utf8('x'.repeat(300))
  const { blind, blinded } = oprf.blind(input)
  const [evaluated] = await jl10(pool).respond(secret, [blinded])
  const [token] = await jl10(pool).serverTokens(secret, [input])
  expect(toHex(oprf.finalize(input, blind, evaluated!))).toBe(toHex(token!))
})
