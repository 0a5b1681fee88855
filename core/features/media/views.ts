import type { AttachmentView } from '../../spaces/views.ts'

/** A file as its readers would get it. */
export interface UploadView extends AttachmentView {
  /** Stands for it among a call's `attachments`. */
  upload: string
  /** What the sender should know before sending it. */
  notes: string[]
}
