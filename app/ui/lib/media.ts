import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { call, withShell } from './node.ts'
import { queries } from './queries.ts'
import type { AttachmentView, StatusView } from './types.ts'

export const PHOTO_TYPES = ['image/jpeg', 'image/png', 'image/webp', 'image/gif']

export function isPhoto(attachment: AttachmentView): boolean {
  return attachment.width !== null && PHOTO_TYPES.includes(attachment.type)
}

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

export function usePhotoUrl(id: string | null): UseQueryResult<string> {
  return useQuery({
    queryKey: ['media.read', id],
    enabled: id !== null,
    retry: 2,
    queryFn: async () => {
      const { data, type } = await call('media.read', { id: id ?? '' })
      // A blob shares this page's origin, so it never gets a type that could run a script.
      const safe = PHOTO_TYPES.includes(type) ? type : 'application/octet-stream'
      return URL.createObjectURL(new Blob([data as Uint8Array<ArrayBuffer>], { type: safe }))
    },
  })
}

export async function saveAttachment(attachment: AttachmentView): Promise<void> {
  const { data } = await call('media.read', { id: attachment.id })
  const name = attachment.name ?? `photo.${attachment.type.replace('image/', '').replace('jpeg', 'jpg')}`
  await withShell((shell) => shell.saveFile(name, data))
}
