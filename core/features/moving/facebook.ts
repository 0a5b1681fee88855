import { z } from 'zod'
import { iso } from '../../base/clock.ts'
import { batches } from '../../base/collections.ts'
import { listUnder, seconds, words } from './meta.ts'
import { eachRecord, looksLike, unreadable, type Item, type Outcome, type Source } from './source.ts'

/** An album is cut into posts of so many photos, and so many characters of captions. */
const [PHOTOS_AT_ONCE, CAPTIONS_AT_ONCE] = [200, 40_000]
/** The owner took these off their profile, or wrote them for a group. */
const LIMITED = /^archive|group/i

// Places, coordinates and IP addresses are not named here, and so are never read.
const photo = z.object({ uri: words, description: words.optional(), creation_timestamp: seconds.optional() })
const piece = z.object({
  media: photo.optional(),
  external_context: z.object({ url: words.optional() }).optional(),
  poll: z
    .object({ question: words.optional(), options: z.array(z.object({ option: words })).default([]) })
    .optional(),
  life_event: z
    .object({ title: words.optional(), description: words.optional(), photos: z.array(photo).default([]) })
    .optional(),
})
const post = z.object({
  timestamp: seconds,
  data: z.array(z.object({ post: words.optional() })).default([]),
  attachments: z.array(z.object({ data: z.array(piece).default([]) })).default([]),
})
const album = z.object({ name: words, description: words.optional(), photos: z.array(photo) })

/** A tagged person is written as `@[id:kind:Name]`. */
const plain = (text = ''): string => text.replace(/@\[\d+:\d*:([^\]]*)\]/g, '$1')
const fileOf = ({ uri, description }: z.infer<typeof photo>): Item['files'][number] => ({
  path: uri,
  alt: plain(description),
})

function readPost(record: unknown, place: string, file: string): Outcome {
  const parsed = post.safeParse(record)
  if (!parsed.success) return unreadable(place, parsed.error)
  const { timestamp: time, data, attachments } = parsed.data
  const pieces = attachments.flatMap((attachment) => attachment.data)
  const photos = pieces.flatMap(({ media }) => media ?? [])
  const written = data.flatMap((each) => each.post || []).join('\n\n') || (photos[0]?.description ?? '')
  const links = pieces
    .flatMap(({ external_context }) => external_context?.url || [])
    .filter((url) => !written.includes(url))
  const others = pieces.flatMap(({ poll, life_event }) => [
    poll?.question !== written && poll?.question,
    poll?.options.map(({ option }) => `- ${option}`).join('\n'),
    life_event?.title,
    life_event?.description !== written && life_event?.description,
  ])
  const said = [written, ...links].filter(Boolean).join('\n\n')
  const text = plain([said, ...others].filter(Boolean).join('\n\n'))
  const files = [...photos, ...pieces.flatMap(({ life_event }) => life_event?.photos ?? [])].map((each) =>
    fileOf(each.description === written ? { uri: each.uri } : each),
  )
  if (!text && files.length === 0)
    return { item: `${place}, of ${iso(time)}`, reason: 'It has no text, link or photo.' }
  // Records have no id. Those of one post with several photos share their time and text, as 0.1.0 read it.
  return { key: `${time} ${said}`, time, text, limited: LIMITED.test(file), files }
}

function readAlbum(record: unknown, place: string): Outcome | Outcome[] {
  const parsed = album.safeParse(record)
  if (!parsed.success) return unreadable(place, parsed.error)
  const { name, description, photos } = parsed.data
  if (photos.length === 0) return { item: `The album ${name}`, reason: 'It has no photos.' }
  const inOrder = photos.toSorted((a, b) => (a.creation_timestamp ?? 0) - (b.creation_timestamp ?? 0))
  const time = inOrder.find((each) => each.creation_timestamp)?.creation_timestamp ?? 0
  const key = `album ${time} ${name}`
  const parts = batches(inOrder.map(fileOf), PHOTOS_AT_ONCE, CAPTIONS_AT_ONCE, ({ alt }) => alt.length)
  const shared = { time, limited: false }
  return [
    ...parts.map((files, rank) => ({
      ...shared,
      rank,
      text: name,
      files,
      key: rank ? `${key} ${rank}` : key,
      album: rank ? { of: key } : {},
    })),
    ...(description
      ? [
          {
            ...shared,
            rank: parts.length,
            key: `${key} description`,
            text: plain(description),
            files: [],
            album: { of: key },
          },
        ]
      : []),
  ]
}

function readLoose(record: unknown, place: string): Outcome {
  const parsed = photo.required({ creation_timestamp: true }).safeParse(record)
  if (!parsed.success) return unreadable(place, parsed.error)
  const { uri, description, creation_timestamp: time } = parsed.data
  return {
    key: `file ${uri.split('/').at(-1)}`,
    time,
    text: plain(description),
    limited: false,
    files: [fileOf({ uri })],
    isLoose: true,
  }
}

export const facebook: Source = {
  name: 'Facebook',
  files:
    /(your_posts[^/]*|(^|\/)album\/\d+|uncategorized_photos|(^|\/)(your_)?videos|(^|\/)posts\/archive|group_posts_and_comments|your_posts_in_groups)\.json$/i,
  audienceNote:
    'Facebook does not say who could read each post or album, so the audience that you choose gets all of them.',
  records(json) {
    if (looksLike([json], 'photos')) return [json]
    const loose = listUnder(json, 'other_photos_v2', 'videos_v2')
    // Older downloads wrap the list in an object, and a file with one post has no list.
    const records =
      listUnder(json, 'status_updates', 'status_updates_v2', 'archive_v2', 'group_posts_v2') ?? [json].flat()
    return loose ?? (looksLike(records, 'timestamp') ? records : undefined)
  },
  read: (files) =>
    eachRecord(files, (record, place, file) =>
      (looksLike([record], 'photos') ? readAlbum : looksLike([record], 'uri') ? readLoose : readPost)(
        record,
        place,
        file,
      ),
    ),
}
