import type { AlertLevel } from '../../people/notice-views.ts'
import type { PersonView } from '../../people/views.ts'
import type { AttestationView } from '../../spaces/group/dcap/policy.ts'
import type { HeaderProblem } from '../../spaces/group/header.ts'
import type { Protection } from '../../spaces/group/sgx/types.ts'

export type { QuoteView, Verdict } from '../../spaces/group/dcap/policy.ts'

export interface GroupView {
  id: string
  name: string
  members: number
  epoch: number
  /** The administrator's claim. */
  protection: Protection
  /** Whether this device has verified that claim for the current keys, or why not. */
  attestation: AttestationView
  sharesHistory: boolean
  /** The longest serving of `admins`. */
  admin: PersonView
  admins: PersonView[]
  /** Only the founder can start its counts and archives. */
  founder: PersonView
  /** Only the founder can administer a group from outside it. */
  adminIsMember: boolean
  description: string
  /** An attachment id, for `media.read`. */
  picture: string | null
  /** The ids of the pinned posts that this device has. */
  pinned: string[]
  unread: number
  alerts: AlertLevel
  /** Whether you can read and post. False after a removal, and for an administrator who stays outside. */
  member: boolean
  /** Only for an administrator: whether this device has the sealed keys, and how many people ask to join. */
  own: { hasKeys: boolean; requests: number } | null
  /** Why the newest header was refused. Until a sound one comes, nothing is sent or received. */
  problem: HeaderProblem | null
}

/** A request of ours to join a group. */
export interface AskedView {
  id: string
  /** The group's name. */
  name: string
  time: string
}

export interface LinkView {
  /** The group's name. */
  name: string
  /** The link may lead nowhere unless this profile agrees to the public network. */
  wantsPublic: boolean
}
