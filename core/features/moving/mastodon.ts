import { compile } from 'html-to-text'
import { z } from 'zod'
import { LIMITS } from '../../base/limits.ts'
import { eachRecord, unreadable, type Outcome, type Source } from './source.ts'

const EVERYONE = /^(https:\/\/www\.w3\.org\/ns\/activitystreams#|as:)?Public$/

const recipients = z.union([z.array(z.string()), z.string().transform((one) => [one])]).nullish()
const activity = z.object({ id: z.string().optional(), type: z.string(), object: z.unknown() })
const note = z.object({
  id: z.string(),
  published: z.string().transform(Date.parse).pipe(z.number()),
  updated: z.string().transform(Date.parse).pipe(z.int().positive()).optional().catch(undefined),
  content: z.string().nullish(),
  summary: z.string().nullish(),
  sensitive: z.boolean().nullish(),
  to: recipients,
  cc: recipients,
  oneOf: z.array(z.object({ name: z.string() })).nullish(),
  anyOf: z.array(z.object({ name: z.string() })).nullish(),
  attachment: z.array(z.object({ url: z.string(), name: z.string().nullish() })).nullish(),
})

const textOf = compile({
  wordwrap: false,
  // Mastodon shows spaces and line ends as they were typed.
  whitespaceCharacters: '',
  limits: { maxDepth: LIMITS.htmlDepth },
  formatters: {
    // A mention shows only a name. Its server is in its address.
    mention(element, walk, builder) {
      walk(element.children, builder)
      const url = URL.parse((element.attribs as Record<string, string>).href ?? '')
      const name = (node: typeof element): string => node.data ?? node.children.map(name).join('')
      if (url && /^@[^@]+$/.test(name(element))) builder.addInline(`@${url.hostname}`)
    },
  },
  selectors: [
    { selector: 'a', format: 'inline' },
    {
      selector: 'a[href^=http]',
      format: 'anchor',
      options: { linkBrackets: ['(', ')'], hideLinkHrefIfSameAsText: true },
    },
    { selector: 'a.mention', format: 'mention' },
    { selector: 'a.hashtag', format: 'inline' },
    { selector: 'ul', format: 'unorderedList', options: { itemPrefix: '- ' } },
    ...['blockquote', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({
      selector,
      format: 'paragraph',
    })),
    ...['img', 'hr'].map((selector) => ({ selector, format: 'skip' })),
  ],
})

function readPost(record: unknown, place: string): Outcome {
  const outer = activity.safeParse(record)
  if (!outer.success) return unreadable(place, outer.error)
  const { id: item = place, type, object } = outer.data
  if (type === 'Announce')
    return { item, reason: "It is a boost, and the archive has only a link to the other person's post." }
  const inner = note.safeParse(object)
  if (type !== 'Create' || !inner.success)
    return inner.error ? unreadable(item, inner.error) : { item, reason: 'It is not a post.' }
  const { id, published, updated, content, summary, sensitive, to, cc, oneOf, anyOf, attachment } = inner.data
  const choices = (oneOf ?? anyOf ?? []).map(({ name }) => `\n- ${name}`).join('')
  return {
    key: id,
    time: published,
    edited: updated,
    text: textOf(content ?? '').trim() + (choices && `\n${choices}`),
    warning: summary || (sensitive && attachment?.length ? 'Sensitive content' : undefined),
    limited: ![...(to ?? []), ...(cc ?? [])].some((recipient) => EVERYONE.test(recipient)),
    files: (attachment ?? []).map(({ url, name }) => ({ path: url, alt: name ?? '' })),
  }
}

export const mastodon: Source = {
  name: 'Mastodon',
  files: /(^|\/)outbox\.json$/i,
  records: (json) => z.object({ orderedItems: z.array(z.unknown()) }).safeParse(json).data?.orderedItems,
  read: (files) => eachRecord(files, readPost),
}
