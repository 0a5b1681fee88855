import { publicKeyFromRaw } from '@libp2p/crypto/keys'
import { peerIdFromPublicKey } from '@libp2p/peer-id'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { signerFrom } from '../base/keys.ts'
import { keyNear } from './key-near.ts'
import { positionOf, positionOfPeer, Positions, sharedBits } from './positions.ts'

const PEERS = Array.from({ length: 60 }, (_, index) =>
  String(peerIdFromPublicKey(publicKeyFromRaw(signerFrom(new Uint8Array(32).fill(index)).publicKey))),
)
const position = fc.nat(2 ** 32 - 1)

test('after any additions and removals, the closest are those that sorting by distance gives', async () => {
  const changes = fc.array(fc.tuple(fc.constantFrom('add', 'add', 'delete'), fc.constantFrom(...PEERS)), {
    size: 'medium',
  })
  await fc.assert(
    fc.property(changes, position, fc.nat(25), fc.nat(8), (steps, target, count, bits) => {
      const [positions, plain] = [new Positions(), new Set<string>()]
      for (const [change, peer] of steps) for (const set of [positions, plain]) set[change](peer)
      const distance = (peer) => (positionOfPeer(peer) ^ target) >>> 0
      const sorted = [...plain].sort((a, b) => distance(a) - distance(b))
      expect(positions.closest(target, count)).toEqual(sorted.slice(0, count))
      expect(positions.sharing(target, bits)).toBe(
        sorted.filter((peer) => Math.clz32(distance(peer)) >= bits).length,
      )
    }),
    { seed: 17, numRuns: 200 },
  )
})

test('a stand-in key shares the bits that were asked for, and does not depend on the others', async () => {
  await fc.assert(
    fc.asyncProperty(position, fc.integer({ min: 1, max: 12 }), async (target, bits) => {
      const key = await keyNear(target, bits)
      expect(sharedBits(positionOf(key), target)).toBeGreaterThanOrEqual(bits)
      expect(await keyNear(target ^ (2 ** (32 - bits) - 1), bits)).toEqual(key)
    }),
    { seed: 17, numRuns: 50 },
  )
})
