import { Parser } from 'htmlparser2'
import { z } from 'zod'
import { unreadable, type Source } from './source.ts'

const EVERYONE = /^(https:\/\/www\.w3\.org\/ns\/activitystreams#|as:)?Public$/

const recipients = z.union([z.array(z.string()), z.string().transform((one) => [one])]).nullish()
const activity = z.object({ id: z.string().optional(), type: z.string(), object: z.unknown() })
const note = z.object({
  id: z.string(),
  published: z.string().transform(Date.parse).pipe(z.number()),
  content: z.string().nullish(),
  summary: z.string().nullish(),
  to: recipients,
  cc: recipients,
  oneOf: z.array(z.object({ name: z.string() })).nullish(),
  anyOf: z.array(z.object({ name: z.string() })).nullish(),
  attachment: z.array(z.object({ url: z.string(), name: z.string().nullish() })).nullish(),
})

function textOf(html: string): string {
  let [text, hidden, link] = ['', 0, { start: 0, href: '' }]
  new Parser({
    onopentag(tag, { href = '' }) {
      if (tag === 'script' || tag === 'style') hidden++
      if (tag === 'br') text += '\n'
      if (tag === 'li') text += '\n- '
      if (tag === 'a') link = { start: text.length, href }
    },
    ontext(piece) {
      if (hidden === 0) text += piece
    },
    onclosetag(tag) {
      if (tag === 'script' || tag === 'style') hidden--
      if (/^(p|blockquote|pre|[uo]l)$/.test(tag)) text = `${text.trimEnd()}\n\n`
      // A link's text is usually its address, a mention or a hashtag. Any other would lose where it led.
      const shown = tag === 'a' ? text.slice(link.start) : '@'
      if (!/^[@#]/.test(shown) && shown !== link.href && /^https?:/.test(link.href)) text += ` (${link.href})`
    },
  }).end(html)
  return text.trim()
}

export const mastodon: Source = {
  name: 'Mastodon',
  files: /^outbox\.json$/i,
  records: (json) => z.object({ orderedItems: z.array(z.unknown()) }).safeParse(json).data?.orderedItems,
  read(record, place) {
    const outer = activity.safeParse(record)
    if (!outer.success) return unreadable(place, outer.error)
    const { id: item = place, type, object } = outer.data
    if (type === 'Announce')
      return { item, reason: "It is a boost, and the archive has only a link to the other person's post." }
    const inner = note.safeParse(object)
    if (type !== 'Create' || !inner.success)
      return inner.error ? unreadable(item, inner.error) : { item, reason: 'It is not a post.' }
    const { id, published, content, summary, to, cc, oneOf, anyOf, attachment } = inner.data
    const choices = (oneOf ?? anyOf ?? []).map(({ name }) => `\n- ${name}`).join('')
    return {
      key: id,
      time: published,
      text: textOf(content ?? '') + (choices && `\n${choices}`),
      warning: summary ?? undefined,
      limited: ![...(to ?? []), ...(cc ?? [])].some((recipient) => EVERYONE.test(recipient)),
      files: (attachment ?? []).map(({ url, name }) => ({ path: url, alt: name ?? '' })),
    }
  },
}
