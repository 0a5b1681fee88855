import { z } from 'zod'
import { toHex } from '../base/bytes.ts'
import { count, format } from '../base/codec.ts'
import { hash } from '../base/crypto.ts'
import { LIMITS } from '../base/limits.ts'
import { blobRef, fileRef, type BlobRef } from '../network/blobs.ts'
import type { AttachmentView } from './views.ts'

export const PHOTO_TYPES = ['image/jpeg', 'image/png', 'image/webp', 'image/gif'] as const

const edge = z.int().positive().max(LIMITS.photoEdgePixels)
const longEdge = z.int().positive().max(LIMITS.photoLongestPixels)
const common = {
  blob: blobRef.refine(({ size }) => size <= LIMITS.fileBytes),
  alt: z.string().max(LIMITS.altText),
  preview: blobRef.refine(({ size }) => size <= LIMITS.previewBytes).optional(),
}
const file = {
  type: z.string().regex(/^[\w.+-]{1,40}\/[\w.+-]{1,100}$/),
  name: z.string().max(LIMITS.fileName),
}

/** 0.1.0 drops a whole post for a size beyond its limits, so larger ones are in fields that it passes over. */
export const attachment = z.union([
  z.object({
    ...common,
    type: z.enum(PHOTO_TYPES),
    width: edge,
    height: edge,
    /** The true size, of which `width` and `height` then give only the shape. */
    pixels: z.object({ width: longEdge, height: longEdge }).optional(),
  }),
  z.object({
    ...common,
    ...file,
    /** The true file, for which the other fields then describe a note that says to update. */
    large: z.object({ ...file, blob: fileRef }).optional(),
    clip: z.object({ width: count, height: count, ms: count }).optional(),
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

export const contentOf = (value: Attachment): BlobRef =>
  ('name' in value && value.large ? value.large : value).blob

export const blobsOf = (value: Attachment): BlobRef[] => [
  ...new Set([value.blob, contentOf(value), value.preview ?? value.blob]),
]

export function viewAttachment(value: Attachment): AttachmentView {
  const shared = { id: attachmentId(value), bytes: contentOf(value).size, alt: value.alt }
  if (!('name' in value)) {
    const { width, height } = value.pixels ?? value
    return { ...shared, type: value.type, name: null, width, height }
  }
  const [{ type, name }, { clip }] = [value.large ?? value, value]
  return { ...shared, type, name: plainFileName(name), width: null, height: null, ...(clip && { clip }) }
}
