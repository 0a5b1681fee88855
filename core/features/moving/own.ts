/** Kith's own export. */
import { z } from 'zod'
import { KithError } from '../../base/errors.ts'
import { eachRecord, unreadable, type Outcome, type Source } from './source.ts'

export const EXPORT = { file: 'kith.json', format: 'kith-export', version: 1 }

const whole = z.object({
  format: z.literal(EXPORT.format),
  version: z.int(),
  posts: z.array(z.unknown()).default([]),
})
const post = z.object({
  id: z.string(),
  time: z.string().transform(Date.parse).pipe(z.number()),
  text: z.string(),
  warning: z.string().nullish(),
  audience: z.string(),
  album: z.string().optional(),
  attachments: z.array(z.object({ file: z.string(), name: z.string().nullish(), alt: z.string() })),
})

export const own: Source = {
  name: 'Kith',
  files: /(^|\/)kith\.json$/i,
  records(json) {
    const { data } = whole.safeParse(json)
    if (data && data.version > EXPORT.version) {
      throw new KithError(
        'unknown-version',
        'A newer version of Kith made that export. Update Kith to import it.',
      )
    }
    return data?.posts
  },
  read: (all) =>
    eachRecord(all, (record, place): Outcome => {
      const parsed = post.safeParse(record)
      if (!parsed.success) return unreadable(place, parsed.error)
      const { id, time, text, warning, audience, attachments, album } = parsed.data
      const files = attachments.map(({ file, name, alt }) => ({ path: file, name: name ?? undefined, alt }))
      return {
        key: id,
        time,
        text,
        warning: warning ?? undefined,
        limited: audience !== 'public',
        files,
        album: album === undefined ? undefined : { of: album === id ? undefined : album },
      }
    }),
}
