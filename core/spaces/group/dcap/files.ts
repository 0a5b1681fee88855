/** Checks a quote that belongs to no group, such as one from a machine that somebody means to administer from. */
import { evidenceFromFiles } from './collateral.ts'
import { ageOf, judge, type AttestationView } from './policy.ts'
import { RELEASES } from './releases.ts'
import { verifyEvidence } from './verifier.ts'

export interface CheckedFiles extends AttestationView {
  /** Whether the chain to Intel's root holds at that date. `verdict` also applies the rules for groups. */
  genuine: boolean
  reportData: string | null
}

export function checkFiles(quote: Uint8Array, collateral: Uint8Array, at: number): CheckedFiles {
  const proved = verifyEvidence(evidenceFromFiles(quote, collateral))
  if (typeof proved === 'string') return { genuine: false, verdict: proved, quote: null, reportData: null }
  const [age, judged] = [ageOf(proved, at), judge(proved, RELEASES, at)]
  const verdict = age === 'current' ? judged.verdict : age
  return { genuine: age === 'current', verdict, quote: judged.quote, reportData: proved.reportData }
}
