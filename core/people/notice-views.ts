import type { NoticeKind } from '../base/events.ts'
import type { PersonView } from './views.ts'

export interface NoticeView {
  id: string
  kind: NoticeKind
  person: PersonView
  time: string
  post: string | null
  /** The start of what was written, or the emoji of a reaction. */
  excerpt: string
  unread: boolean
}

export interface UnreadView {
  feed: number
  messages: number
  notices: number
  requests: number
  /** Friends who wait for our consent to compare contacts or interests. */
  comparisons: number
}
