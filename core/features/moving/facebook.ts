import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import { iso } from '../../base/clock.ts'
import { instant } from '../../base/codec.ts'
import { looksLike, unreadable, type Source } from './source.ts'

/** Facebook writes each byte of UTF-8 as a character of its own. Text that is already right is left alone. */
function repaired(text: string): string {
  const bytes = Buffer.from(text, 'latin1')
  return bytes.toString('latin1') === text && isUtf8(bytes) ? bytes.toString() : text
}

const words = z.string().transform(repaired)
// Places, coordinates and IP addresses are not named here, and so are never read.
const piece = z.object({
  media: z.object({ uri: words, description: words.optional() }).optional(),
  external_context: z.object({ url: words.optional() }).optional(),
})
const post = z.object({
  timestamp: z
    .number()
    .transform((seconds) => Math.round(seconds * 1000))
    .pipe(instant),
  data: z.array(z.object({ post: words.optional() })).default([]),
  attachments: z.array(z.object({ data: z.array(piece).default([]) })).default([]),
})

export const facebook: Source = {
  name: 'Facebook',
  files: /your_posts.*\.json$/i,
  records(json) {
    // Older downloads wrap the list in an object, and a file with one post has no list.
    const { status_updates, status_updates_v2 } = Object(json) as Record<string, unknown>
    const records = status_updates ?? status_updates_v2 ?? (Array.isArray(json) ? json : [json])
    return looksLike(records, 'timestamp') ? records : undefined
  },
  read(record, place) {
    const parsed = post.safeParse(record)
    if (!parsed.success) return unreadable(place, parsed.error)
    const { timestamp: time, data, attachments } = parsed.data
    const pieces = attachments.flatMap((attachment) => attachment.data)
    const photos = pieces.flatMap(({ media }) => media ?? [])
    const written = data.flatMap((each) => each.post || []).join('\n\n') || (photos[0]?.description ?? '')
    const links = pieces
      .flatMap(({ external_context }) => external_context?.url || [])
      .filter((url) => !written.includes(url))
    const text = [written, ...links].filter(Boolean).join('\n\n')
    if (!text && photos.length === 0)
      return { item: `${place}, of ${iso(time)}`, reason: 'It has no text, link or photo.' }
    const files = photos.map(({ uri, description = '' }) => ({
      path: uri,
      alt: description === written ? '' : description,
    }))
    // Records have no id. Those of one post with several photos share their time and text.
    return { key: `${time} ${text}`, time, text, limited: false, files }
  },
}
