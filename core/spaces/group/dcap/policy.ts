/** Whether what a quote proves is good enough for a group. docs/attestation.md states these rules for members. */
import { iso } from '../../../base/clock.ts'
import { LIMITS } from '../../../base/limits.ts'
import type { Release } from './releases.ts'

/** Intel numbers its rulings on patch levels, and goes on signing old ones for a time. */
const OLDEST_EVALUATION = 17

/** What Intel's root vouches for, between `from` and `until`. */
export interface Proved {
  measurement: string
  /** The measurement leaves this out, and whoever signs the enclave chooses it. */
  is64Bit: boolean
  reportData: string
  /** Intel's TCB status, such as `UpToDate`. */
  patchLevel: string
  advisories: string[]
  evaluation: number
  from: number
  until: number
}

/** Why evidence proves nothing at any date. */
export type Fault = 'not-genuine' | 'revoked' | 'debug' | 'unpatched' | 'expired'

export type Verdict =
  | 'verified'
  /** The header claims none. */
  | 'no-enclave'
  | 'no-quote'
  /** No peer has handed over the evidence yet. */
  | 'unchecked'
  /** Damaged, too large, or in a later format. */
  | 'unreadable'
  | Fault
  /** The quote is for another group, or for other keys of this one. */
  | 'other-keys'
  | 'no-releases'
  | 'unknown-enclave'
  /** The collateral is dated after this device's clock. */
  | 'early'

export interface QuoteView {
  measurement: string
  /** The version of Kith whose enclave that is, if any. */
  release: string | null
  patchLevel: string
  advisories: string[]
  from: string
  until: string
}

export interface AttestationView {
  verdict: Verdict
  /** Only where the chain to Intel's root holds. */
  quote: QuoteView | null
}

function isPatched({ patchLevel, advisories, evaluation }: Proved, { hardenedAgainst }: Release): boolean {
  if (evaluation < OLDEST_EVALUATION) return false
  if (patchLevel === 'UpToDate') return true
  const isHardened = advisories.length > 0 && advisories.every((each) => hardenedAgainst.includes(each))
  return patchLevel === 'SWHardeningNeeded' && isHardened
}

/** `now` is the reader's own clock: a quote has no date, and one in a header would be the administrator's word. */
export function ageOf({ from, until }: Proved, now: number): 'early' | 'current' | 'expired' {
  if (now < from - LIMITS.quoteClockSlackMs) return 'early'
  return now > Math.min(until, from + LIMITS.quoteAgeMs) ? 'expired' : 'current'
}

/** The caller must already have matched `proved.reportData` with the keys in question. */
export function judge(proved: Proved, releases: readonly Release[], now: number): AttestationView {
  const { measurement, patchLevel, advisories, from, until } = proved
  // The same bytes, run as 32-bit code, would be another program.
  const release = proved.is64Bit ? releases.find((each) => each.measurement === measurement) : undefined
  const quote = {
    ...{ measurement, release: release?.version ?? null, patchLevel, advisories },
    from: iso(from),
    until: iso(Math.min(until, from + LIMITS.quoteAgeMs)),
  }
  if (!release) return { verdict: releases.length > 0 ? 'unknown-enclave' : 'no-releases', quote }
  if (!isPatched(proved, release)) return { verdict: 'unpatched', quote }
  const age = ageOf(proved, now)
  return { verdict: age === 'current' ? 'verified' : age, quote }
}
