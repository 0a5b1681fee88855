import { z } from 'zod'
import { listUnder, seconds, words } from './meta.ts'
import { eachRecord, looksLike, unreadable, type Outcome, type Source } from './source.ts'

/** A story was gone after a day, and may have been for close friends. An archived post was taken off the profile. */
const LIMITED = /^(stories|archived)/i

// The camera's data and the place are not named here, and so are never read.
const media = z.object({ uri: words, title: words.default(''), creation_timestamp: seconds })
const post = z.object({
  media: z.tuple([media], media),
  title: words.default(''),
  creation_timestamp: seconds.optional(),
})

function readPost(record: unknown, place: string, file: string): Outcome {
  const parsed = post.safeParse(looksLike([record], 'uri') ? { media: [record] } : record)
  if (!parsed.success) return unreadable(place, parsed.error)
  const { media: all, title, creation_timestamp } = parsed.data
  // A post of one photo has its text and its time on the photo.
  const text = title || all[0].title
  return {
    key: all[0].uri.split('/').at(-1) ?? '',
    time: creation_timestamp || all[0].creation_timestamp,
    text,
    limited: LIMITED.test(file),
    files: all.map((each) => ({ path: each.uri, alt: each.title === text ? '' : each.title })),
  }
}

export const instagram: Source = {
  name: 'Instagram',
  files: /(^|\/)(posts_\d+|reels|igtv_videos|archived_posts|stories)\.json$/i,
  audienceNote: 'If your Instagram account was private, choose an audience to match.',
  records: (json) =>
    listUnder(json, 'ig_posts', 'ig_reels_media', 'ig_igtv_media', 'ig_archived_post_media', 'ig_stories') ??
    (looksLike([json].flat(), 'media') ? [json].flat() : undefined),
  read: (files) => eachRecord(files, readPost),
}
