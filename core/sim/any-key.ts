import type { Engine } from '../../wasm/engine.ts'
import { fromHex } from '../base/bytes.ts'
import { keyOf } from '../identity/id.ts'
import { envelopeKey, openEnvelope, verifyEnvelope } from '../spaces/wall/envelope.ts'
import type { Member } from './member.ts'

/** Whether any key that `author` ever gave `reader` opens an envelope of their wall, whatever its hint says. */
export async function anyKeyOpens(
  engine: Engine,
  reader: Member,
  author: string,
  id: string,
): Promise<boolean> {
  const { envelopes } = await reader.call('wall.inspect', { who: author })
  const envelope = envelopes
    .map(({ hex }) => verifyEnvelope(keyOf(author), fromHex(hex)))
    .find((each) => each.id === id)
  if (!envelope) throw new Error(`Envelope ${id} is not on the wall.`)
  const tries = reader.node.account.keyring.keys(author).map(async (key) => {
    if (key.kind === 'envelope') return openEnvelope(envelope, key.key)
    const secret = await engine.decapsulate(envelope.suite, key.attribute, key.key, envelope.ciphertext)
    return secret && openEnvelope(envelope, envelopeKey(envelope, secret))
  })
  return (await Promise.all(tries)).some(Boolean)
}
