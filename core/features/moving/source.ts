/** What every network's reader turns its records into. */
import { z } from 'zod'
import { count } from '../../base/codec.ts'

export const item = z.object({
  /** Its id where it came from, so that importing it again adds nothing. */
  key: z.string(),
  time: z.number(),
  /** Orders those that share a time. */
  rank: count.optional(),
  text: z.string(),
  /** When it was last edited where it came from. `isCut` says that the download lacks the end of its text. */
  edited: count.optional(),
  isCut: z.boolean().optional(),
  warning: z.string().optional(),
  /** It was for fewer than everyone, so it stays with its author whatever audience is chosen. */
  limited: z.boolean(),
  files: z.array(z.object({ path: z.string(), alt: z.string(), name: z.string().optional() })),
  /** It is an album, or adds to the one whose key is `of`. */
  album: z.object({ of: z.string().optional() }).optional(),
  /** It is a photo or a video on its own, which is not needed if a post has it too. */
  isLoose: z.boolean().optional(),
})
export type Item = z.infer<typeof item>

export interface Skipped {
  item: string
  reason: string
}

/** With `retracts`, what an earlier import made of the record with that key is deleted. */
export type Outcome = Item | (Skipped & { retracts?: string })

export interface PostsFile {
  /** Without its folders. */
  name: string
  records: unknown[]
}

export interface Source {
  name: string
  /** The paths of the files that hold its posts, or say more about them. */
  files: RegExp
  /** The records in such a file, or `undefined` when it is not this network's. */
  records(json: unknown): unknown[] | undefined
  /** It gets all of its files at once, because one can change what another means. */
  read(files: PostsFile[], warn: (warning: string) => void): Outcome[]
  /** What the download does not say about who could read its posts. */
  audienceNote?: string
}

/** For a source whose records stand alone. `place` names a record that has no id. */
export function eachRecord<T>(
  files: PostsFile[],
  read: (record: unknown, place: string, file: string) => T | T[],
): T[] {
  return files.flatMap(({ name, records }) =>
    records.flatMap((record, index) => read(record, `${name}, record ${index + 1}`, name)),
  )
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
