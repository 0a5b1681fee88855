/** A subject is one thing that its owner said, such as a post, with every envelope that was sent about it. */
import { z } from 'zod'
import { bytes32, count, shortId } from '../base/codec.ts'
import type { Vault, VaultTable } from '../identity/vault.ts'
import type { Store } from '../store/store.ts'

/** A deletion is the revision that nothing can follow. */
export const DELETED = 0xffffffff

const version = z.object({ envelope: shortId, revision: count, attributes: z.array(shortId), key: bytes32 })
const subject = z.object({
  kind: z.string(),
  /** Describes the owner as they are now, as a phone number does, so reading it needs no grant of history. */
  standing: z.boolean(),
  rule: shortId,
  seed: bytes32,
  versions: z.array(version).min(1),
})
export type Version = z.infer<typeof version>
export type Subject = z.infer<typeof subject>

/** The order of versions, the same for the owner and for readers. */
export function compareVersions(a: Pick<Version, 'revision' | 'envelope'>, b: typeof a): number {
  return a.revision - b.revision || (a.envelope > b.envelope ? 1 : a.envelope < b.envelope ? -1 : 0)
}

export function latestVersion({ versions }: Subject): Version {
  return versions.at(-1) as Version
}

export function isDeleted(subject: Subject): boolean {
  return latestVersion(subject).revision === DELETED
}

function merge(a: Subject, b: Subject): Subject {
  const versions = new Map([...a.versions, ...b.versions].map((each) => [each.envelope, each]))
  return { ...a, versions: [...versions.values()].sort(compareVersions) }
}

type WaitingRow = Pick<Subject, 'kind' | 'rule' | 'seed'> &
  Omit<Version, 'attributes'> & { id: string; standing: number; attributes: string }

/** Our subjects as their owner sees them: what the vault has, and what is still held back on this device. */
export class Subjects {
  readonly published: VaultTable<Subject>
  readonly #store: Store
  #waiting: Map<string, Subject> | undefined

  constructor(store: Store, vault: Vault) {
    this.#store = store
    this.published = vault.table('subject', subject, merge)
    store.rolledBack.on(() => (this.#waiting = undefined))
  }

  get(id: string): Subject | undefined {
    const [published, waiting] = [this.published.get(id), this.waiting.get(id)]
    return published && waiting ? merge(published, waiting) : (published ?? waiting)
  }

  all(): ReadonlyMap<string, Subject> {
    if (this.waiting.size === 0) return this.published.all()
    const all = new Map(this.published.all())
    for (const id of this.waiting.keys()) all.set(id, this.get(id) as Subject)
    return all
  }

  /** Oldest first, each with only the version that is held back. */
  get waiting(): ReadonlyMap<string, Subject> {
    return (this.#waiting ??= new Map(
      this.#store
        .all<WaitingRow>('SELECT * FROM waiting_versions ORDER BY rowid')
        .map(({ id, kind, standing, rule, seed, attributes, ...rest }) => {
          const versions = [{ ...rest, attributes: attributes ? attributes.split(' ') : [] }]
          return [id, { kind, standing: standing === 1, rule, seed, versions }]
        }),
    ))
  }

  hold(id: string, subject: Subject): void {
    const { kind, standing, rule, seed } = subject
    const { envelope, revision, attributes, key } = latestVersion(subject)
    this.#store.run(
      'INSERT INTO waiting_versions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[id, kind, Number(standing), rule, seed, envelope, revision, attributes.join(' '), key],
    )
    this.#waiting?.set(id, subject)
  }

  drop(id: string): void {
    this.#store.run('DELETE FROM waiting_versions WHERE id = ?', id)
    this.#waiting?.delete(id)
  }
}
