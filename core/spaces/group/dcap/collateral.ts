/** Reads collateral in the two forms that it comes in: from Intel's libraries, and from a JSON file. */
import { z } from 'zod'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { evidence, fromPem, type Evidence, type Statement } from './evidence.ts'

const DER_SEQUENCE = 0x30
const hex = z.string().regex(/^([0-9a-f]{2})+$/i)
const collateralFile = z.object({
  root_ca_crl: hex,
  pck_crl: hex,
  tcb_info: z.string(),
  tcb_info_signature: hex,
  tcb_info_issuer_chain: z.string(),
  qe_identity: z.string(),
  qe_identity_signature: hex,
  qe_identity_issuer_chain: z.string(),
})

function checked(refusal: string, read: () => unknown): Evidence {
  try {
    return evidence.parse(read())
  } catch (cause) {
    throw new KithError('malformed', refusal, { cause })
  }
}

function statement(text: string, signature: string, chain: string): Partial<Statement> {
  return { text, signature: Buffer.from(signature, 'hex'), signer: fromPem(chain)[0] }
}

/** `json` has the fields of dcap-qvl's collateral. */
export function evidenceFromFiles(quote: Uint8Array, json: Uint8Array): Evidence {
  const refusal =
    'The collateral is not valid JSON with the fields of dcap-qvl, or a file is empty or too large. Give the quote first.'
  return checked(refusal, () => {
    if (json.length > 2 * LIMITS.quoteEvidenceBytes) throw new Error('too large')
    const file = collateralFile.parse(JSON.parse(new TextDecoder().decode(json)))
    return {
      quote,
      rootCrl: Buffer.from(file.root_ca_crl, 'hex'),
      pckCrl: Buffer.from(file.pck_crl, 'hex'),
      tcbInfo: statement(file.tcb_info, file.tcb_info_signature, file.tcb_info_issuer_chain),
      qeIdentity: statement(file.qe_identity, file.qe_identity_signature, file.qe_identity_issuer_chain),
    }
  })
}

const textOf = (part: Buffer): string => part.toString().replaceAll('\0', '').trim()

/** Intel's libraries give PEM, hex or DER, by the version of the service, and may end any of them with a zero. */
function revocationList(part: Buffer): Buffer | undefined {
  if (part[0] !== DER_SEQUENCE) {
    const text = textOf(part)
    return text.startsWith('-----') ? fromPem(text)[0] : Buffer.from(text, 'hex')
  }
  const lengthBytes = part.readUInt8(1) - 0x80
  return part.subarray(0, 2 + lengthBytes + part.readUIntBE(2, lengthBytes))
}

/** The signature covers the inner object's own characters, so that is cut out and never parsed and written again. */
function unwrapped(part: Buffer, chain: Buffer): Partial<Statement> {
  const [, text = '', signature = ''] =
    /^\{"(?:tcbInfo|enclaveIdentity)":(\{.*\}),"signature":"([0-9a-f]+)"\}$/is.exec(textOf(part)) ?? []
  return statement(text, signature, textOf(chain))
}

/** `parts` are the seven of an `sgx_ql_qve_collateral_t`, in its order. */
export function evidenceFromLibrary(quote: Uint8Array, parts: Buffer[]): Evidence {
  return checked("Intel's libraries gave a quote or collateral that is malformed, or too large.", () => {
    const [, rootCrl, pckCrl, tcbChain, tcbInfo, qeChain, qeIdentity] = parts
    if (!rootCrl || !pckCrl || !tcbChain || !tcbInfo || !qeChain || !qeIdentity) throw new Error('cut short')
    return {
      quote,
      rootCrl: revocationList(rootCrl),
      pckCrl: revocationList(pckCrl),
      tcbInfo: unwrapped(tcbInfo, tcbChain),
      qeIdentity: unwrapped(qeIdentity, qeChain),
    }
  })
}
