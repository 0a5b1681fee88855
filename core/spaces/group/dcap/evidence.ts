/** Evidence is a DCAP quote with its collateral: all that is needed to check an enclave without a network. */
import { z } from 'zod'
import { bytesOf, bytesUpTo, format } from '../../../base/codec.ts'
import { LIMITS } from '../../../base/limits.ts'

const certificate = bytesUpTo(LIMITS.quoteCertificateBytes, 1)
const revocations = bytesUpTo(LIMITS.quoteCollateralPartBytes, 1)

/** JSON exactly as Intel signed it, with the DER certificate of the key that did. */
const statement = z.object({
  text: z.string().max(LIMITS.quoteCollateralPartBytes),
  signature: bytesOf(64),
  signer: certificate,
})
export type Statement = z.infer<typeof statement>

export const evidence = z.object({
  /** It carries the processor's certificate, and that of the authority which issued it. */
  quote: bytesUpTo(LIMITS.quoteBytes, 1),
  /** The DER revocation lists of the root and of that authority. */
  rootCrl: revocations,
  pckCrl: revocations,
  /** Which patch levels are current, for this model of processor and for the quoting enclave. */
  tcbInfo: statement,
  qeIdentity: statement,
})
export type Evidence = z.infer<typeof evidence>
export const EVIDENCE = format("enclave's evidence", 1, evidence)

/** The DER of each block in a PEM text. */
export function fromPem(text: string): Buffer[] {
  return [...text.matchAll(/-----BEGIN [A-Z0-9 ]+-----([^-]+)-----END/g)].map(([, body = '']) =>
    Buffer.from(body, 'base64'),
  )
}

export function toPem(certificate: Uint8Array): string {
  return `-----BEGIN CERTIFICATE-----\n${Buffer.from(certificate).toString('base64')}\n-----END CERTIFICATE-----\n`
}
