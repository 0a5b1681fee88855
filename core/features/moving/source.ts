/** What every network's reader turns its records into. */
import type { z } from 'zod'

export interface Item {
  /** Its id where it came from, so that importing it again adds nothing. */
  key: string
  time: number
  text: string
  warning?: string | undefined
  /** It was for fewer than everyone, so it stays with its author whatever audience is chosen. */
  limited: boolean
  files: { path: string; alt: string; name?: string | undefined }[]
}

export interface Skipped {
  item: string
  reason: string
}

export interface Source {
  name: string
  /** The names of the files that hold its posts. */
  files: RegExp
  /** The records in such a file, or `undefined` when it is not this network's. */
  records(json: unknown): unknown[] | undefined
  /** `item` names the record for when it has no id. */
  read(record: unknown, item: string): Item | Skipped
}

export function unreadable(item: string, error: z.ZodError): Skipped {
  const field = error.issues[0]?.path.join('.')
  return { item, reason: field ? `Its "${field}" is missing or malformed.` : 'It is not a post.' }
}

/** Recognises a network's file by these fields of its records. An empty list does not tell which network it is from. */
export function looksLike(records: unknown, ...fields: string[]): records is unknown[] {
  return (
    Array.isArray(records) &&
    records.slice(0, 20).some((record) => fields.some((field) => field in Object(record)))
  )
}
