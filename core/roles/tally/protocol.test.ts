import { generateKeyPairFromSeed } from '@libp2p/crypto/keys'
import { peerIdFromPrivateKey } from '@libp2p/peer-id'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { plus, scalars, timesBase } from '../../../wasm/ristretto.ts'
import { concat, toHex, uint32, utf8 } from '../../base/bytes.ts'
import { randomBytes } from '../../base/crypto.ts'
import { signerFrom, verify } from '../../base/keys.ts'
import { encrypt, split } from './elgamal.ts'
import { embed, extract } from './embedding.ts'
import { announce, combine } from './keys.ts'
import { prove } from './proofs.ts'
import { blind, mix, open, Setting, submit } from './protocol.ts'
import { pseudonymOf, rollOf } from './pseudonym.ts'
import { ringOf } from './ring.ts'
import { select } from './rules.ts'
import { idOfTally } from './terms.ts'
import { topicsIn } from '../../features/polls/topics.ts'

const seeds = [randomBytes(32), randomBytes(32), randomBytes(32)]
const pairs = await Promise.all(seeds.map((seed) => generateKeyPairFromSeed('Ed25519', seed)))
const nodes = pairs.map((pair) => [`/p2p/${peerIdFromPrivateKey(pair)}`])
const voter = signerFrom(randomBytes(32))
const refused = (code) => expect.objectContaining({ code })

function tally(type = 'value', servers = 2) {
  const fixed = { binding: randomBytes(32), steward: randomBytes(32), quorum: 1, restricted: false }
  const terms: any = { ...fixed, stages: nodes.slice(0, servers), domain: 3, keys: { type } }
  const announced = terms.stages.map((_, stage) => announce(terms, stage, seeds[stage], seeds[stage]))
  const [keys, setting] = [combine(terms, announced), new Setting(terms)]
  const signed = ({ points, proof }, by = voter) => {
    const signature = by.sign('tally-submission', setting.id, points, proof)
    return { pseudonym: by.publicKey, points, proof, signature }
  }
  return {
    ...{ terms, keys, setting, announced, signed },
    make: (value, key = 'k', by = voter) => submit(terms, keys, by, [{ key: utf8(key), value }])[0],
    accept: (...all) => blind(terms, keys, seeds[0], all),
  }
}

test('equal keys meet in one row, and only one participant’s repeats share a tag', () => {
  const { terms, make, accept } = tally('blinded')
  const other = signerFrom(randomBytes(32))
  const [a, again, b, c] = open(terms, seeds[1], accept(make(2), make(0), make(1, 'k', other), make(1, 'l')))
  expect([a, again, b, c].map(({ value }) => value)).toEqual([2, 0, 1, 1])
  expect([again, b, c].map(({ row }) => toHex(row) === toHex(a.row))).toEqual([true, true, false])
  expect([again, b, c].map(({ tag }) => toHex(tag) === toHex(a.tag))).toEqual([true, false, false])
})

test('with three servers, neither the mixer nor the counter opens a vote without the other', () => {
  const { terms, announced, make, accept } = tally('value', 3)
  const items = accept(make(1))
  for (const seed of seeds) expect(open(terms, seed, items)).toEqual([null])
  const mixed = mix(terms, combine(terms, announced.slice(2)), seeds[1], items)
  expect(open(terms, seeds[2], mixed)).toMatchObject([{ value: 1 }])
})

test('a value out of range cannot be proved, whichever value it claims to be', () => {
  const { keys, setting, signed, make, accept } = tally()
  const attempt = (message, index) => {
    const r = scalars.random()
    const value = encrypt([keys.onward], [message], r)
    const proof = prove(setting.statement(keys, voter.publicKey, [value]), {
      logarithms: [],
      among: { index, r },
    })
    return () => accept(signed({ points: concat(...value), proof }))
  }
  expect(attempt(setting.values[1], 1)()).toHaveLength(1)
  for (const index of [0, 1, 2])
    expect(attempt(plus(setting.values[1], setting.values[1]), index)).toThrow(refused('bad-proof'))
  expect(() => make(3)).toThrow(refused('usage'))
})

test('a submission cannot be copied by another voter, or moved to another poll', () => {
  const [here, there] = [tally(), tally()]
  const vote = here.make(0)
  expect(() => here.accept(here.signed(vote, signerFrom(randomBytes(32))))).toThrow(refused('bad-proof'))
  expect(() => there.accept(vote)).toThrow(refused('bad-signature'))
  expect(() => blind(there.terms, here.keys, seeds[0], [there.signed(vote)])).toThrow(refused('bad-proof'))
})

test('no changed bit of a ciphertext or a proof is accepted, even when it is signed again', async () => {
  const { make, signed, accept } = tally('blinded')
  const good = make(1)
  const flip = (part, bit) => {
    const bytes = Uint8Array.from(good[part])
    bytes[(bit >> 3) % bytes.length] ^= 1 << (bit % 8)
    expect(() => accept(signed({ ...good, [part]: bytes }))).toThrow(
      refused(expect.stringMatching(/^(bad-proof|malformed)$/)),
    )
  }
  await fc.assert(fc.property(fc.constantFrom('points', 'proof'), fc.nat(4095), flip), {
    seed: 9,
    numRuns: 40,
  })
  split(good.proof).forEach((_, n) => flip('proof', 256 * n + 255))
  expect(() => accept(signed({ ...good, proof: new Uint8Array(good.proof.length) }))).toThrow(
    refused('bad-proof'),
  )
})

test('an author cannot pass off their own keys as a server’s, nor a server a key that it does not hold', () => {
  const { terms, announced, setting } = tally()
  const forged = announce(terms, 1, randomBytes(32), randomBytes(32))
  expect(() => combine(terms, [announced[0], forged])).toThrow(refused('bad-signature'))
  const keys = timesBase(scalars.random())
  const rogue = {
    ...announced[1],
    keys,
    signature: signerFrom(seeds[1]).sign('tally-keys', setting.id, uint32(1), keys),
  }
  expect(() => combine(terms, [announced[0], rogue])).toThrow(refused('bad-proof'))
})

test('a pseudonym is on the padded roll, differs in every tally, and needs the voter’s own key', () => {
  const [id, other] = [idOfTally(tally().terms), idOfTally(tally().terms)]
  const credential = { seed: randomBytes(32), shared: randomBytes(32) }
  const person = { identity: signerFrom(credential.seed).publicKey, shared: credential.shared }
  const roll = split(rollOf(id, [person], randomBytes(32))).map(toHex)
  const pseudonym = pseudonymOf(id, credential)
  verify(pseudonym.publicKey, pseudonym.sign('tally-submission', utf8('x')), 'tally-submission', utf8('x'))
  expect(new Set(roll).size).toBe(16)
  expect(roll).toContain(toHex(pseudonym.publicKey))
  const byIssuer = pseudonymOf(id, { ...credential, seed: randomBytes(32) })
  for (const key of [person.identity, pseudonymOf(other, credential).publicKey, byIssuer.publicKey])
    expect(roll).not.toContain(toHex(key))
})

test('any key that fits comes back from its group elements', async () => {
  const roundTrip = (key) => void expect(extract(embed(key, 2))).toEqual(key)
  await fc.assert(fc.property(fc.uint8Array({ maxLength: 59, size: 'max' }), roundTrip), {
    seed: 9,
    numRuns: 50,
  })
  expect(() => embed(new Uint8Array(60), 2)).toThrow(refused('too-large'))
})

test('no rule releases a row below its threshold, or favours one of a tie', () => {
  const rows = [
    [0, 0, 2],
    [4, 0, 0],
    [1, 1, 2],
    [0, 2, 3],
  ].map((values, name) => ({ values, name }))
  const names = (rule) => select({ least: 3, ...rule }, rows).map(({ name }) => name)
  expect(names({ type: 'threshold' })).toEqual([3, 1, 2])
  expect(names({ type: 'top', few: 1 })).toEqual([3])
  expect(names({ type: 'top', few: 2 })).toEqual([3, 1, 2])
  expect(names({ type: 'top', few: 9 })).toEqual([3, 1, 2])
  expect(names({ type: 'median', reaches: 1 })).toEqual([3, 2])
})

test('a new node takes a share of the keys, and moves no others', () => {
  const keys = Array.from({ length: 600 }, (_, n) => uint32(n))
  const [before, after] = [ringOf(['a', 'b']), ringOf(['a', 'b', 'c'])]
  const moved = keys.filter((key) => before(key) !== after(key))
  expect(new Set(moved.map(after))).toEqual(new Set(['c']))
  expect(moved.length / keys.length).toBeCloseTo(1 / 3, 0.6)
})

test('a hashtag or a link is one key however it is written', () => {
  const text = `#Leeks and #LEEKS, no. #1, [seeds](https://Example.org/a#top), https://example.org/a. https://example.org/${'x'.repeat(150)}`
  expect(topicsIn(text)).toEqual(['#leeks', 'https://example.org/a'])
})
