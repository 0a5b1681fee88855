/** Finds what a quote proves, with no network and no clock. Import it on demand: its libraries are slow to load. */
import { TRUSTED_ROOT_CA_DER } from '@phala/dcap-qvl/src/constants.js'
import { Quote } from '@phala/dcap-qvl/src/quote.js'
import { QuoteVerifier } from '@phala/dcap-qvl/src/verify.js'
import { z } from 'zod'
import { asBuffer, toHex } from '../../../base/bytes.ts'
import { checkChain, listExpiry, type Period } from './chain.ts'
import { fromPem, toPem, type Evidence, type Statement } from './evidence.ts'
import type { Fault, Proved } from './policy.ts'

const [DEBUG_FLAG, FLAG_64_BIT] = [2, 4]
const dated = z.object({
  issueDate: z.iso.datetime(),
  nextUpdate: z.iso.datetime(),
  tcbEvaluationDataNumber: z.int(),
})

/** The library's refusals of a real processor. It tells them apart only by their text. */
const REFUSALS: [RegExp, Fault][] = [
  [/^TCB status is invalid: Revoked/, 'revoked'],
  [/^No matching TCB level|^QE ISVSVN .* below minimum/, 'unpatched'],
]

function datesOf({ text }: Statement): Period & { evaluation: number } {
  const { issueDate, nextUpdate, tcbEvaluationDataNumber } = dated.parse(JSON.parse(text))
  return { from: Date.parse(issueDate), until: Date.parse(nextUpdate), evaluation: tcbEvaluationDataNumber }
}

function prove(evidence: Evidence, root: Uint8Array): Proved | Fault {
  const { quote, rootCrl, pckCrl, tcbInfo, qeIdentity } = evidence
  const parsed = Quote.parse(asBuffer(quote))
  const report = parsed.report.asSgx()
  const [processor, authority] = fromPem(asBuffer(parsed.rawCertChain()).toString())
  if (!report || !processor || !authority) return 'not-genuine'
  const { periods, isRevoked } = checkChain(evidence, [processor, authority], root)
  if (isRevoked) return 'revoked'
  const flags = report.attributes[0] ?? 0
  if (flags & DEBUG_FLAG) return 'debug'
  const statements = [tcbInfo, qeIdentity].map(datesOf)
  const from = Math.max(...[...periods, ...statements].map((each) => each.from))
  const until = Math.min(...[...periods, ...statements].map((each) => each.until))
  // Some part had run out before another was issued.
  if (!(from <= until)) return 'expired'
  const collateral = {
    root_ca_crl: toHex(rootCrl),
    pck_crl: toHex(pckCrl),
    pck_crl_issuer_chain: toPem(authority) + toPem(root),
    // The library gets exactly the certificates that were checked above, and does not find its own in the quote.
    pck_certificate_chain: toPem(processor) + toPem(authority) + toPem(root),
    tcb_info: tcbInfo.text,
    tcb_info_signature: toHex(tcbInfo.signature),
    tcb_info_issuer_chain: toPem(tcbInfo.signer) + toPem(root),
    qe_identity: qeIdentity.text,
    qe_identity_signature: toHex(qeIdentity.signature),
    qe_identity_issuer_chain: toPem(qeIdentity.signer) + toPem(root),
  }
  // What holds at the start of the period holds throughout it, so the policy can judge the age later.
  const verified = new QuoteVerifier(asBuffer(root)).verify(asBuffer(quote), collateral, from / 1000)
  return {
    measurement: toHex(report.mrEnclave),
    is64Bit: (flags & FLAG_64_BIT) !== 0,
    reportData: toHex(report.reportData),
    patchLevel: verified.status,
    advisories: verified.advisory_ids,
    evaluation: Math.min(...statements.map(({ evaluation }) => evaluation)),
    from,
    until,
  }
}

/** When the first part of the collateral runs out, by its own word. Throws if a part has no date. */
export function expiryOf({ tcbInfo, qeIdentity, rootCrl, pckCrl }: Evidence): number {
  const statements = [tcbInfo, qeIdentity].map((each) => datesOf(each).until)
  return Math.max(0, Math.min(...statements, listExpiry(rootCrl), listExpiry(pckCrl)))
}

/** It never throws. `root` is a DER certificate. */
export function verifyEvidence(evidence: Evidence, root: Uint8Array = TRUSTED_ROOT_CA_DER): Proved | Fault {
  try {
    return prove(evidence, root)
  } catch (error) {
    const message = error instanceof Error ? error.message : ''
    return REFUSALS.find(([text]) => text.test(message))?.[1] ?? 'not-genuine'
  }
}
