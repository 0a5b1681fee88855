import { fromHex, toHex } from '../../base/bytes.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS, SECOND } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { BlobRef } from '../../network/blobs.ts'
import type { GroupId } from './card.ts'
import { EVIDENCE } from './dcap/evidence.ts'
import { judge, type AttestationView, type Proved, type Verdict } from './dcap/policy.ts'
import { RELEASES, type Release } from './dcap/releases.ts'
import type { Header } from './header.ts'
import type { Services } from './module.ts'
import { reportData } from './sgx/member.ts'

const PATIENCE_MS = 3 * SECOND
const UNREADABLE = ['malformed', 'bad-seal', 'too-large', 'unknown-version']

export interface Trust {
  /** A DER certificate, in place of Intel's. */
  root?: Uint8Array
  releases: readonly Release[]
}

interface Check {
  /** Everything in the header that the finding depends on. */
  subject: string
  done: Promise<void>
  finding?: Proved | Exclude<Verdict, 'verified'>
}

const subjectOf = ({ attestation, powers, keyCheck }: Header): string =>
  JSON.stringify([attestation?.evidence, powers, keyCheck])

/** A member's check that a group's current keys come from a released enclave. Nothing of it is kept on disk. */
export class Attestations extends Part<Services> {
  readonly #trust: Trust
  readonly #checks = new Map<GroupId, Check>()

  /** An account builds its parts from `services` alone, so no setting can reach `trust`. */
  constructor(services: Services, trust: Trust = { releases: RELEASES }) {
    super(services)
    this.#trust = trust
    services.memberships.left.on((group) => this.#checks.delete(group))
  }

  /** As of now, from what `check` has found for the newest header. */
  view(group: GroupId): AttestationView {
    const { header } = this.services.groupHeaders.get(group)
    if (header.protection !== 'hardware') return { verdict: 'no-enclave', quote: null }
    if (!header.attestation) return { verdict: 'no-quote', quote: null }
    const check = this.#checks.get(group)
    const finding = (check?.subject === subjectOf(header) ? check.finding : undefined) ?? 'unchecked'
    if (typeof finding === 'string') return { verdict: finding, quote: null }
    return judge(finding, this.#trust.releases, this.services.clock.now())
  }

  /** Fetches and verifies the newest header's evidence, once. After a short wait it goes on in the background. */
  async check(group: GroupId): Promise<void> {
    const { groupHeaders, clock, tasks, events } = this.services
    const header = groupHeaders.find(group)?.header
    if (header?.protection !== 'hardware' || !header.attestation) return
    const subject = subjectOf(header)
    let check = this.#checks.get(group)
    if (check?.subject !== subject || check.finding === 'unchecked') {
      const finding = tasks.track(this.#find(group, header, header.attestation.evidence))
      const started: Check = {
        subject,
        done: finding.then((found) => {
          started.finding = found
          if (found !== 'unchecked') events.changed('groups')
        }),
      }
      this.#checks.set(group, (check = started))
    }
    if (!check.finding) await clock.atMost(PATIENCE_MS, check.done)
  }

  /** It never rejects, because a group works whatever its verdict. */
  async #find(group: GroupId, header: Header, ref: BlobRef): Promise<Check['finding']> {
    const { groupTree, tasks } = this.services
    try {
      const [bytes, powers] = await Promise.all([
        groupTree.fetch(ref, LIMITS.quoteEvidenceBytes),
        groupTree.fetch(header.powers),
      ])
      const evidence = EVIDENCE.decode(bytes)
      const { verifyEvidence } = await import('./dcap/verifier.ts')
      const proved = verifyEvidence(evidence, this.#trust.root)
      const expected = toHex(reportData({ ...header, group: fromHex(group) }, powers))
      return typeof proved === 'string' || proved.reportData === expected ? proved : 'other-keys'
    } catch (error) {
      if (error instanceof KithError) return UNREADABLE.includes(error.code) ? 'unreadable' : 'unchecked'
      if (!tasks.stopped) tasks.log(`checking a group's quote: ${String(error)}`)
      return 'unchecked'
    }
  }
}
