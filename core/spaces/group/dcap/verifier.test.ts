import { createHash } from 'node:crypto'
import { TRUSTED_ROOT_CA_DER } from '@phala/dcap-qvl/src/constants.js'
import { expect, test } from 'vitest'
import {
  Authority,
  certify,
  collateralFile,
  disguised,
  MEASUREMENT,
  RELEASE,
  revocationList,
} from '../../../../e2e/support/authority.ts'
import { utf8 } from '../../../base/bytes.ts'
import { DAY, HOUR, LIMITS, MINUTE } from '../../../base/limits.ts'
import { evidenceFromFiles } from './collateral.ts'
import { judge } from './policy.ts'
import { verifyEvidence } from './verifier.ts'

const authority = new Authority()
const { root, issuer, processor, signer } = authority
const data = new Uint8Array(64).fill(9)
const issued = Math.floor(Date.now() / 1000) * 1000
const made = (options = {}) => authority.evidence(data, { issued, ...options })

function verdict(evidence, now = issued) {
  const proved = verifyEvidence(evidence, root.certificate)
  return typeof proved === 'string' ? proved : judge(proved, [RELEASE], now).verdict
}

test('a sound quote gives its enclave, its data and its dates, also from files with a byte order mark', () => {
  const evidence = made()
  const read = evidenceFromFiles(evidence.quote, utf8(`\ufeff${collateralFile(evidence)}`))
  expect(verifyEvidence(read, root.certificate)).toMatchObject({
    ...{ measurement: MEASUREMENT, reportData: '09'.repeat(64), patchLevel: 'UpToDate' },
    ...{ from: issued, until: issued + 30 * DAY },
  })
})

test("unless given another root, the verifier trusts Intel's alone", () => {
  expect(verifyEvidence(made())).toBe('not-genuine')
  // An update of the library must not be able to change the root unnoticed.
  expect(createHash('sha256').update(TRUSTED_ROOT_CA_DER).digest('hex')).toBe(
    '44a0196b2b99f889b8e149e95b807a350e7424964399e885a7cbb8ccfab674d3',
  )
})

test.for([
  [{ status: 'SWHardeningNeeded', advisories: ['INTEL-SA-00615'] }, 'verified'],
  [{ status: 'SWHardeningNeeded', advisories: ['INTEL-SA-00615', 'INTEL-SA-00334'] }, 'unpatched'],
  [{ status: 'SWHardeningNeeded' }, 'unpatched'],
  [{ status: 'ConfigurationNeeded' }, 'unpatched'],
  [{ status: 'ConfigurationAndSWHardeningNeeded', advisories: ['INTEL-SA-00615'] }, 'unpatched'],
  [{ status: 'OutOfDate' }, 'unpatched'],
  [{ lowestLevel: 6 }, 'unpatched'],
  [{ evaluation: 16 }, 'unpatched'],
  [{ status: 'Revoked' }, 'revoked'],
])('a patch level of %j is %s', ([options, expected]) => {
  expect(verdict(made(options))).toBe(expected)
})

test("age is judged by the reader's clock, which may be a little behind", () => {
  const times = [-2 * HOUR, -10 * MINUTE, 30 * DAY, 30 * DAY + 1]
  expect(times.map((ms) => verdict(made(), issued + ms))).toEqual([
    'early',
    'verified',
    'verified',
    'expired',
  ])
})

test('a revoked processor, authority or signer is refused', () => {
  for (const revoked of [processor, issuer, signer])
    expect(verdict(made({ revoked: [revoked] }))).toBe('revoked')
})

test('a revocation cannot be hidden by a forged, swapped, damaged or old list', () => {
  const evidence = made({ revoked: [processor] })
  const forged = revocationList(certify(issuer.name, undefined, true), issued)
  for (const pckCrl of [forged, revocationList(root, issued), Uint8Array.of(1)])
    expect(verdict({ ...evidence, pckCrl })).toBe('not-genuine')
  expect(verdict({ ...evidence, pckCrl: revocationList(issuer, issued - 40 * DAY) })).toBe('expired')
  expect(verdict({ ...evidence, pckCrl: revocationList(issuer, issued - 29 * DAY) }, issued + 2 * DAY)).toBe(
    'expired',
  )
})

test("a processor's key can neither certify another processor nor rate patch levels", () => {
  const chain = [certify('Made up', processor), processor, issuer, root]
  for (const options of [{ chain }, { chain: chain.slice(0, 3) }, { signer: processor }])
    expect(verdict(made(options))).toBe('not-genuine')
  expect(verdict(made({ chain: [certify('Made up', signer), signer, root] }))).toBe('not-genuine')
})

test('a certificate cannot pass for one thing here and for another in the library', () => {
  const chain = [disguised(certify('Made up', processor), processor), disguised(processor, issuer), issuer]
  const evidence = { ...made({ chain }), pckCrl: revocationList(issuer, issued) }
  expect(verdict(evidence)).toBe('not-genuine')
})

test('a released enclave that was started as 32-bit code is another program', () => {
  expect(verdict(made({ is32Bit: true }))).toBe('unknown-enclave')
})

test('a change to the quote or its collateral is refused', () => {
  const evidence = made({ status: 'OutOfDate' })
  // The flags, the measurement, the data, the signature, the attestation key and the quoting enclave's report.
  for (const at of [97, 112, 368, 440, 500, 900]) {
    const quote = evidence.quote.map((byte, index) => (index === at ? byte ^ 1 : byte))
    expect(verdict({ ...evidence, quote })).toBe('not-genuine')
  }
  for (const length of [1, 47, 435, 1000])
    expect(verdict({ ...evidence, quote: evidence.quote.subarray(0, length) })).toBe('not-genuine')
  const text = evidence.tcbInfo.text.replace('OutOfDate', 'UpToDate')
  expect(verdict({ ...evidence, tcbInfo: { ...evidence.tcbInfo, text } })).toBe('not-genuine')
})

test('files that are not a quote and its collateral are malformed', () => {
  const { quote } = made()
  const json = collateralFile(made())
  for (const [bytes, text] of [
    [quote, '{'],
    [quote, '{}'],
    [new Uint8Array(LIMITS.quoteBytes + 1), json],
  ])
    expect(() => evidenceFromFiles(bytes, utf8(text))).toThrow(expect.objectContaining({ code: 'malformed' }))
})
