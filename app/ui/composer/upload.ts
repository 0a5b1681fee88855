/** Hands a picked file to the node, which checks and cleans it at once. */
import pLimit from 'p-limit'
import { call, codeOf, quietly } from '../lib/node.ts'
import type { UploadView } from '../lib/types.ts'
import { t } from '../lib/i18n.ts'

const PART_BYTES = 2 ** 20
/** One is read while the node cleans the other. */
const inTurn = pLimit(2)

export type Prepared = UploadView & { isShrunk?: true }

interface Options {
  fullQuality: boolean
  signal: AbortSignal
  onProgress: (share: number) => void
}

/** Runs `fill` on a new upload, which is dropped unless that resolves to a result. */
async function withUpload<T>(file: File, fill: (upload: string) => Promise<T>): Promise<T> {
  const { upload } = await call('uploads.begin', { name: file.name, bytes: file.size })
  let result: T | undefined
  try {
    return (result = await fill(upload))
  } finally {
    if (!result) quietly(call('uploads.discard', { upload }))
  }
}

async function send(file: File, { fullQuality, signal, onProgress }: Options): Promise<Prepared> {
  signal.throwIfAborted()
  const video = file.type.startsWith('video/') ? await import('./video.ts') : undefined
  const write = (upload: string, at: number, data: Uint8Array): Promise<void> => (
    signal.throwIfAborted(),
    call('uploads.write', { upload, at, data })
  )
  const finish = async (upload: string): Promise<UploadView> => {
    const poster = await video?.posterOf(file).catch(() => undefined)
    const view = await call('uploads.finish', { upload, fullQuality, poster, keep: true })
    signal.throwIfAborted()
    return view
  }
  const smaller =
    video &&
    !fullQuality &&
    (await withUpload(file, async (upload) => {
      const isDone = await video
        .shrink(file, { write: (at, data) => write(upload, at, data), onProgress })
        .catch((error: unknown) => {
          // Where a codec gives up, the video goes at its own size.
          if (signal.aborted || typeof codeOf(error) === 'string') throw error
        })
      return isDone && finish(upload)
    }))
  if (smaller) return { ...smaller, isShrunk: true }
  return withUpload(file, async (upload) => {
    for (let at = 0; at < file.size; at += PART_BYTES) {
      onProgress(at / file.size)
      await write(upload, at, new Uint8Array(await file.slice(at, at + PART_BYTES).arrayBuffer()))
    }
    onProgress(1)
    return finish(upload)
  })
}

export const uploadFile = (file: File, options: Options): Promise<Prepared> => inTurn(send, file, options)

/** A photo for a profile or a group, in a form that the window can show. */
export async function readPicture(file: File): Promise<{ name: string; data: Uint8Array<ArrayBuffer> }> {
  const { id, upload, width } = await uploadFile(file, {
    fullQuality: false,
    signal: new AbortController().signal,
    onProgress: () => undefined,
  })
  try {
    if (width === null) throw new Error(t('{name} is not a photo. Choose another file.', { name: file.name }))
    return { name: file.name, data: (await call('media.read', { id })).data as Uint8Array<ArrayBuffer> }
  } finally {
    quietly(call('uploads.discard', { upload }))
  }
}
