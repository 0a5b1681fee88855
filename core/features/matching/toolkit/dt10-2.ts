/**
 * DT10-2 (PSST, appendix A.2): blind RSA signatures.
 *
 *   Client  y = H(c) r^e
 *   Server  z = y^d.  An element's token is the hash of H(s)^d
 *   Client  z / r, which it verifies
 *
 * r^e hides H(c) only if e permutes the group. The server proves that with the roots of eight hashed values:
 * otherwise at most one value in e has a root, so a false proof succeeds with a chance under 2^-128.
 */
import type { Pool } from '../../../../wasm/pool.ts'
import { uint32 } from '../../../base/bytes.ts'
import { hash } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { spread } from '../../../base/workers.ts'
import { checkSize, exactly, part, type Parts, type Protocol } from './protocol.ts'
import { newPrime, privateKeyOf, rootsUnder, RsaGroup, toBytes, toNumber } from './rsa.ts'
import { compute } from './workers.ts'

const PROOF_ROOTS = 8

const challenges = (group: RsaGroup): bigint[] =>
  Array.from({ length: PROOF_ROOTS }, (_, index) => group.hash('rsa-proof', uint32(index)))

function verified(group: RsaGroup, root: bigint, value: bigint): Uint8Array {
  if (group.toTheE(root) === value) return toBytes(root)
  throw new KithError('bad-signature', 'The other side sent a wrong RSA signature.')
}

export const blindRsaSteps = {
  rsaProve: (secret: Parts): Parts =>
    challenges(new RsaGroup(part(secret, 0))).map(rootsUnder(part(secret, 1))),
  rsaCheckProof(params: Parts): void {
    const group = new RsaGroup(part(exactly(1 + PROOF_ROOTS, params), 0))
    const values = challenges(group)
    group.inverses(values)
    values.forEach((value, at) => verified(group, group.read(part(params, at + 1)), value))
  },
  rsaBlind(modulus: Uint8Array, elements: Uint8Array[]): { unblind: Uint8Array; y: Uint8Array }[] {
    const group = new RsaGroup(modulus)
    const rs = elements.map(() => group.random())
    const hashes = elements.map((element) => group.hash('rsa-element', element))
    // No r would hide a hash that shares a factor with the modulus, and inverting refuses one.
    const unblinds = group.inverses([...rs, hashes.reduce(group.times)])
    return rs.map((r, at) => ({
      unblind: toBytes(part(unblinds, at)),
      y: toBytes(group.times(part(hashes, at), group.toTheE(r))),
    }))
  },
  rsaSign(secret: Parts, ys: Parts): Parts {
    const group = new RsaGroup(part(secret, 0))
    return ys.map((y) => group.read(y)).map(rootsUnder(part(secret, 1)))
  },
  rsaTokens(secret: Parts, elements: Uint8Array[]): Uint8Array[] {
    const [group, root] = [new RsaGroup(part(secret, 0)), rootsUnder(part(secret, 1))]
    return elements.map((element) => hash('rsa-token', element, root(group.hash('rsa-element', element))))
  },
  rsaUnblind(modulus: Uint8Array, items: Record<'element' | 'unblind' | 'z', Uint8Array>[]): Uint8Array[] {
    const group = new RsaGroup(modulus)
    return items.map(({ element, unblind, z }) => {
      const root = group.times(group.read(z), toNumber(unblind))
      return hash('rsa-token', element, verified(group, root, group.hash('rsa-element', element)))
    })
  },
}

export const dt10Two = (pool: Pool): Protocol => ({
  predistributes: true,
  async setup() {
    const [p, q] = await Promise.all([newPrime({ safe: false }), newPrime({ safe: false })])
    const secret = [toBytes(p * q), privateKeyOf(p, q)]
    return { secret, params: [toBytes(p * q), ...(await compute(pool, 'rsaProve', secret))] }
  },
  async request(params, claims) {
    checkSize(claims.length)
    await compute(pool, 'rsaCheckProof', params)
    const elements = claims.map(({ element }) => element)
    const blinded = await spread(elements, (run) => compute(pool, 'rsaBlind', part(params, 0), run))
    return { state: blinded.map(({ unblind }) => unblind), request: blinded.map(({ y }) => y) }
  },
  async respond(secret, request) {
    checkSize(request.length)
    return spread(request, (run) => compute(pool, 'rsaSign', secret, run))
  },
  serverTokens: (secret, elements) => spread(elements, (run) => compute(pool, 'rsaTokens', secret, run)),
  async clientTokens(params, claims, state, response) {
    const items = exactly(claims.length, response).map((z, at) => ({
      element: part(claims, at).element,
      unblind: part(state, at),
      z,
    }))
    return spread(items, (run) => compute(pool, 'rsaUnblind', part(params, 0), run))
  },
})
