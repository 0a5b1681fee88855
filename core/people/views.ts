import type { InviteReach } from '../network/views.ts'

export interface PersonView {
  id: string
  /** The nickname given on this account, or else the name that the person chose. */
  name: string
  /** An attachment id, for `media.read`. */
  avatar: string | null
  /** A stranger's name is only their own claim. */
  relation: 'me' | 'friend' | 'following' | 'stranger'
}

export interface FriendView extends PersonView {
  circles: string[]
  /** We accepted their invite, and their device has not answered yet. */
  pending: boolean
  muted: boolean
  /** What they called themselves before, for a month after this device saw the change. */
  formerName: string | null
}

export interface ContactView extends FriendView {
  /** The name that the person chose, whatever their nickname here. */
  ownName: string
  nickname: string | null
  blocked: boolean
  /** 60 digits in groups of five, the same on both sides. Only friends have one. */
  safetyNumber: string | null
  /** The safety number was compared. */
  verified: boolean
  /** Their owner has given this identity up. */
  retired: 'retired' | 'deleted' | null
}

export interface AudienceView {
  public: boolean
  /** Everyone who is given a key. Someone `pending` has not answered, but may be reading already. */
  people: (PersonView & Pick<FriendView, 'pending'>)[]
}

/** Someone who turned us down after we accepted their invite, or had cancelled it. */
export interface DeclinedView {
  id: string
  name: string
  time: string
}

/** Someone who answered an invite that did not complete by itself, or a link to a group. */
export interface RequestView {
  id: string
  name: string
  time: string
}

/** Someone who could be a friend. With none of `metIn`, `introducedBy` and `replaces`, they answered an invite. */
export interface FriendRequestView extends RequestView {
  /** False when the invite that they used does not share earlier posts. */
  history: boolean
  /** A thread goes by the name of its post's author. */
  metIn?: { kind: 'chat' | 'group' | 'thread'; name: string }
  introducedBy?: PersonView
  /** The retired identity whose place they ask for. A thief can ask too, so `words` must be compared over a call. */
  replaces?: string
  words?: string
}

export interface CircleView {
  /** Stays the same through a change of name. */
  id: string
  name: string
  members: string[]
  /** Friends who were once taken out, and so get no history unless it is asked for. */
  former: string[]
}

/** An invite, or a link to a group, that can still be used. */
export interface OpenInviteView {
  id: string
  made: string
  expires: string
}

export interface InviteView extends InviteReach {
  /** For changing or cancelling it. */
  id: string
  /** One line of text, which is also a `kith://` link. */
  invite: string
  expires: string
}

/** Whose an invite or a link is. */
export interface InviterView {
  id: string
  name: string
  /** It may lead nowhere unless this profile agrees to the public network. */
  wantsPublic: boolean
}
