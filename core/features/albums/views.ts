import type { PersonView } from '../../people/views.ts'
import type { AttachmentView } from '../../spaces/views.ts'

/** A photo or a video, with the post or message that brought it. Its `alt` is its caption. */
export interface PictureView extends AttachmentView {
  author: PersonView
  time: string
  /** The id of that post or message. */
  item: string
  /** The content warning that it is behind. */
  warning: string | null
}

export interface AlbumSummary {
  id: string
  name: string
  owner: PersonView
  time: string
  count: number
  cover: AttachmentView | null
  /** The group or chat that it is in, all of whose members can add to it. */
  place: string | null
  canAdd: boolean
}

export interface AlbumView extends AlbumSummary {
  /** In the order in which they were added. */
  attachments: PictureView[]
}

export interface PicturesView {
  pictures: PictureView[]
  /** The `after` of the next page, if there is one. */
  next: string | null
}
