/** The node's views under one roof, so that screens need not know its folders. */
import type { Shell } from '../../bridge.ts'

export type * from '../../../core/features/posts/views.ts'
export type * from '../../../core/people/views.ts'
export type * from '../../../core/features/groups/views.ts'
export type * from '../../../core/spaces/views.ts'
export type * from '../../../core/features/chat/views.ts'
export type * from '../../../core/people/notice-views.ts'
export type * from '../../../core/features/profiles/views.ts'
export type * from '../../../core/features/archives/views.ts'
export type * from '../../../core/features/threads/views.ts'
export type * from '../../../core/features/albums/views.ts'
export type * from '../../../core/features/media/views.ts'
export type * from '../../../core/views.ts'

/** Where something new goes: to an audience, or into a group or a chat. */
export interface Destination {
  to?: string
  group?: string
  chat?: string
}

export type ShellState = Awaited<ReturnType<Shell['state']>>
