/** An export as one page that any browser opens, with no script and nothing from elsewhere. */
import { escapeUTF8 as text } from 'entities'
import { marked, unmarked } from './marked.ts'
import type { Exported, ExportedFile, Named, SaidWithFiles } from './views.ts'

const STYLE = `
body { font: 16px/1.5 system-ui; max-width: 42rem; margin: 2rem auto; padding: 0 1rem; color-scheme: light dark }
article { border-top: 1px solid #8886; padding: .75rem 0 } p { white-space: pre-wrap; overflow-wrap: anywhere; margin: .3rem 0 }
img { max-width: 100%; border-radius: .5rem } small { opacity: .75 } blockquote { margin: .5rem 0 .5rem 1.5rem }
ul { list-style: none; padding-inline-start: 1rem } pre { white-space: pre-wrap } .quote { border-inline-start: 3px solid #8886; padding-inline-start: .75rem }`

const files = (all: ExportedFile[]): string =>
  all
    .map(({ file, photo, name, alt }) =>
      photo
        ? `<img loading="lazy" src="${text(file)}" alt="${text(alt)}">`
        : `<p><a download href="${text(file)}">${text(name ?? file)}</a></p>`,
    )
    .join('')

const said = (who: string, time: string, words: string, show = marked): string =>
  `<small><bdi>${text(who)}</bdi> · ${text(time.slice(0, 16).replace('T', ' '))} UTC</small>${show(words)}`

const message = ({ author, time, text: words, attachments }: SaidWithFiles): string =>
  `<article>${said(author.name, time, words)}${files(attachments)}</article>`

const lists = (all: Record<string, Named[]>): string =>
  Object.entries(all)
    .map(
      ([label, people]) =>
        `<p dir="auto"><b>${text(label)}:</b> ${text(people.map(({ name }) => name).join(', '))}</p>`,
    )
    .join('')

function event({
  title,
  at,
  place,
  details,
  cancelled,
  host,
  yes,
  no,
  maybe,
}: Exported['events'][number]): string {
  const heading = [cancelled ? `${title} (cancelled)` : title, place].filter(Boolean).join('\n')
  return `<article>${said(host.name, at, heading, unmarked)}${marked(details)}${lists({ Yes: yes, Maybe: maybe, No: no })}</article>`
}

const section = (title: string, parts: string[]): string =>
  parts.length > 0 ? `<h2>${text(title)}</h2>\n${parts.join('\n')}\n` : ''

/** `imported` has the ids of the posts that came from another network, whose text has no marks. */
export function pageOf(
  {
    name,
    id,
    picture,
    fields,
    people,
    posts,
    comments,
    conversations,
    chats,
    groups,
    events,
    polls,
  }: Exported,
  imported: Set<string>,
): string {
  const post = ({
    id,
    audience,
    time,
    warning,
    text: words,
    attachments,
    comments,
  }: Exported['posts'][number]): string => {
    const remarks = comments.map(
      (each) =>
        `<blockquote>${said(each.author.name, each.time, each.text)}${files(each.attachments)}</blockquote>`,
    )
    const body =
      said(`To ${audience}`, time, words, imported.has(id) ? unmarked : marked) +
      files(attachments) +
      remarks.join('')
    return `<article>${warning ? `<details><summary>${text(warning)}</summary>${body}</details>` : body}</article>`
  }
  return [
    '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'">`,
    `<title>${text(name)}</title><style>${STYLE}</style>`,
    `<h1 dir="auto">${text(name)}</h1><small>${text(id)}</small><p>${files(picture ? [picture] : [])}</p>`,
    ...fields.map(({ label, value }) => `<b dir="auto">${text(label)}:</b>${marked(value)}`),
    section('Posts', posts.map(post)),
    section(
      'Comments',
      comments.map(
        (each) => `<article>${said(name, each.time, each.text)}${files(each.attachments)}</article>`,
      ),
    ),
    section(
      'People',
      people.map(
        (each) =>
          `<p><bdi>${text(each.name)}</bdi> <small>${text([each.relation, ...each.circles].join(', '))}</small></p>`,
      ),
    ),
    section(
      'Groups',
      groups.map(
        (each) => `<article><b dir="auto">${text(each.name)}</b>${marked(each.description)}</article>`,
      ),
    ),
    section('Events', events.map(event)),
    section(
      'Open polls',
      polls.map(
        ({ question, votes }) => `<article><p dir="auto">${text(question)}</p>${lists(votes)}</article>`,
      ),
    ),
    ...conversations.map((each) => section(`Messages with ${each.with.name}`, each.messages.map(message))),
    ...chats.map((each) => section(`The chat ${each.name}`, each.messages.map(message))),
  ].join('\n')
}
