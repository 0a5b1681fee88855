import type { PersonView } from '../../people/views.ts'
import type { AttachmentView, ReactionView } from '../../spaces/views.ts'

export interface CommentView {
  id: string
  author: PersonView
  time: string
  text: string
  /** The comment that this one answers. */
  parent: string | null
  attachments: AttachmentView[]
  /** As on a post. */
  mentions: { id: string; text: string }[]
  edited: boolean
  reactions: ReactionView[]
  /** Only the post's author is shown hidden comments. */
  hidden: boolean
  state: 'waiting' | 'stored'
}

export interface ThreadView {
  /** To you: a thread that is kept to the author's friends is closed to everyone else. */
  closed: boolean
  friendsOnly: boolean
  /** False once a long thread has been closed, and for a stranger to a thread of friends. */
  takesReactions: boolean
  /** Oldest first, and every answer after what it answers. */
  comments: CommentView[]
  /** Your own comments that did not get into the thread, so that no other reader sees them. */
  missed: Pick<CommentView, 'id' | 'time' | 'text'>[]
  /** Your own comments that the post's author has hidden from other readers. */
  hiddenByAuthor: Pick<CommentView, 'id' | 'time' | 'text'>[]
}
