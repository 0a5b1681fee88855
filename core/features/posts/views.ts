import type { PersonView } from '../../people/views.ts'
import type { Place } from '../../spaces/space.ts'
import type { AttachmentView, Waiting } from '../../spaces/views.ts'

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
  group: Place['group']
  /** Only on your own posts. `readers` counts who can read it today. `state` is that of its least stored part. */
  own: { audience: string; readers: number; state: 'waiting' | 'stored'; waiting?: Waiting } | null
}

/** What anyone can fetch of a wall. */
export interface InspectView {
  envelopes: { bytes: number; hex: string }[]
}
