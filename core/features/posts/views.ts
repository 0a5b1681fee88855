import type { PersonView } from '../../people/views.ts'
import type { Waiting } from '../keeping/views.ts'
import type { AttachmentView } from '../../spaces/views.ts'

export interface ReactionView {
  emoji: string
  count: number
  mine: boolean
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
  edited: boolean
  public: boolean
  unread: boolean
  comments: number
  reactions: ReactionView[]
  /** Only on a post to a group. `administered` says that you may remove it. */
  group: { id: string; name: string; administered: boolean } | null
  /** Only on your own posts. `readers` counts who can read it today. `state` is that of its least stored part. */
  own: { audience: string; readers: number; state: 'waiting' | 'stored'; waiting?: Waiting } | null
}

/** Who can open one of your posts today. */
export interface ReadersView {
  public: boolean
  /** `current` is false for someone who has since left the audience, but still has the key. */
  people: (PersonView & { current: boolean })[]
}

/** What anyone can fetch of a wall. */
export interface InspectView {
  envelopes: { bytes: number; hex: string }[]
}
