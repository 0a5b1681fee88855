import { z } from 'zod'
import { bytesUpTo } from '../../base/codec.ts'
import { route } from '../../base/route.ts'
import type { AttachmentView } from '../../spaces/views.ts'
import type { Services } from './module.ts'

/** A file as someone picked it. What it is comes from its bytes; sizes are checked with a plain message later. */
export const upload = z.object({
  name: z.string(),
  data: bytesUpTo(Infinity),
  alt: z.string().default(''),
})
export type Upload = z.output<typeof upload>

export const mediaApi = {
  /** Fetches the attachment if this device does not have it yet. */
  'media.read': route({ id: z.string() }, (s: Services, i): Promise<AttachmentView & { data: Uint8Array }> =>
    s.media.read(i.id),
  ),
}
