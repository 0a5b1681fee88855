/** How posts, comments and messages read in a terminal. */
import type { DeletedView, MessageView } from '../../core/features/chat/views.ts'
import type { EventView, OpenPollView, PostView } from '../../core/features/posts/views.ts'
import type { CommentView } from '../../core/features/threads/views.ts'
import type { PersonView } from '../../core/people/views.ts'
import type { AttachmentView, ReactionView, Waiting } from '../../core/spaces/views.ts'
import { visible, type Line } from './terminal.ts'

const INDENT = '  '
/** Commands take any start of a post's id that matches only one. */
const SHORT_ID = 8
/** How many of those who gave a reaction are named. */
const NAMED = 5

const WAITING: Record<Waiting, string> = {
  unsent: 'waiting for a peer',
  files: 'its files are only on this device',
  elsewhere: 'its files may be only on your other device',
}

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID)
}

export function count(n: number, one: string, many = `${one}s`): string {
  // The first use of a locale loads its data, which a short command would notice.
  return `${n < 1000 ? n : n.toLocaleString('en')} ${n === 1 ? one : many}`
}

export function size(bytes: number): string {
  if (bytes < 1024) return count(bytes, 'byte')
  if (bytes >= 2 ** 30) return `${(bytes / 2 ** 30).toFixed(1)} GiB`
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`
}

export function when(time: string): string {
  return time.replace(/\.\d+Z$/, 'Z')
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' · ')
}

/** Anyone can call themselves anything, so a name that is not a friend's comes with the start of its id. */
export function nameOf({ id, name, relation }: PersonView): string {
  return relation === 'me' || relation === 'friend' ? name : `${name} (${id.slice(0, 14)}…, not a friend)`
}

/** Every line is set in, so that none can pass for the heading of someone else's post. */
export function indented(text: string, indent = INDENT): string[] {
  return text === '' ? [] : text.split(/\r?\n/).map((line) => indent + line)
}

export function table(rows: string[][], right: number[] = []): string[] {
  const cells = rows.map((row) => row.map(visible))
  const widths = (cells[0] ?? []).map((_, at) => Math.max(...cells.map((row) => row[at]?.length ?? 0)))
  const pad = (cell: string, at: number): string =>
    right.includes(at) ? cell.padStart(widths[at] ?? 0) : cell.padEnd(widths[at] ?? 0)
  return cells.map((row) => row.map(pad).join('  ').trimEnd())
}

export function peopleLines(people: { id: string; name: string }[]): string[] {
  return table(people.map(({ id, name }) => [name, id]))
}

function names(people: PersonView[], most = Infinity): string {
  return [...people.slice(0, most).map(({ name }) => name), ...(people.length > most ? ['…'] : [])].join(', ')
}

/** The time is in this computer's zone, which it names. */
export function eventLines({ at, place, details, cancelled, yes, maybe, no }: EventView): string[] {
  const time = new Date(at).toLocaleString('en-GB', { dateStyle: 'full', timeStyle: 'long' })
  const lists = Object.entries({ Yes: yes, Maybe: maybe, No: no }).filter(([, people]) => people.length > 0)
  return [
    joined(cancelled && 'Cancelled', time, place),
    details,
    ...lists.map(([answer, people]) => `${answer}: ${names(people)}`),
  ].flatMap((line) => indented(line))
}

export function openPollLines({ options, votes, voters, closed, several, missed }: OpenPollView): string[] {
  const rows = options.map((option) => [
    ' ',
    option,
    String(votes[option]?.length ?? 0),
    names(votes[option] ?? []),
  ])
  const state = joined(
    closed ? 'Closed' : 'Open poll',
    several && 'several choices',
    count(voters, 'voter'),
    missed && 'your last vote came too late',
  )
  return [...table(rows, [2]), ...indented(state)]
}

function reactions(all: ReactionView[]): string {
  return all.map(({ emoji, count, people }) => `${emoji} ${count} (${names(people, NAMED)})`).join('  ')
}

export function attachmentLine({ id, type, bytes, name, alt, width, height, clip }: AttachmentView): string {
  const kind = clip
    ? `${clip.width ? 'video' : 'sound'} of ${Math.ceil(clip.ms / 1000)} s`
    : width === null
      ? 'file'
      : `photo ${width}×${height}`
  return `${INDENT}[${joined(kind, name, alt, type, size(bytes), id)}]`
}

export function postLines(post: PostView & { matches?: CommentView[] }): Line[] {
  const { own, comments } = post
  const details = joined(
    when(post.time),
    shortId(post.id),
    (post.group ?? post.chat)
      ? `in ${(post.group ?? post.chat)?.name}`
      : own
        ? `to ${own.audience}`
        : post.public && 'public',
    post.edited && 'edited',
    own?.waiting && WAITING[own.waiting],
  )
  return [
    { title: nameOf(post.author), details },
    ...indented(post.warning ? `Content warning: ${post.warning}` : ''),
    ...indented(post.text),
    ...indented(post.poll ? `Poll: ${post.poll.options.join(' · ')}` : ''),
    ...(post.event ? eventLines(post.event) : []),
    ...(post.openPoll ? openPollLines(post.openPoll) : []),
    ...post.attachments.map(attachmentLine),
    ...(post.matches ?? []).flatMap(({ author, text }) => indented(`Comment by ${nameOf(author)}: ${text}`)),
    ...indented(joined(reactions(post.reactions), comments > 0 && count(comments, 'comment'))),
    '',
  ]
}

export function feedLines(posts: PostView[]): Line[] {
  return posts.flatMap(postLines)
}

export function commentLines(comments: CommentView[]): Line[] {
  const authors = new Map(comments.map(({ id, author }) => [id, author.name]))
  return comments.flatMap((comment) => {
    const details = joined(
      when(comment.time),
      comment.id,
      comment.parent !== null && `answers ${authors.get(comment.parent) ?? 'a comment'}`,
      comment.edited && 'edited',
      comment.hidden && 'hidden',
      comment.state === 'waiting' && 'waiting for a peer',
    )
    const body = [
      ...indented(comment.text),
      ...comment.attachments.map(attachmentLine),
      ...indented(reactions(comment.reactions)),
    ]
    return [{ title: nameOf(comment.author), details }, ...body, '']
  })
}

export function messageLines(message: MessageView | DeletedView, chat?: string): Line[] {
  const [title, about] = [
    nameOf(message.author),
    joined(when(message.time), shortId(message.id), chat && `in ${chat}`),
  ]
  if (message.deleted) return [{ title, details: joined(about, 'deleted') }, '']
  const { replyTo, state, edited, forwarded, isPost } = message
  const details = joined(
    about,
    replyTo && `answers ${replyTo.author?.name ?? 'an earlier message'}`,
    isPost && 'an event or a poll, see "kith show"',
    forwarded && 'forwarded',
    edited && 'edited',
    state === 'missed' ? 'reached nobody, as you had been removed' : state,
  )
  return [
    { title, details },
    ...indented(message.text),
    ...message.attachments.map(attachmentLine),
    ...indented(reactions(message.reactions)),
    '',
  ]
}

export function phraseLines(phrase: string): string[] {
  return [
    'Your recovery phrase:',
    '',
    `  ${phrase}`,
    '',
    'Write it down and keep it secret. It is the only way back in, and it opens everything.',
  ]
}
