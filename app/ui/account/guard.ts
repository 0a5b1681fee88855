import { useKith } from '../lib/queries.ts'
import { askPassphrase } from '../settings/ask-passphrase.tsx'

/** Wraps an action that someone who finds the window open must not be able to take. */
export function useGuard(): (action: () => void) => () => void {
  const hasPassphrase = useKith('status', {}).data?.protection === 'passphrase'
  return (action) => () => (hasPassphrase ? askPassphrase(action) : action())
}
