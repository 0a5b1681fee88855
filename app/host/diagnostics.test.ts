import { expect, test } from 'vitest'
import type { DoctorView, StatusView } from '../../core/views.ts'
import { diagnosticReport } from './diagnostics.ts'

const ADDRESS = '/ip4/192.0.2.77/tcp/40417/p2p/12D3KooWPlanted'
const TEXT = 'Planted: Zebedee could not open /home/zebedee/diary.txt'

const status: StatusView = {
  state: 'open',
  id: 'plantedid',
  name: 'Zebedee Planted',
  protection: 'passphrase',
  peers: 1,
  textOnly: 1,
  addresses: [ADDRESS],
  held: { records: 3, bytes: 2e6 },
  waiting: 4,
  failing: [{ title: TEXT, error: TEXT, tries: 3 }],
  syncing: false,
  lastSync: '2031-05-06T07:08:09.000Z',
  needsNewer: 0,
  clockErrorMs: 0,
  outOfRoom: false,
}
const doctor: DoctorView = {
  engine: 'native',
  findings: [{ code: 'failing', level: 'problem', text: TEXT, advice: TEXT }],
  next: 'forward',
  addresses: [ADDRESS],
  links: [{ peer: '12D3KooWPlanted', address: ADDRESS, kind: 'relayed', textOnly: true }],
  forwarding: { host: '192.0.2.78', port: 40417, publicIp: '192.0.2.79', announced: 'planted.example:40417' },
  budget: { bytes: 5e8, held: 2e6 },
}

test('the report says what is wrong, and has no name, id, text, address, path or date', () => {
  const report = diagnosticReport({ system: 'linux x64', demo: false, status, doctor })
  expect(report).toContain('Findings: failing (problem)')
  expect(report).toContain('Links: 0 local, 0 direct, 1 relayed')
  expect(report).toContain('Forwarded port: yes')
  expect(report).not.toMatch(/planted|zebedee|diary|192\.0\.2|40417|2031-|\//i)
})
