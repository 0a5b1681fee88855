import { isDeleted, type Subject, type Version } from '../../audience/subjects.ts'
import { unlessRefused } from '../../base/errors.ts'
import type { Store } from '../../store/store.ts'
import { BODY } from './body.ts'
import { envelopeId, openEnvelope, verifyEnvelope } from './envelope.ts'
import { decodePage, headAddress, pageFromBlock } from './head.ts'
import type { Services } from './module.ts'

/** What one of our subjects said before an edit. `undefined` while that part of our wall has not been fetched. */
export function earlierContent(store: Store, { envelope }: Version): Uint8Array | undefined {
  return store.value<Uint8Array>('SELECT content FROM earlier_versions WHERE envelope = ?', envelope)
}

/** Call it inside the transaction that gives a subject a new version. */
export function noteVersions(store: Store, id: string, subject: Subject): void {
  if (isDeleted(subject)) store.run('DELETE FROM earlier_versions WHERE subject = ?', id)
  else if (subject.versions.length > 1) store.run('INSERT OR IGNORE INTO earlier_wanted VALUES (?)', id)
}

/** Reads back from our own wall the versions that an edit replaced, whichever device or release wrote them. */
export async function recoverEarlier(services: Services): Promise<void> {
  const { store, blobs, audiences } = services
  const missing = (id: string): Version[] => {
    const subject = audiences.subjects.get(id)
    if (!subject || isDeleted(subject)) return []
    return subject.versions.slice(0, -1).filter((version) => !earlierContent(store, version))
  }
  for (const id of store.column<string>('SELECT subject FROM earlier_wanted')) {
    for (const version of missing(id)) {
      const packed = openOwn(services, version)
      const body = packed && (await blobs.unpack(packed, { keep: 'text' }))
      const content = body && unlessRefused(() => BODY.decode(body).content)
      // It may have been deleted while its text was fetched.
      if (content && missing(id).length > 0)
        store.run('INSERT OR IGNORE INTO earlier_versions VALUES (?, ?, ?)', version.envelope, id, content)
    }
    if (missing(id).length === 0) store.run('DELETE FROM earlier_wanted WHERE subject = ?', id)
  }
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
