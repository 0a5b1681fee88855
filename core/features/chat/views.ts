import type { PersonView } from '../../people/views.ts'
import type { AttachmentView, ReactionView, Waiting } from '../../spaces/views.ts'

export interface MessageView {
  id: string
  author: PersonView
  time: string
  text: string
  attachments: AttachmentView[]
  /**
   * Only on your own: still on this device, stored with peers, or received by the friend's device. `missed` means that
   * you had been removed from the chat, so that nobody else shows it.
   */
  state: 'waiting' | 'stored' | 'delivered' | 'missed' | null
  waiting?: Waiting
  edited: boolean
  forwarded: boolean
  /** What it answers. Only the id is known of a message that has been deleted, or is from before you joined. */
  replyTo: { id: string; author?: PersonView; text?: string } | null
  reactions: ReactionView[]
  /** It is an event or an open poll, which `posts.get` has under the same id. The text is its title or question. */
  isPost: boolean
  deleted: false
}

export type DeletedView = Pick<MessageView, 'id' | 'author' | 'time'> & { deleted: true; text?: undefined }

/** Oldest first. */
export interface PageView {
  messages: (MessageView | DeletedView)[]
  hasEarlier: boolean
  hasLater: boolean
}

export interface ConversationView {
  person: PersonView
  last: MessageView
  unread: number
}

/** A chat, or the conversation with one friend, whose id it then has. */
export interface ChatView {
  id: string
  name: string
  /** Set for a conversation with one friend. */
  person: PersonView | null
  /** You too. Once you are out of a chat, none. */
  members: PersonView[]
  /** Whether you can write. */
  member: boolean
  /** The members whose Kith is too old for this chat, or in a conversation for anything but plain messages. */
  outdated: PersonView[]
  muted: boolean
  unread: number
  last: MessageView | DeletedView | null
  /** Of the last message or change. */
  time: string | null
}

/** Something that was done to a chat while you were in it. Someone who removes themselves has left. */
export interface ChangeView {
  id: string
  by: PersonView
  time: string
  isFirst: boolean
  added: PersonView[]
  removed: PersonView[]
  name: string | null
}

export interface HitView {
  chat: Pick<ChatView, 'id' | 'name' | 'person'>
  message: MessageView
}
