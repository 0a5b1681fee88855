import { call } from '../lib/node.ts'
import { refresh } from '../lib/queries.ts'
import { Store } from '../lib/store.ts'

/** Saved together with a new identity. Only a confirmation removes it, so closing Kith halfway skips nothing. */
export const PHRASE_OWED = 'phrase-owed'

/** The state in which a restore began. Its screen stays while the identity is open but not yet complete. */
export const restoring = new Store<'empty' | 'locked' | null>(null)

export async function markPhraseKept(): Promise<void> {
  await call('local.set', { key: PHRASE_OWED, value: null })
  await refresh('local.get')
}
