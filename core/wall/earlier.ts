import type { Audiences } from '../audience/audiences.ts'
import { isDeleted, type Version } from '../audience/subjects.ts'
import { unlessRefused } from '../base/errors.ts'
import type { Identity } from '../identity/identity.ts'
import type { Blobs } from '../network/blobs.ts'
import type { Records } from '../network/records.ts'
import type { Store } from '../store/store.ts'
import { BODY } from './body.ts'
import { envelopeId, openEnvelope, verifyEnvelope } from './envelope.ts'
import { decodePage, headAddress, pageFromBlock } from './head.ts'

interface Services {
  identity: Identity
  store: Store
  records: Records
  blobs: Blobs
  audiences: Audiences
}

/** What one of our subjects said before an edit. `undefined` while that part of our wall has not been fetched. */
export function earlierContent(store: Store, { envelope }: Version): Uint8Array | undefined {
  return store.column<Uint8Array>('SELECT content FROM earlier_versions WHERE envelope = ?', envelope)[0]
}

/** Reads back from our own wall the versions that an edit replaced, whichever device or release wrote them. */
export async function recoverEarlier(services: Services): Promise<void> {
  const { store, blobs, audiences } = services
  const known = new Set(store.column<string>('SELECT envelope FROM earlier_versions'))
  const isLive = (id: string): boolean => {
    const subject = audiences.subjects.get(id)
    return subject !== undefined && !isDeleted(subject)
  }
  for (const [id, subject] of [...audiences.subjects.all()]) {
    if (isDeleted(subject)) continue
    for (const version of subject.versions.slice(0, -1)) {
      const packed = known.has(version.envelope) ? undefined : openOwn(services, version)
      const body = packed && (await blobs.unpack(packed, { keep: 'wall' }))
      const content = body && unlessRefused(() => BODY.decode(body).content)
      if (content && isLive(id))
        store.run('INSERT OR IGNORE INTO earlier_versions VALUES (?, ?, ?)', version.envelope, id, content)
    }
  }
}

export function forgetEarlier(store: Store, id: string): void {
  store.run('DELETE FROM earlier_versions WHERE subject = ?', id)
}

function openOwn({ identity, store, records }: Services, { envelope, key }: Version): Uint8Array | undefined {
  const author = identity.signer.publicKey
  const sql = 'SELECT address FROM pages WHERE author = ? AND instr(envelopes, ?)'
  const places = [headAddress(identity.id), ...store.column<string>(sql, identity.id, envelope)]
  return unlessRefused(() => {
    const published = places.flatMap((address) => {
      const record = records.get(address)
      if (record?.kind === 'slot') return decodePage(record.value).envelopes
      return record?.kind === 'block' ? pageFromBlock(record.data).envelopes : []
    })
    const bytes = published.find((each) => envelopeId(author, each) === envelope)
    return bytes && openEnvelope(verifyEnvelope(author, bytes), key)
  })
}
