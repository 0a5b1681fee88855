import type { PersonView } from '../people/views.ts'

export interface AttachmentView {
  id: string
  /** `image/jpeg`, `image/png`, `image/webp` or `image/gif` for a photo; otherwise the sender's claim. */
  type: string
  bytes: number
  /** Photos have no name. */
  name: string | null
  alt: string
  /** Both are set for a photo, and only for a photo. */
  width: number | null
  height: number | null
  /** Set for a video or a recording that has been cleaned. Sound alone has a width and height of 0. */
  clip?: { width: number; height: number; ms: number }
}

/**
 * Why something of ours is not stored. `unsent`: no other node has its words. `files`: none has all of its files.
 * `elsewhere`: its files came from another device of ours, and have not all been found on the network.
 */
export type Waiting = 'unsent' | 'files' | 'elsewhere'

export interface ReactionView {
  emoji: string
  count: number
  mine: boolean
  people: PersonView[]
}
