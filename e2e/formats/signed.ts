/** The formats whose meaning depends on a key, with what reads each. Their vectors are in signed.json. */
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { KEY_FILE, publicKeyFileSecret } from '../../core/audience/key-file.ts'
import { format } from '../../core/base/codec.ts'
import { unseal } from '../../core/base/crypto.ts'
import { unsealAs } from '../../core/base/keys.ts'
import { readInvite } from '../../core/mail/invite.ts'
import { identityFrom } from '../../core/identity/identity.ts'
import { verifyNote } from '../../core/identity/note.ts'
import { verifyRecord } from '../../core/network/record.ts'
import { envelopeKey, openEnvelope, verifyEnvelope } from '../../core/spaces/wall/envelope.ts'
import { pageFromBlock } from '../../core/spaces/wall/head.ts'

export const SIGNED = JSON.parse(readFileSync(join(import.meta.dirname, 'signed.json'), 'utf8'))
export const identity = identityFrom(SIGNED.phrase)
export const TEXT = format('text in a test', 1, z.string())
export const CHANNEL = new Uint8Array(32)

/** Each gives a short text that stands for what was read. */
export const READERS = {
  slot: (bytes) => verifyRecord(bytes).address,
  box: (bytes) => verifyRecord(bytes).address,
  note: (bytes) => verifyNote(CHANNEL, TEXT, bytes).id,
  invite: (bytes) => readInvite(Buffer.from(bytes).toString()).id,
  'sealed to a person': (bytes) => Buffer.from(unsealAs(identity.agreer, bytes)).toString(),
  'sealed key file': (bytes) => KEY_FILE.decode(unseal(publicKeyFileSecret(identity.id), bytes)).name,
  'page in a block': (bytes) => pageFromBlock(Buffer.concat([bytes, Buffer.alloc(4)])).links.join(),
  envelope(bytes) {
    const envelope = verifyEnvelope(identity.signer.publicKey, bytes)
    return Buffer.from(
      openEnvelope(envelope, envelopeKey(envelope, Buffer.from(SIGNED.secret, 'hex'))),
    ).toString()
  },
}
