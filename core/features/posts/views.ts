import type { PersonView } from '../../people/views.ts'
import type { Place } from '../../spaces/space.ts'
import type { AttachmentView, ReactionView, Waiting } from '../../spaces/views.ts'

export type Answer = 'yes' | 'no' | 'maybe'

export interface EventView extends Record<Answer, PersonView[]> {
  id: string
  title: string
  at: string
  place: string | null
  details: string
  cancelled: boolean
  host: PersonView
  mine: Answer | null
}

export interface OpenPollView {
  id: string
  open: true
  question: string
  options: string[]
  /** Whether one person may choose more than one option. */
  several: boolean
  closed: boolean
  voters: number
  counts: Record<string, number>
  /** Who chose each option. */
  votes: Record<string, PersonView[]>
  mine: string[]
  /** The author closed the poll before your latest vote reached them. */
  missed: boolean
}

export interface PostView {
  id: string
  author: PersonView
  time: string
  /** Light Markdown. */
  text: string
  warning: string | null
  attachments: AttachmentView[]
  /** `text` is the exact piece of the post, such as `@Ada`, that names the person. */
  mentions: { id: string; text: string }[]
  /** Only on a poll, whose question is the text. */
  poll?: { options: string[] }
  event?: EventView
  openPoll?: OpenPollView
  /** On an album, whose name is the text, and on a post that adds to one. */
  album?: { id: string }
  /** It was written elsewhere, so its text is not Markdown. */
  imported?: true
  /** It mentions everyone in its group. */
  everyone?: true
  edited: boolean
  public: boolean
  unread: boolean
  comments: number
  reactions: ReactionView[]
  /** Only on a post to a group. `administered` says that you may remove it. */
  group: Place['group']
  /** Only on a post in a chat or a conversation. */
  chat?: { id: string; name: string }
  /** Only on your own posts. `readers` counts who can read it today. `state` is that of its least stored part, and `percent` how much of its waiting files is out. */
  own: {
    audience: string
    readers: number
    state: 'waiting' | 'stored'
    waiting?: Waiting
    percent?: number
  } | null
}

/** What anyone can fetch of a wall. */
export interface InspectView {
  envelopes: { bytes: number; hex: string }[]
}
