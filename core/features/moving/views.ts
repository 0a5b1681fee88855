import type { Published } from '../../base/route.ts'
import type { Answer, EventView } from '../posts/views.ts'
import type { Skipped } from './source.ts'

interface Counts {
  /** Which network the download is from. */
  source: string
  /** Posts that were for fewer than everyone, and so go to `me` whatever audience is chosen. */
  limited: number
  /** Posts that an earlier import has brought in. */
  already: number
  /** Those among them that get their missing files, their whole text, or a narrower audience. */
  corrected: number
  /** Posts of an earlier import that should not have come in, and are deleted. */
  removed: number
  skipped: Skipped[]
  /** Guessed encodings, and what may be wider or shorter than it was. */
  warnings: string[]
  /** What the download does not say about who could read its posts. */
  audienceNotes: string[]
}

export interface ImportPreview extends Counts {
  posts: number
  files: number
  newest: { time: string; text: string }[]
}

export interface ImportResult extends Counts, Published {
  imported: number
}

export interface ExportResult {
  posts: number
  messages: number
  files: number
  /** Files that no peer had just now. */
  skipped: Skipped[]
}

export interface ExportedFile {
  /** Relative to the export's folder. */
  file: string
  type: string
  name: string | null
  alt: string
  photo: boolean
}

export interface Named {
  id: string
  name: string
}

interface Said {
  author: Named
  time: string
  text: string
}

export type SaidWithFiles = Said & { attachments: ExportedFile[] }

export interface ExportedMessage extends SaidWithFiles {
  id: string
  replyTo: string | null
  reactions: { emoji: string; people: Named[] }[]
}

/** The contents of `kith.json`. */
export interface Exported {
  format: string
  version: number
  id: string
  name: string
  picture: ExportedFile | null
  fields: { label: string; value: string; audience: string | null }[]
  people: {
    id: string
    name: string
    relation: string
    circles: string[]
    nickname: string | null
    muted: boolean
    blocked: boolean
  }[]
  posts: (Omit<Said, 'author'> & {
    id: string
    warning: string | null
    audience: string
    attachments: ExportedFile[]
    comments: SaidWithFiles[]
    /** The id of the album that it is, or adds to. */
    album?: string | undefined
  })[]
  /** What you said under other people's posts. */
  comments: { post: string; time: string; text: string; attachments: ExportedFile[] }[]
  conversations: { with: Named; messages: ExportedMessage[] }[]
  chats: { id: string; name: string; members: Named[]; messages: ExportedMessage[] }[]
  groups: { id: string; name: string; description: string; admins: Named[] }[]
  /** Those that you made or answered. */
  events: (Pick<EventView, 'id' | 'title' | 'at' | 'place' | 'details' | 'cancelled'> &
    Record<Answer, Named[]> & { host: Named })[]
  polls: { id: string; question: string; closed: boolean; votes: Record<string, Named[]> }[]
}
