import type { NoticeKind } from '../../core/base/events.ts'

const ON_THEIR_OWN = {
  reminder: 'An event is coming up',
  'last-admin': 'You still run a group, because its other administrators left too',
  'poll-stranded': 'Your poll has lost a computer that counts it, and you can ask it again',
}

const AFTER_A_NAME: Record<Exclude<NoticeKind, keyof typeof ON_THEIR_OWN>, string> = {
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
  admin: 'made you an administrator of a group',
  'group-deleted': 'deleted a group',
  retired: 'has given up their identity, which may have been stolen',
  'account-deleted': 'has deleted their account',
}

/** A notice in words, for the desktop and the terminal. The body follows the title. */
export function noticeWords(kind: NoticeKind, name: string): { title: string; body: string } {
  return kind === 'reminder' || kind === 'last-admin' || kind === 'poll-stranded'
    ? { title: ON_THEIR_OWN[kind], body: '' }
    : { title: name, body: AFTER_A_NAME[kind] }
}
