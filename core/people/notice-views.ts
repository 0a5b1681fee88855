import type { NoticeKind } from '../base/events.ts'
import type { PersonView } from './views.ts'

/** `mentions` keeps quiet about new posts and messages. `off` shows nothing on the desktop at all. */
export type AlertLevel = 'all' | 'mentions' | 'off'

export interface NoticeView {
  id: string
  kind: NoticeKind
  person: PersonView
  time: string
  post: string | null
  /** The group's id, or `chat/` and the chat's. */
  space: string | null
  /** The start of what was written, or the emoji of a reaction. */
  excerpt: string
  unread: boolean
}

export interface UnreadView {
  feed: number
  /** Not those of muted conversations. */
  messages: number
  /** Posts in groups, which `feed` counts too. */
  groups: number
  notices: number
  requests: number
  /** Friends who wait for our consent to compare contacts or interests. */
  comparisons: number
}
