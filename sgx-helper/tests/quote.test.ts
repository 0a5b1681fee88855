import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, onTestFinished, vi } from 'vitest'
import { toHex } from '../../core/base/bytes.ts'
import { toPem } from '../../core/spaces/group/dcap/evidence.ts'
import { verifyEvidence } from '../../core/spaces/group/dcap/verifier.ts'
import { SgxHelper } from '../../core/spaces/group/sgx/client.ts'
import { reportData } from '../../core/spaces/group/sgx/member.ts'
import { Authority } from '../../e2e/support/authority.ts'
import { built, create, expectCode, FREESTANDING, SEALING_KEY, test } from './support.ts'

const authority = new Authority()

test('only hardware mode makes a quote, and a helper that cannot goes on', async ({ helper }) => {
  const state = await create(helper, {})
  if ((await helper.protection()) === 'hardware')
    expect(verifyEvidence(await helper.quote(state))).toHaveProperty('measurement')
  else await expectCode(helper.quote(state), 'no-quote')
  expect((await helper.describe(state)).members).toBe(5)
})

describe.runIf(process.platform === 'linux' && process.arch === 'x64')(
  "with a stand-in for Intel's libraries",
  () => {
    async function standIn(skip) {
      const folder = mkdtempSync(join(tmpdir(), 'kith-collateral-'))
      vi.stubEnv('STAND_IN_COLLATERAL', folder)
      const program = join(await built({ skip }, FREESTANDING), 'stand-in')
      const helper = new SgxHelper({ program, sealingKey: SEALING_KEY })
      onTestFinished(async () => {
        await helper.stop()
        vi.unstubAllEnvs()
        rmSync(folder, { recursive: true })
      })
      return { folder, helper, state: await create(helper, {}) }
    }

    test.for([
      ['DER', (der) => der],
      ['hex', toHex],
      ['PEM', (der) => toPem(der).replaceAll('CERTIFICATE', 'X509 CRL')],
    ])("the enclave's own report is quoted, with revocation lists in %s", async ([, encode], { skip }) => {
      const { folder, helper, state } = await standIn(skip)
      const data = reportData(state, state.powers)
      const { quote, rootCrl, pckCrl, tcbInfo, qeIdentity } = authority.evidence(data)
      const statement = (name, { text, signature, signer }) => [
        toPem(signer) + toPem(authority.root.certificate),
        `{"${name}":${text},"signature":"${toHex(signature)}"}`,
      ]
      const parts = [
        ...[toPem(authority.issuer.certificate), encode(rootCrl), encode(pckCrl)],
        ...statement('tcbInfo', tcbInfo),
        ...statement('enclaveIdentity', qeIdentity),
      ]
      parts.forEach((part, at) =>
        writeFileSync(join(folder, `${at}`), Buffer.concat([Buffer.from(part), Buffer.of(0)])),
      )

      const evidence = await helper.quote(state)
      // The stand-in's quote is the bare report, whose data sits at byte 320.
      expect(toHex(evidence.quote.subarray(320, 384))).toBe(toHex(data))
      expect(verifyEvidence({ ...evidence, quote }, authority.root.certificate)).toMatchObject({
        reportData: toHex(data),
      })
    })

    test("a failure names Intel's error, and the helper goes on", async ({ skip }) => {
      const { helper, state } = await standIn(skip)
      await expect(helper.quote(state)).rejects.toMatchObject({
        code: 'no-quote',
        message: expect.stringContaining('0xe01b'),
      })
      expect((await helper.describe(state)).members).toBe(5)
    })
  },
)
