/** An archive as its owner's vault has it, and as its audience is told of it. */
import { z } from 'zod'
import { toHex } from '../../base/bytes.ts'
import { bytes32, count, format, instant, shortId } from '../../base/codec.ts'
import { hash } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import { latest, type Vault, type VaultTable } from '../../identity/vault.ts'
import { settings } from '../../roles/archive/settings.ts'
import type { GateRole } from '../../roles/archive/wire.ts'
import { helper } from '../helpers/helpers.ts'

export const ARCHIVE_KIND = 'archive'
export const MOST_DEVICES = 8

const helpers = { settings, index: helper, router: helper.optional() }
/** Where an archive is served, and under which keys. A move makes a new one. */
const site = z.object({ seed: bytes32, ...helpers })
export type Site = z.infer<typeof site>
export const SITE = format("archive's site", 1, site)

const common = {
  salt: bytes32,
  name: z.string().min(1).max(LIMITS.name),
  holds: z.enum(['posts', 'files']),
  /** The peer ids of the owner's nodes, which give out keys under private retrieval. */
  devices: z.array(z.string().regex(/^\w{1,100}$/)).max(MOST_DEVICES),
  deleted: z.boolean(),
  at: instant,
}

const archive = z.object({
  ...common,
  audience: z.union([z.object({ rule: shortId }), z.object({ group: z.string() })]),
  created: instant,
  /** How many documents an archive of files has. */
  documents: count,
  /** The owner has agreed that people who can search it may be its helpers. */
  agreed: z.boolean().optional(),
  site,
})
export type Archive = z.infer<typeof archive> & { id: string }
export const STORED_ARCHIVE = format('archive to make again', 1, archive)
/** An archive before its helpers are chosen. */
export type Draft = Omit<Archive, 'site'>

/** What the audience is told of an archive. It holds no secret, so it gives no access by itself. */
const announcement = z.object({ ...common, ...helpers, agreement: bytes32, gate: shortId })
export type Announcement = z.infer<typeof announcement>
export const ANNOUNCEMENT = format('announcement of an archive', 1, announcement)

/** The owner is part of it, so nobody can redirect another's archive by announcing its id. */
export function archiveId(owner: PersonId, salt: Uint8Array): string {
  return toHex(hash('archive-id', keyOf(owner), salt)).slice(0, 32)
}

export function gateAt({ index, router }: Pick<Site, 'index' | 'router'>): {
  role: GateRole
  address: string
} {
  return router ? { role: 'router', address: router.address } : { role: 'index', address: index.address }
}

export class OwnArchives {
  readonly table: VaultTable<z.infer<typeof archive>>

  constructor({ vault }: { vault: Vault }) {
    this.table = vault.table('archive', archive, (a, b) => ({
      ...latest({ ...a, devices: [], deleted: false }, { ...b, devices: [], deleted: false }),
      devices: [...new Set([...a.devices, ...b.devices])].sort().slice(0, MOST_DEVICES),
      deleted: a.deleted || b.deleted,
    }))
  }

  all(): Archive[] {
    return [...this.table.all().keys()].flatMap((id) => this.get(id) ?? [])
  }

  get(id: string): Archive | undefined {
    const row = this.table.get(id)
    return row && !row.deleted ? { ...row, id } : undefined
  }

  set({ id, ...row }: Archive): void {
    this.table.set(id, archive.parse(row))
  }
}
