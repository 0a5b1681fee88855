import type { NoticeKind } from '../../core/base/events.ts'

/** Each follows a person's name, on the desktop and in the terminal. */
export const NOTICE_WORDS: Record<NoticeKind, string> = {
  friend: 'is now your friend',
  request: 'would like to be your friend',
  comment: 'commented on a post',
  reply: 'answered your comment',
  reaction: 'reacted to what you wrote',
  mention: 'mentioned you',
  group: 'added you to a group',
  applicant: 'asks to join your group',
  message: 'sent you a message',
  post: 'posted in a group',
  chat: 'added you to a chat',
  introduction: 'introduced you to their friends',
  event: 'invited you to an event',
  'event-changed': 'changed the time or place of an event',
  'event-cancelled': 'cancelled an event',
  reminder: 'has an event that is coming up',
  admin: 'made you an administrator of a group',
  'group-deleted': 'deleted a group',
}
