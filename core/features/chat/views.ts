import type { PersonView } from '../../people/views.ts'
import type { AttachmentView, Waiting } from '../../spaces/views.ts'

export interface MessageView {
  id: string
  author: PersonView
  time: string
  text: string
  attachments: AttachmentView[]
  /** Only on your own: still on this device, stored with peers, or received by the friend's device. */
  state: 'waiting' | 'stored' | 'delivered' | null
  waiting?: Waiting
}

export interface ConversationView {
  person: PersonView
  last: MessageView
  unread: number
}
