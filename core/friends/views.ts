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
}

/** Someone who answered an invite that another person had already used. */
export interface RequestView {
  id: string
  name: string
  time: string
}

export interface CircleView {
  name: string
  members: string[]
  /** Friends who were once taken out, and so get no history unless it is asked for. */
  former: string[]
}

export interface InviteView extends InviteReach {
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
