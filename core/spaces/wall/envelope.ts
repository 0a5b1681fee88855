/**
 * The PE-MAP paper's encrypted object. All envelopes of a wall have one size, whatever they carry:
 *
 *   version | scheme | length | nonce | hint | predicate ciphertext | commitment | body | signature
 *
 * The body's key comes from the encapsulated secret, the author and everything up to the commitment. The
 * commitment fixes that key, so an author cannot make one envelope say different things to different readers.
 */
import type { Engine } from '../../../wasm/engine.ts'
import { ciphertextBytes, MAX_LENGTH, MIN_LENGTH, SCHEMES, type Suite } from '../../../wasm/predicate.ts'
import { hintBytes, makeHint } from '../../audience/hint.ts'
import { concat, equal, fromHex, toHex } from '../../base/bytes.ts'
import { derive, hash, KEY_BYTES, randomBytes, seal, SEAL_OVERHEAD, unseal } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { SIGNATURE_BYTES, verify } from '../../base/keys.ts'
import type { Identity } from '../../identity/identity.ts'

const VERSION = 1
const NONCE_BYTES = 16
const BODY_BYTES = 1024
export const BODY_ROOM = BODY_BYTES - SEAL_OVERHEAD

export interface Envelope {
  id: string
  bytes: Uint8Array
  author: Uint8Array
  suite: Suite
  nonce: Uint8Array
  hint: Uint8Array
  ciphertext: Uint8Array
  header: Uint8Array
  commitment: Uint8Array
  body: Uint8Array
}

export function envelopeId(author: Uint8Array, bytes: Uint8Array): string {
  return toHex(hash('envelope-id', author, bytes)).slice(0, 32)
}

export function envelopeKey(
  { author, header }: Pick<Envelope, 'author' | 'header'>,
  secret: Uint8Array,
): Uint8Array {
  return derive(secret, 'envelope-key', hash('envelope-header', author, header))
}

export async function sealEnvelope(
  engine: Engine,
  { signer, predicateMaster }: Identity,
  suite: Suite,
  attributes: { id: string; secret: Uint8Array }[],
  body: Uint8Array,
): Promise<{ id: string; bytes: Uint8Array; key: Uint8Array }> {
  const roots = attributes.map(({ secret }) => secret)
  const { ciphertext, secret } = await engine.encapsulate(suite, predicateMaster, roots)
  const nonce = randomBytes(NONCE_BYTES)
  const hint = makeHint(
    suite.length,
    nonce,
    attributes.map(({ id }) => fromHex(id)),
  )
  const header = concat(
    Uint8Array.of(VERSION, SCHEMES.indexOf(suite.scheme), suite.length),
    nonce,
    hint,
    ciphertext,
  )
  const key = envelopeKey({ author: signer.publicKey, header }, secret)
  const signed = concat(
    header,
    derive(key, 'envelope-commitment'),
    seal(derive(key, 'envelope-body'), body, BODY_BYTES),
  )
  const bytes = concat(signed, signer.sign('envelope-signature', signer.publicKey, signed))
  return { id: envelopeId(signer.publicKey, bytes), bytes, key }
}

/** Checks the shape and the signature. */
export function verifyEnvelope(author: Uint8Array, bytes: Uint8Array): Envelope {
  const [version, schemeIndex = -1, length = 0] = bytes
  if (version !== undefined && version !== VERSION) {
    throw new KithError('unknown-version', `The envelope has format ${version}. Update Kith to read it.`)
  }
  const scheme = SCHEMES[schemeIndex]
  if (!scheme || length < MIN_LENGTH || length > MAX_LENGTH) {
    throw new KithError('malformed', 'The envelope names no scheme that Kith has.')
  }
  const suite = { scheme, length }
  let offset = 3
  const take = (size: number): Uint8Array => bytes.subarray(offset, (offset += size))
  const [nonce, hint, ciphertext] = [take(NONCE_BYTES), take(hintBytes(length)), take(ciphertextBytes(suite))]
  const header = bytes.subarray(0, offset)
  const [commitment, body] = [take(KEY_BYTES), take(BODY_BYTES)]
  if (bytes.length !== offset + SIGNATURE_BYTES)
    throw new KithError('malformed', 'The envelope has the wrong size.')
  verify(author, bytes.subarray(offset), 'envelope-signature', author, bytes.subarray(0, offset))
  return {
    id: envelopeId(author, bytes),
    bytes,
    author,
    suite,
    nonce,
    hint,
    ciphertext,
    header,
    commitment,
    body,
  }
}

/** `undefined` means that this is not the envelope's key. Only damage throws. */
export function openEnvelope(envelope: Envelope, key: Uint8Array): Uint8Array | undefined {
  if (!equal(derive(key, 'envelope-commitment'), envelope.commitment)) return undefined
  return unseal(derive(key, 'envelope-body'), envelope.body)
}
