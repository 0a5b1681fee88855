import { call, switchDemo } from '../lib/node.ts'
import { refresh } from '../lib/queries.ts'
import { Store } from '../lib/store.ts'

/** Saved together with a new identity. Only a confirmation removes it, so closing Kith halfway skips nothing. */
export const PHRASE_OWED = 'phrase-owed'

/** The state in which a restore began. Its screen stays while the identity is open but not yet complete. */
export const restoring = new Store<'empty' | 'locked' | null>(null)

const RETURNING = 'returning'

/** Whether this page was loaded by someone who left the demo town for an identity that they have already. */
export const cameToRestore = sessionStorage.getItem(RETURNING) === 'true'
sessionStorage.removeItem(RETURNING)

export function leaveDemo(hasIdentity: boolean): Promise<void> {
  sessionStorage.setItem(RETURNING, String(hasIdentity))
  return switchDemo(false)
}

export async function markPhraseKept(): Promise<void> {
  await call('local.set', { key: PHRASE_OWED, value: null })
  await refresh('local.get')
}
