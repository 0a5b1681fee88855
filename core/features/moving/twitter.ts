import { decodeHTMLStrict } from 'entities'
import { z } from 'zod'
import { eachRecord, looksLike, unreadable, type Outcome, type PostsFile, type Source } from './source.ts'

/** Circles were tried from May 2022, and closed at the end of October 2023. */
const CIRCLE_YEARS = { from: Date.UTC(2022, 4), to: Date.UTC(2023, 10, 1) }
const LIMITED = /circle|community/i
/** A long post is known by its time, and by so many letters from its start. */
const [SAME_MOMENT_S, SAME_START] = [2, 20]

const date = z.string().transform(Date.parse).pipe(z.number())
const versions = z.object({ editTweetIds: z.array(z.string()) }).optional()
const note = z.object({
  noteTweet: z.object({
    createdAt: date,
    core: z.object({
      text: z.string(),
      urls: z
        .array(z.object({ shortUrl: z.string().optional(), expandedUrl: z.string().optional() }))
        .default([]),
    }),
  }),
})
type Note = z.infer<typeof note>['noteTweet']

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
  created_at: date,
  full_text: z.string().optional(),
  text: z.string().default(''),
  entities,
  extended_entities: entities,
  edit_info: z
    .object({ initial: versions, edit: z.object({ editControlInitial: versions }).optional() })
    .optional()
    .catch(undefined),
})
type Tweet = z.infer<typeof tweet> & { limited: boolean }

/** The archive names a file after its tweet and the last part of its address. */
function fileOf(id: string, { media_url_https, media_url, video_info }: z.infer<typeof media>): string {
  const best = video_info?.variants.toSorted((a, b) => b.bitrate - a.bitrate)[0]?.url
  return `${id}-${(best ?? media_url_https ?? media_url ?? '').split('?')[0]?.split('/').at(-1)}`
}

/** Ids grow with time, and are too long for a number. */
const byId = (a: string, b: string): number => a.length - b.length || (a < b ? -1 : Number(a > b))
const secondOf = (time: number): number => Math.floor(time / 1000)
const lettersOf = (text: string): string =>
  text.replace(/https?:\S+|@\w+|[^\p{L}\p{N}]/gu, '').slice(0, SAME_START)

/** A long post is cut short in the list of posts, and is whole in a file of its own, under another id. */
function takeNote(notes: Map<number, Note[]>, time: number, start: string): Note | undefined {
  for (let second = secondOf(time) - SAME_MOMENT_S; second <= secondOf(time) + SAME_MOMENT_S; second++) {
    const at = notes.get(second)?.findIndex(({ core }) => lettersOf(core.text) === lettersOf(start)) ?? -1
    if (at >= 0) return notes.get(second)?.splice(at, 1)[0]
  }
  return undefined
}

function textOf({ entities, extended_entities }: Tweet, short: string, whole: Note | undefined): string {
  const links = new Map([
    ...(extended_entities.media ?? entities.media ?? []).map(({ url }) => [url, ''] as const),
    ...entities.urls.map(({ url, expanded_url }) => [url, expanded_url ?? url] as const),
    ...(whole?.core.urls ?? []).map(
      ({ shortUrl, expandedUrl }) => [shortUrl, expandedUrl ?? shortUrl] as const,
    ),
  ])
  // The whole text lacks the names that a reply starts with.
  const names = /^(@\w+ )+/.exec(short)?.[0] ?? ''
  const text = !whole ? short : (whole.core.text.startsWith(names) ? '' : names) + whole.core.text
  return text.replace(/https?:\/\/t\.co\/\w+/g, (url) => links.get(url) ?? url).trim()
}

function read(files: PostsFile[], warn: (warning: string) => void): Outcome[] {
  const [tweets, longs, outcomes]: [Tweet[], Note[], Outcome[]] = [[], [], []]
  eachRecord(files, (record, place, file) => {
    const parsed = looksLike([record], 'noteTweet')
      ? note.safeParse(record)
      : tweet.safeParse((Object(record) as { tweet?: unknown }).tweet ?? record)
    if (!parsed.success) return outcomes.push(unreadable(place, parsed.error))
    return 'noteTweet' in parsed.data
      ? longs.push(parsed.data.noteTweet)
      : tweets.push({ ...parsed.data, limited: LIMITED.test(file) })
  })
  const notes = Map.groupBy(longs, ({ createdAt }) => secondOf(createdAt))
  const limited = new Set(tweets.flatMap((each) => (each.limited ? each.id_str : [])))
  const replaced = new Set(
    tweets.flatMap(
      ({ edit_info }) =>
        (edit_info?.initial ?? edit_info?.edit?.editControlInitial)?.editTweetIds
          .toSorted(byId)
          .slice(0, -1) ?? [],
    ),
  )
  let [unmarked, cut] = [0, 0]
  const distinct = [...new Map(tweets.map((each) => [each.id_str, each])).values()]
  for (const [rank, each] of distinct.sort((a, b) => byId(a.id_str, b.id_str)).entries()) {
    const { id_str: key, created_at: time, entities, extended_entities } = each
    const short = decodeHTMLStrict(each.full_text ?? each.text)
    const whole = takeNote(notes, time, short)
    const reason = replaced.has(key)
      ? 'It was edited, and only its last version comes in.'
      : /^RT @\w+: /.test(short) && "It is a retweet, which has someone else's words."
    if (reason) {
      outcomes.push({ item: key, reason, retracts: key })
      continue
    }
    if (!limited.has(key) && time >= CIRCLE_YEARS.from && time < CIRCLE_YEARS.to) unmarked++
    const isCut = !whole && short.length > 250 && /…( https?:\S+)?$/.test(short)
    if (isCut) cut++
    const attached = (extended_entities.media ?? entities.media ?? []).map((one) => ({
      path: fileOf(key, one),
      alt: one.ext_alt_text ?? '',
    }))
    outcomes.push({
      key,
      time,
      rank,
      isCut,
      text: textOf(each, short, whole),
      limited: limited.has(key),
      files: attached,
    })
  }
  if (unmarked > 0)
    warn(
      `Later archives do not mark which posts were only for your Twitter Circle. Any from May 2022 to October 2023 may have been, and this has ${unmarked} unmarked. If you used a Circle, import for yourself alone.`,
    )
  if (cut > 0)
    warn(
      `${cut} of the posts may be cut short, as the archive lacks their whole text. Import again with all of the download.`,
    )
  const orphans = [...notes.values()].flat().map(({ createdAt }) => ({
    item: `The long text of ${new Date(createdAt).toISOString()}`,
    reason: 'No post in the archive goes with it, so it may have been deleted.',
  }))
  return [...outcomes, ...orphans]
}

export const twitter: Source = {
  name: 'Twitter',
  files: /(^|\/)(tweets?|(note|community|twitter[-_]circle)[-_]tweets?)([-_]part\d+)?\.js(on)?$/i,
  audienceNote: 'If your Twitter/X account was protected, choose an audience to match.',
  records: (json) => (looksLike(json, 'tweet', 'id_str', 'noteTweet') ? json : undefined),
  read,
}
