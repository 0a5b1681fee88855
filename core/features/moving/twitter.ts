import { decodeHTMLStrict } from 'entities'
import { z } from 'zod'
import { looksLike, unreadable, type Source } from './source.ts'

const media = z.object({
  url: z.string().optional(),
  media_url_https: z.string().optional(),
  media_url: z.string().optional(),
  ext_alt_text: z.string().nullish(),
  video_info: z
    .object({ variants: z.array(z.object({ url: z.string(), bitrate: z.coerce.number().default(-1) })) })
    .optional(),
})
const entities = z
  .object({
    urls: z.array(z.object({ url: z.string(), expanded_url: z.string().nullish() })).default([]),
    media: z.array(media).optional(),
  })
  .prefault({})
const tweet = z.object({
  // `id` as a number would have lost digits.
  id_str: z.string(),
  created_at: z.string().transform(Date.parse).pipe(z.number()),
  full_text: z.string().optional(),
  text: z.string().default(''),
  entities,
  extended_entities: entities,
})

/** The archive names a file after its tweet and the last part of its address. */
function fileOf(id: string, { media_url_https, media_url, video_info }: z.infer<typeof media>): string {
  const best = video_info?.variants.toSorted((a, b) => b.bitrate - a.bitrate)[0]?.url
  return `${id}-${(best ?? media_url_https ?? media_url ?? '').split('?')[0]?.split('/').at(-1)}`
}

export const twitter: Source = {
  name: 'Twitter',
  files: /^tweets?([-_]part\d+)?\.js(on)?$/i,
  records: (json) => (looksLike(json, 'tweet', 'id_str') ? json : undefined),
  read(record, place) {
    const parsed = tweet.safeParse((Object(record) as { tweet?: unknown }).tweet ?? record)
    if (!parsed.success) return unreadable(place, parsed.error)
    const { id_str: id, created_at: time, full_text, entities, extended_entities } = parsed.data
    const attached = extended_entities.media ?? entities.media ?? []
    const links = new Map([
      ...attached.map(({ url }) => [url, ''] as const),
      ...entities.urls.map(({ url, expanded_url }) => [url, expanded_url ?? url] as const),
    ])
    const text = decodeHTMLStrict(full_text ?? parsed.data.text).replace(
      /https?:\/\/t\.co\/\w+/g,
      (url) => links.get(url) ?? url,
    )
    const files = attached.map((each) => ({ path: fileOf(id, each), alt: each.ext_alt_text ?? '' }))
    return { key: id, time, text: text.trim(), limited: false, files }
  },
}
