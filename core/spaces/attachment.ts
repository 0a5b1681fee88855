import { z } from 'zod'
import { toHex } from '../base/bytes.ts'
import { format } from '../base/codec.ts'
import { hash } from '../base/crypto.ts'
import { LIMITS } from '../base/limits.ts'
import { blobRef } from '../network/blobs.ts'
import type { AttachmentView } from './views.ts'

export const PHOTO_TYPES = ['image/jpeg', 'image/png', 'image/webp', 'image/gif'] as const

const edge = z.int().positive().max(LIMITS.photoEdgePixels)
const common = {
  blob: blobRef.refine(({ size }) => size <= LIMITS.fileBytes),
  alt: z.string().max(LIMITS.altText),
}

export const attachment = z.union([
  z.object({ ...common, type: z.enum(PHOTO_TYPES), width: edge, height: edge }),
  z.object({
    ...common,
    type: z.string().regex(/^[\w.+-]{1,40}\/[\w.+-]{1,100}$/),
    name: z.string().max(LIMITS.fileName),
  }),
])
export type Attachment = z.infer<typeof attachment>
export const attachments = z.array(attachment).max(LIMITS.attachments)
export const ATTACHMENT = format('attachment', 1, attachment)

export function attachmentId(value: Attachment): string {
  return toHex(hash('attachment-id', ATTACHMENT.encode(value))).slice(0, 32)
}

/** A name that is safe to suggest for saving: no folders, and nothing that hides its real ending. */
export function plainFileName(name: string): string {
  const last = name.split(/[/\\]/).at(-1) ?? ''
  const plain = last.replace(/[\p{Cc}\p{Bidi_Control}<>:"|?*]/gu, '_').replace(/^[.\s]+/, '')
  return plain.slice(-LIMITS.fileName).toWellFormed() || 'file'
}

export function viewAttachment(value: Attachment): AttachmentView {
  const shared = { id: attachmentId(value), type: value.type, bytes: value.blob.size, alt: value.alt }
  return 'name' in value
    ? { ...shared, name: plainFileName(value.name), width: null, height: null }
    : { ...shared, name: null, width: value.width, height: value.height }
}
