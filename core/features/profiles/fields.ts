import { z } from 'zod'
import type { Audiences } from '../../audience/audiences.ts'
import { count, format } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import type { PersonId } from '../../identity/id.ts'
import { attachment, attachmentId } from '../../spaces/attachment.ts'
import type { Store } from '../../store/store.ts'

/** The picture is the field with no label. */
export const PICTURE = ''

const field = z.object({
  turn: count,
  label: z.string().max(LIMITS.name),
  value: z.string().max(LIMITS.fieldText),
  picture: attachment.refine((each): boolean => 'width' in each).optional(),
})
export type Field = z.infer<typeof field>
export const FIELD = format('profile field', 1, field)

export const FIELD_KIND = 'field'

export type StoredField = Field & { id: string; content: Uint8Array }

/** Oldest first. */
export function fieldsOf(store: Store, author: PersonId): StoredField[] {
  const sql =
    'SELECT id, content FROM fields WHERE author = ? AND content NOT NULL ORDER BY rowid DESC LIMIT ?'
  return store
    .all<{ id: string; content: Uint8Array }>(sql, author, LIMITS.fields)
    .map(({ id, content }) => ({ ...FIELD.decode(content), id, content }))
    .sort((a, b) => a.turn - b.turn || (a.id < b.id ? -1 : 1))
}

/** Those of our own fields that `viewer`, or with `null` a stranger, can read. */
export function shownTo(audiences: Audiences, fields: StoredField[], viewer: PersonId | null): StoredField[] {
  return fields.filter(({ id }) => audiences.versionFor(id, viewer))
}

export function avatarAmong(fields: Field[]): string | null {
  const picture = fields.findLast(({ label }) => label === PICTURE)?.picture
  return picture ? attachmentId(picture) : null
}
