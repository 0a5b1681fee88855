import { latestVersion, type Subject } from '../../audience/subjects.ts'
import { Part } from '../../base/module.ts'
import { BODY, type Body } from './body.ts'
import type { Services } from './module.ts'

interface Sealed {
  bytes: Uint8Array
  body: Body
  /** What the envelope carries: the body, or a reference to the blob that has it. */
  packed: Uint8Array
}

/**
 * Envelopes that are held back until they can leave. Even our own holder does not get them, as it hands what it has
 * to the next node that it meets. Call it inside a transaction.
 */
export class Outbox extends Part<Services> {
  /** `subject` has the one new version, which takes the place of any that was waiting. */
  hold(id: string, subject: Subject, { bytes, body, packed }: Sealed): void {
    const { store, audiences } = this.services
    this.withdraw(id)
    audiences.subjects.hold(id, subject)
    store.run('INSERT INTO waiting_envelopes VALUES (?, ?, ?, ?)', id, bytes, BODY.encode(body), packed)
  }

  body(id: string): Body {
    const bytes = this.services.store.value<Uint8Array>(
      'SELECT body FROM waiting_envelopes WHERE subject = ?',
      id,
    )
    if (!bytes) throw new Error(`nothing of ${id} is waiting`)
    return BODY.decode(bytes)
  }

  withdraw(id: string): void {
    const taken = this.#take(id)
    if (taken) this.services.blobs.forgetPacked(taken.packed, { own: true })
  }

  /** Moves every envelope into the head, and its version into the vault. From here on it cannot be taken back. */
  release(): void {
    const { audiences, ownHead } = this.services
    for (const [id, subject] of [...audiences.subjects.waiting]) {
      const taken = this.#take(id)
      if (!taken) throw new Error(`the envelope of ${id} is missing`)
      audiences.subjects.published.set(id, subject)
      ownHead.append(latestVersion(subject).envelope, taken.bytes)
    }
  }

  #take(id: string): Omit<Sealed, 'body'> | undefined {
    const { store, audiences } = this.services
    audiences.subjects.drop(id)
    return store.get('DELETE FROM waiting_envelopes WHERE subject = ? RETURNING bytes, packed', id)
  }
}
