import type { KithEvent, NoticeKind } from '../../core/base/events.ts'

type Notice = Pick<Extract<KithEvent, { type: 'notice' }>, 'kind' | 'person' | 'post' | 'space'>

/** What has been deleted has no page, and the list of notifications still says what it was. */
const LIST = '/notices'

const toPost = ({ post }: Notice): string => (post === null ? LIST : `/post/${encodeURIComponent(post)}`)
const toGroup = ({ space }: Notice): string =>
  space === null ? LIST : `/groups/${encodeURIComponent(space)}`
const toTalk = ({ space, person }: Notice): string => `/messages/${space?.split('/')[1] ?? person}`

const PATHS: Record<NoticeKind, (notice: Notice) => string> = {
  friend: ({ person }) => `/profile/${person}`,
  request: () => '/friends',
  introduction: () => '/friends',
  message: toTalk,
  chat: toTalk,
  post: toPost,
  comment: toPost,
  reply: toPost,
  reaction: toPost,
  mention: toPost,
  event: toPost,
  'event-changed': toPost,
  'event-cancelled': toPost,
  reminder: toPost,
  'poll-stranded': toPost,
  group: toGroup,
  applicant: toGroup,
  admin: toGroup,
  'last-admin': toGroup,
  'group-deleted': () => LIST,
  retired: () => '/friends',
  'account-deleted': () => LIST,
}

/** Where a click on a desktop notification leads. */
export function noticePath(notice: Notice): string {
  return PATHS[notice.kind](notice)
}
