import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'vitest'
import { findSgxHelper } from '../core/spaces/group/sgx/build.ts'
import { Authority, collateralFile } from './support/authority.ts'
import { Home, person } from './support/kith.ts'
import { addressOf, startNode } from './support/nodes.ts'
import { scratch } from './support/processes.ts'
import { openDesktop } from './support/windows.ts'
import { button, expect, Screen } from './window/screen.ts'

await findSgxHelper()
const authority = new Authority()

test('the built command and the desktop app refuse the test authority, and say why', async (context) => {
  const ada = await startNode('serve', 'Ada')
  authority.equip(ada.account)
  authority.trustedBy(ada.account)
  const bo = await person('Bo', '--peer', addressOf(ada))
  await bo.json('accept', (await ada.call('invite.create', {})).invite)
  await ada.call('friends.list', { pull: true })
  await ada.call('groups.create', { name: 'Choir' })
  const added = await ada.call('groups.add', { group: 'Choir', who: ['Bo'] })
  expect(added.attestation.verdict).toBe('verified')

  expect(await bo.text('group', 'list')).toContain('hardware (unverified)')
  expect(await bo.text('group', 'show', 'Choir')).toContain("do not lead to Intel's root")
  expect(await bo.json('--offline', 'group', 'list')).toMatchObject([
    { attestation: { verdict: 'not-genuine' } },
  ])

  const screen = new Screen((await openDesktop(context, bo, ['--no-demo'])).page, 'Bo')
  await screen.go('Groups')
  await screen.main.getByText('Choir').click()
  await expect(screen.main).toContainText('not verified, so assume')
  await button(screen.main, 'How it is protected').click()
  await expect(screen.dialog).toContainText('The proof does not come from a processor that Intel')
  await expect(screen.dialog).toContainText('assume that they can read the group')
  await screen.audit()
  expect(screen.faults).toEqual([])
}, 240_000)

test("check-quote refuses a quote that is not Intel's, damaged collateral and a bad date", async () => {
  const [quote, collateral] = ['quote', 'collateral.json'].map((name) => join(scratch(), name))
  const evidence = authority.evidence(new Uint8Array(64))
  writeFileSync(quote, evidence.quote)
  writeFileSync(collateral, collateralFile(evidence))
  const failure = async (...args) => {
    const { stdout } = await new Home().run(['--json', 'group', 'check-quote', ...args])
    return JSON.parse(stdout).error.code
  }
  expect(await failure(quote, collateral)).toBe('bad-quote')
  expect(await failure(quote, quote)).toBe('malformed')
  expect(await failure(quote, collateral, '--at', 'soon')).toBe('usage')
})
