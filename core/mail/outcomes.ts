import { z } from 'zod'
import { instant } from '../base/codec.ts'
import { latest, type Vault, type VaultTable } from '../identity/vault.ts'

/** What became of a request that we made at `at`. `dismissed` means that the person no longer wants to see it. */
const outcome = z.object({ at: instant, declined: z.boolean(), dismissed: z.boolean() })
export type Outcomes = VaultTable<z.infer<typeof outcome>>

export function outcomesIn(vault: Vault, kind: string): Outcomes {
  return vault.table(kind, outcome, (a, b) =>
    a.at === b.at
      ? { at: a.at, declined: a.declined || b.declined, dismissed: a.dismissed || b.dismissed }
      : latest(a, b),
  )
}
