/** What only a window can do for a video, because it has the codecs: make it smaller, and take a picture of it. */
import * as media from 'mediabunny'
import { readEdits, TRIM_SLACK_S } from '../../../core/base/edit-list.ts'

const SHORT_SIDE = 720
const BITS_PER_SECOND = 2_500_000
const POSTER_WIDTH = 640

const open = (file: File): media.Input =>
  new media.Input({
    source: new media.BlobSource(file),
    formats: [media.MP4, media.QTFF, media.WEBM, media.MATROSKA],
  })

/** A JPEG of an early frame. */
export async function posterOf(file: File): Promise<Uint8Array | undefined> {
  const input = open(file)
  try {
    const track = await input.getPrimaryVideoTrack()
    if (!track || !(await track.canDecode())) return undefined
    const frame = await new media.CanvasSink(track, { width: POSTER_WIDTH }).getCanvas(
      Math.max(0, await track.getFirstTimestamp()),
    )
    const jpeg = await new Promise<Blob | null>((resolve) =>
      frame ? (frame.canvas as HTMLCanvasElement).toBlob(resolve, 'image/jpeg') : resolve(null),
    )
    return jpeg ? new Uint8Array(await jpeg.arrayBuffer()) : undefined
  } finally {
    input.dispose()
  }
}

interface Shrinking {
  write: (at: number, data: Uint8Array) => Promise<void>
  onProgress: (share: number) => void
}

/** Resolves to false, having written nothing, where that would gain little or this computer lacks a codec. */
export async function shrink(file: File, { write, onProgress }: Shrinking): Promise<boolean> {
  const input = open(file)
  try {
    const track = await input.getPrimaryVideoTrack()
    if (!track) return false
    // The conversion would bring back what a trim hides, so a trimmed video is left to the node.
    const edits = await readEdits(
      async (start, end) => new Uint8Array(await file.slice(start, end).arrayBuffer()),
      file.size,
    )
    if (!(Number(edits.get(track.id) ?? Infinity) > (await track.computeDuration()) - TRIM_SLACK_S))
      return false
    const isHeavy = (8 * file.size) / (await input.computeDuration()) > 1.6 * BITS_PER_SECOND
    const codec = await media.getFirstEncodableVideoCodec(['avc', 'vp9'])
    if (!codec || !(isHeavy || (await track.getCodec()) === 'hevc')) return false
    const [width, height] = [await track.getDisplayWidth(), await track.getDisplayHeight()]
    const size =
      Math.min(width, height) <= SHORT_SIDE
        ? {}
        : width < height
          ? { width: SHORT_SIDE }
          : { height: SHORT_SIDE }
    const writable = new WritableStream<media.StreamTargetChunk>({
      write: ({ position, data }) => write(position, data),
    })
    const target = new media.StreamTarget(writable, { chunked: true, chunkSize: 2 ** 20 })
    const conversion = await media.Conversion.init({
      input,
      output: new media.Output({ format: new media.Mp4OutputFormat({ fastStart: false }), target }),
      tracks: 'primary',
      video: { ...size, codec, bitrate: BITS_PER_SECOND, alpha: 'discard', forceTranscode: true },
      tags: {},
      showWarnings: false,
    })
    if (conversion.discardedTracks.some(({ reason }) => reason !== 'discarded_by_user')) return false
    conversion.onProgress = onProgress
    await conversion.execute()
    return true
  } finally {
    input.dispose()
  }
}
