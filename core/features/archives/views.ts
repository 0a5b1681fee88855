import type { PersonView } from '../../people/views.ts'
import type { HelperView } from '../helpers/views.ts'
import type { Preset } from '../../roles/archive/presets.ts'
import type { Settings } from '../../roles/archive/settings.ts'

/** Something to say about one file, row or message. */
export interface Remark {
  item: string
  reason: string
}

export interface Piece {
  text: string
  hit: boolean
}

export interface FoundView {
  /** In an archive of posts, the post's id. */
  id: string
  title: string
  /** A post's content warning, which its title has too. */
  warning: string | null
  text: string
  time: string | null
  /** Only when asked for, and empty under a warning. */
  excerpt?: Piece[]
}

export interface ArchiveView {
  id: string
  name: string
  owner: PersonView
  holds: 'posts' | 'files'
  settings: Settings
  /** `null` when single switches were set. */
  preset: Preset | null
  index: HelperView
  router: HelperView | null
  own: OwnArchiveView | null
}

export interface OwnArchiveView {
  /** An audience, or the name of a group. */
  audience: string
  group: string | null
  documents: number
  /** Everyone in the audience, and whether they can search. */
  people: (PersonView & { access: 'yes' | 'revoked' | 'no-history' })[]
  /** What has yet to reach a helper, and is tried again by itself. */
  waiting: { access: boolean; documents: boolean }
  /** Why, as far as this node has seen since it started. */
  problem: string | null
  /** A helper is gone. The archive moves by itself as soon as others are free. */
  stranded: boolean
  /** Helpers that are run by the owner or by someone who can search, and so learn more than they should. */
  insiders: HelperView[]
}
