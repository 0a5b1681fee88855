import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { call } from './node.ts'
import { queries } from './queries.ts'
import type { AttachmentView, StatusView } from './types.ts'

const PHOTO_TYPES = ['image/jpeg', 'image/png', 'image/webp', 'image/gif']

export function isPhoto(attachment: AttachmentView): boolean {
  return attachment.width !== null && PHOTO_TYPES.includes(attachment.type)
}

export const isPicture = (attachment: AttachmentView): boolean =>
  isPhoto(attachment) || Boolean(attachment.clip?.width)

export const isPlayable = ({ type }: AttachmentView): boolean =>
  /^(video\/(mp4|webm|quicktime)|audio\/(mp4|webm|mpeg|ogg|wav|flac|aac))$/.test(type)

/** The host answers this in parts, as a player asks for them. */
export const mediaUrl = ({ id }: AttachmentView): string => `/media/${id}`

queries.getQueryCache().subscribe(({ type, query }) => {
  const [method] = query.queryKey as unknown[]
  const url: unknown = query.state.data
  if (type === 'removed' && method === 'media.read' && typeof url === 'string') URL.revokeObjectURL(url)
})

let goodPeers = 0
// A photo that was out of reach is fetched again whenever there is one more device that could send it.
queries.getQueryCache().subscribe(({ type, query }) => {
  if (type !== 'updated' || (query.queryKey as unknown[])[0] !== 'status' || !query.state.data) return
  const { peers, textOnly } = query.state.data as StatusView
  const gained = peers - textOnly > goodPeers
  goodPeers = peers - textOnly
  if (gained)
    void queries.refetchQueries({
      queryKey: ['media.read'],
      predicate: ({ state }) => state.status === 'error',
    })
})

// A blob shares this page's origin, so it never gets a type that could run a script.
const urlOf = (data: Uint8Array, type: string): string =>
  URL.createObjectURL(
    new Blob([data as Uint8Array<ArrayBuffer>], {
      type: PHOTO_TYPES.includes(type) ? type : 'application/octet-stream',
    }),
  )

async function fetchPhoto(id: string): Promise<string> {
  const { data, type } = await call('media.read', { id })
  return urlOf(data, type)
}

/** A large album's photos are still on their way when its post arrives. */
const PATIENTLY = {
  retry: 2,
  refetchInterval: ({ state }: { state: { status: string } }) => state.status === 'error' && 20_000,
}

export function usePhotoUrl(id: string | null): UseQueryResult<string> {
  return useQuery({
    queryKey: ['media.read', id],
    enabled: id !== null,
    ...PATIENTLY,
    queryFn: () => fetchPhoto(id ?? ''),
  })
}

/** A photo that has no preview stands for itself. A video that has none gives `null`. */
export function usePreviewUrl(picture: AttachmentView | null): UseQueryResult<string | null> {
  const id = picture?.id ?? ''
  return useQuery({
    queryKey: ['media.read', id, 'preview'],
    enabled: picture !== null,
    ...PATIENTLY,
    queryFn: async () => {
      const preview = await call('media.preview', { id })
      return preview ? urlOf(preview, 'image/webp') : picture?.clip ? null : fetchPhoto(id)
    },
  })
}
