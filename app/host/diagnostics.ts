/**
 * The diagnostic report, which people may post in public. It is made only of numbers and of words from fixed lists.
 * No text of the node's is copied into it, because an error's words can name a person, an address or a file.
 */
import type { DoctorView, StatusView } from '../../core/views.ts'
import manifest from '../../package.json' with { type: 'json' }

interface Facts {
  /** From `describeSystem`, or the word "browser". */
  system: string
  demo: boolean
  status: StatusView
  doctor: DoctorView
}

export function describeSystem({ platform, arch, versions }: NodeJS.Process): string {
  return `${platform} ${arch}, ${versions.electron ? `Electron ${versions.electron}` : `Node ${versions.node}`}`
}

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6)} MB`
const yesOrNo = (value: unknown): string => (value ? 'yes' : 'no')

/** It stays in English, for whoever is asked to mend the fault. */
export function diagnosticReport({ system, demo, status, doctor }: Facts): string {
  const links = (kind: string): number => doctor.links.filter((link) => link.kind === kind).length
  const minutesSince = (time: string): number => Math.round((Date.now() - Date.parse(time)) / 60_000)
  const rows: [string, string | number][] = [
    ['Kith', manifest.version],
    ['System', system],
    ['Engine', doctor.engine],
    ['Profile', demo ? 'demo town' : status.state],
    ['Findings', doctor.findings.map(({ code, level }) => `${code} (${level})`).join(', ') || 'none'],
    ['Next step', doctor.next ?? 'none'],
    ['Links', `${links('local')} local, ${links('direct')} direct, ${links('relayed')} relayed`],
    ['Text-only links', status.textOnly],
    ['Own addresses', doctor.addresses.length],
    ['Forwarded port', yesOrNo(doctor.forwarding?.announced)],
    ['Last sync', status.lastSync ? `${minutesSince(status.lastSync)} min ago` : 'never'],
    ['Waiting to go out', status.waiting],
    ['Failing', status.failing.length],
    ['Out of room', yesOrNo(status.outOfRoom)],
    ['Held for others', `${megabytes(doctor.budget.held)} of ${megabytes(doctor.budget.bytes)}`],
    ['Needs a newer Kith', status.needsNewer],
    ['Clock error', `${Math.round(status.clockErrorMs / 1000)} s`],
  ]
  return rows.map(([name, value]) => `${name}: ${value}`).join('\n')
}
