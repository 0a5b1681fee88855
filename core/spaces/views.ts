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
}
