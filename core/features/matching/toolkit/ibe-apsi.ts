/** IBE-APSI, whose equations are in wasm/ibe-apsi.ts. Once the server has published, it takes no part. */
import type { Engine } from '../../../../wasm/engine.ts'
import { batches } from '../../../base/collections.ts'
import { hash, KEY_BYTES, randomBytes } from '../../../base/crypto.ts'
import { checkSize, invalidElement, part, type Authority, type Keys, type Protocol } from './protocol.ts'

/** Short, because the feed shares these threads. */
const RUN = 32

async function inRuns(
  items: Uint8Array[],
  work: (run: Uint8Array[]) => Promise<Uint8Array[] | undefined>,
): Promise<Uint8Array[]> {
  const results = await Promise.all(batches(items, RUN).map(work))
  if (!results.every((run) => run !== undefined)) throw invalidElement()
  return results.flat()
}

/** With the element hashed in, a signature on one element cannot pass for a match of another. */
const tokenOf = (element: Uint8Array, paired: Uint8Array): Uint8Array =>
  hash('ibe-apsi-token', element, paired)

export async function ibeKeys(engine: Engine, seed = randomBytes(KEY_BYTES)): Promise<Keys> {
  return { secret: [seed], params: [await engine.apsiPublic(seed)] }
}

export function ibeApsi(engine: Engine): Protocol & { authority: Authority } {
  return {
    predistributes: true,
    authority: {
      create: () => ibeKeys(engine),
      sign: (secret, elements) => inRuns(elements, (run) => engine.apsiSign(part(secret, 0), run)),
    },
    async setup(authority = []) {
      const { secret, params } = await ibeKeys(engine)
      return { secret: [...secret, part(authority, 0)], params }
    },
    request: () => Promise.resolve({ state: [], request: [] }),
    respond: () => Promise.resolve([]),
    async serverTokens(secret, elements) {
      const paired = await inRuns(elements, (run) =>
        engine.apsiServerTokens(part(secret, 0), part(secret, 1), run),
      )
      return elements.map((element, at) => tokenOf(element, part(paired, at)))
    },
    async clientTokens(params, claims) {
      checkSize(claims.length)
      const signatures = claims.flatMap(({ signature }) => signature ?? [])
      const tokens = await inRuns(signatures, (run) => engine.apsiClientTokens(part(params, 0), run))
      let next = 0
      return claims.map(({ element, signature }) =>
        signature ? tokenOf(element, part(tokens, next++)) : randomBytes(KEY_BYTES),
      )
    },
  }
}
