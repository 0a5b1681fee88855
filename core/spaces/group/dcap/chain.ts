/**
 * What dcap-qvl leaves unchecked, and matters when the collateral comes from the party under test. It takes any revocation
 * list unsigned and undated, and lets any certificate issue others or sign patch levels. So one key from a broken
 * processor could vouch for anything.
 */
import { verify, X509Certificate } from 'node:crypto'
import { AsnConvert } from '@peculiar/asn1-schema'
import { CertificateList } from '@peculiar/asn1-x509'
import type { Evidence } from './evidence.ts'

/** In milliseconds since 1970. */
export interface Period {
  from: number
  until: number
}

const serialOf = (hex: string): bigint => BigInt(`0x${hex}`)

function issuedBy(issuer: X509Certificate, der: Uint8Array, isAuthority: boolean): X509Certificate {
  const certificate = new X509Certificate(der)
  if (
    // Node prefers a PEM text anywhere in the bytes, so it could check another certificate than the library uses.
    certificate.raw.equals(der) &&
    certificate.ca === isAuthority &&
    certificate.checkIssued(issuer) &&
    certificate.verify(issuer.publicKey)
  )
    return certificate
  throw new Error('A certificate is not from the authority that should have issued it.')
}

/** Whoever signed it. */
export function listExpiry(der: Uint8Array): number {
  return AsnConvert.parse(der, CertificateList).tbsCertList.nextUpdate?.getTime().getTime() ?? 0
}

function revocations(issuer: X509Certificate, der: Uint8Array): Period & { serials: bigint[] } {
  const { tbsCertList, tbsCertListRaw, signature } = AsnConvert.parse(der, CertificateList)
  const { thisUpdate, nextUpdate, revokedCertificates = [] } = tbsCertList
  const signed = tbsCertListRaw && Buffer.from(tbsCertListRaw)
  if (!signed || !nextUpdate || !verify('sha256', signed, issuer.publicKey, Buffer.from(signature)))
    throw new Error('A revocation list is not from its authority.')
  return {
    from: thisUpdate.getTime().getTime(),
    until: nextUpdate.getTime().getTime(),
    serials: revokedCertificates.map((each) => serialOf(Buffer.from(each.userCertificate).toString('hex'))),
  }
}

/**
 * Throws unless the root issued both signers and the authority, the authority issued the processor's certificate, and
 * each signed its own revocation list. Gives the time for which each part holds.
 */
export function checkChain(
  { rootCrl, pckCrl, tcbInfo, qeIdentity }: Evidence,
  [processorDer, authorityDer]: [Uint8Array, Uint8Array],
  rootDer: Uint8Array,
): { periods: Period[]; isRevoked: boolean } {
  const root = new X509Certificate(rootDer)
  const authority = issuedBy(root, authorityDer, true)
  const processor = issuedBy(authority, processorDer, false)
  const signers = [tcbInfo, qeIdentity].map(({ signer }) => issuedBy(root, signer, false))
  const [ofRoot, ofAuthority] = [revocations(root, rootCrl), revocations(authority, pckCrl)]
  const lifetimes = [root, authority, processor, ...signers].map(({ validFrom, validTo }) => ({
    from: Date.parse(validFrom),
    until: Date.parse(validTo),
  }))
  return {
    periods: [ofRoot, ofAuthority, ...lifetimes],
    isRevoked:
      ofAuthority.serials.includes(serialOf(processor.serialNumber)) ||
      [authority, ...signers].some(({ serialNumber }) => ofRoot.serials.includes(serialOf(serialNumber))),
  }
}
