/** An attachment as an HTTP answer, so that a player can start on it and seek in it before it has all arrived. */
import { ReadableStream as WebStream } from 'node:stream/web'
import type { Kith } from '../../core/api.ts'
import { headers, refusal, type Page } from './pages.ts'
import { fileNameOf, pieces } from './saving.ts'

const PATH = /^\/media\/([0-9a-f]{32})(\/save)?$/
/** The type is the sender's claim, and this is the window's own origin. So nothing is served that could be a page. */
const PLAYABLE = /^(audio|video)\/[a-z0-9.-]+$/

/** `undefined` for a path that is not an attachment's. */
export async function mediaPage(
  kith: Kith,
  path: string,
  range: string | undefined,
): Promise<Page | undefined> {
  const [, id, isSaved] = PATH.exec(path) ?? []
  if (!id) return undefined
  const attachment = await kith.call('media.get', { id }).catch(() => undefined)
  if (!attachment) return refusal(404, 'There is no such attachment.')
  const { type, bytes, pieceBytes } = attachment
  const [asked, from, to] = /^bytes=(\d+)-(\d*)$/.exec(range ?? '') ?? []
  const [start, end] = [Number(from ?? 0), Math.min(bytes, to ? Number(to) + 1 : bytes)]
  if (asked && start >= end) return refusal(416, 'The attachment is not that long.')

  async function* body(id: string): AsyncGenerator<Uint8Array> {
    const first = Math.floor(start / pieceBytes)
    let at = first * pieceBytes
    for await (const piece of pieces(kith, id, first, Math.ceil(end / pieceBytes), 1)) {
      yield piece.subarray(Math.max(0, start - at), end - at)
      at += piece.length
    }
  }
  const name = encodeURIComponent(fileNameOf(attachment)).replace(/['()*]/g, '_')
  return {
    status: asked ? 206 : 200,
    headers: {
      ...headers(!isSaved && PLAYABLE.test(type) ? type : 'application/octet-stream'),
      'content-disposition': `attachment; filename*=UTF-8''${name}`,
      'content-length': String(end - start),
      'accept-ranges': 'bytes',
      ...(asked && { 'content-range': `bytes ${start}-${end - 1}/${bytes}` }),
    },
    body: WebStream.from(body(id)) as ReadableStream<Uint8Array>,
  }
}
