/** Copies a clip's frames and sound into a new container, which leaves its place, dates, names and other tracks behind. */
import * as media from 'mediabunny'
import { readEdits, TRIM_SLACK_S } from '../../base/edit-list.ts'
import type { Clip } from './clip.ts'
import { withoutUserData } from './sei.ts'
import { Spool, type SpoolState } from './spool.ts'

const FORMATS = [media.MP4, media.QTFF, media.WEBM, media.MATROSKA, media.MPEG_TS]
const PLAYS_EVERYWHERE = ['avc', 'vp8', 'vp9', 'av1']
const CHUNK_BYTES = 2 ** 20

interface Copier {
  track: media.InputTrack
  add: (packet: media.EncodedPacket) => Promise<void>
}

const packetsOf = async (track: media.InputTrack): Promise<number> =>
  (await track.computePacketStats()).packetCount

async function copyVideo(track: media.InputVideoTrack, output: media.Output): Promise<Copier> {
  const [codec, decoderConfig] = [
    (await track.getCodec()) as media.VideoCodec,
    (await track.getDecoderConfig()) ?? undefined,
  ]
  const source = new media.EncodedVideoPacketSource(codec)
  const turn = output.format.supportsVideoRotationMetadata && {
    rotation: await track.getRotation(),
    flip: await track.getFlip(),
  }
  output.addVideoTrack(source, { ...turn, maximumPacketCount: await packetsOf(track) })
  const description = decoderConfig?.description as Uint8Array | undefined
  const lengthBytes = description ? ((description[codec === 'avc' ? 4 : 21] ?? 0) & 3) + 1 : 0
  const bare = (packet: media.EncodedPacket): media.EncodedPacket =>
    codec === 'avc' || codec === 'hevc'
      ? packet.clone({ data: withoutUserData(packet.data, codec, lengthBytes) })
      : packet
  return { track, add: (packet) => source.add(bare(packet), { decoderConfig }) }
}

async function copySound(track: media.InputAudioTrack, output: media.Output): Promise<Copier> {
  const source = new media.EncodedAudioPacketSource((await track.getCodec()) as media.AudioCodec)
  const decoderConfig = (await track.getDecoderConfig()) ?? undefined
  output.addAudioTrack(source, { maximumPacketCount: await packetsOf(track) })
  return { track, add: (packet) => source.add(packet, { decoderConfig }) }
}

/** What a trim hides is left out, but for the frames that the first one shown is built from. */
async function* shownPackets(
  track: media.InputTrack,
  end: number,
): AsyncGenerator<media.EncodedPacket, void> {
  const [sink, options] = [new media.EncodedPacketSink(track), { verifyKeyPackets: true }]
  const first = (await track.getFirstTimestamp()) < -TRIM_SLACK_S ? await sink.getKeyPacket(0, options) : null
  const isCut = end < (await track.computeDuration()) - TRIM_SLACK_S
  for await (const packet of sink.packets(first ?? undefined, undefined, options)) {
    if (isCut && packet.timestamp >= end) return
    yield packet
  }
}

/** The tracks advance together, or the muxer would keep all of one in memory while it waits for the other. */
async function interleave(
  copiers: Copier[],
  start: number,
  endOf: (track: media.InputTrack) => number,
): Promise<void> {
  const streams = await Promise.all(
    copiers.map(async ({ track, add }) => {
      const packets = shownPackets(track, endOf(track))
      return { add, packets, next: (await packets.next()).value }
    }),
  )
  for (;;) {
    const [first] = streams
      .filter(({ next }) => next)
      .sort((a, b) => (a.next?.timestamp ?? 0) - (b.next?.timestamp ?? 0))
    if (!first?.next) return
    await first.add(first.next.clone({ timestamp: first.next.timestamp - start }))
    first.next = (await first.packets.next()).value
  }
}

async function rewrite(input: media.Input, from: Spool, to: Spool): Promise<Clip | undefined> {
  const [video, allSounds] = [await input.getPrimaryVideoTrack(), await input.getAudioTracks()]
  const isWeb = (await input.getFormat()) instanceof media.MatroskaInputFormat
  const codec = await (video ?? allSounds[0])?.getCodec()
  const web = new media.WebMOutputFormat()
  const format =
    isWeb && codec && web.getSupportedCodecs().includes(codec)
      ? web
      : new media.Mp4OutputFormat({ fastStart: 'reserve' })
  if (!codec || !format.getSupportedCodecs().includes(codec)) return undefined
  const sounds: media.InputAudioTrack[] = []
  for (const track of allSounds)
    if (format.getSupportedCodecs().includes((await track.getCodec()) as media.AudioCodec)) sounds.push(track)

  const writable = new WritableStream<media.StreamTargetChunk>({
    write: ({ position, data }) => to.write(position, data),
  })
  const output = new media.Output({
    format,
    target: new media.StreamTarget(writable, { chunked: true, chunkSize: CHUNK_BYTES }),
  })
  const copiers = video ? [await copyVideo(video, output)] : []
  for (const track of sounds) copiers.push(await copySound(track, output))
  const tracks = copiers.map(({ track }) => track)
  const edits = await readEdits((at, end) => from.read(at, end), from.size)
  if (tracks.some(({ id }) => edits.get(id) === 'spliced')) return undefined
  const endOf = ({ id }: media.InputTrack): number => Number(edits.get(id) ?? Infinity)
  const end = Math.min(await input.computeDuration(tracks), Math.max(...tracks.map(endOf)))
  const first = await input.getFirstTimestamp(tracks)
  // What comes before 0 is an encoder's run-up, which players skip.
  const start = format === web ? first : Math.max(0, first)
  await output.start()
  await interleave(copiers, start, endOf)
  await output.finalize()

  const notes = [
    video &&
      !PLAYS_EVERYWHERE.includes(codec) &&
      'Some computers cannot play this kind of video. People there can still save it.',
    sounds.length < allSounds.length &&
      (sounds.length > 0
        ? 'One of its sound tracks is left out.'
        : 'Kith cannot carry its kind of sound, so it is sent silent.'),
    (await input.getVideoTracks()).length > 1 && 'It has several pictures, and only the main one is sent.',
  ]
  return {
    type: `${video ? 'video' : 'audio'}/${format === web ? 'webm' : 'mp4'}`,
    name: `${video ? 'video' : 'sound'}.${format === web ? 'webm' : video ? 'mp4' : 'm4a'}`,
    bytes: to.size,
    width: (await video?.getDisplayWidth()) ?? 0,
    height: (await video?.getDisplayHeight()) ?? 0,
    ms: Math.max(0, Math.round(1000 * (end - start))),
    notes: notes.filter((note) => typeof note === 'string'),
  }
}

async function clean(from: SpoolState, to: SpoolState): Promise<Clip | undefined> {
  const spool = new Spool(from)
  const source = new media.CustomSource({
    getSize: () => spool.size,
    read: (start, end) => spool.read(start, end),
    prefetchProfile: 'fileSystem',
  })
  const input = new media.Input({ source, formats: FORMATS })
  try {
    return await rewrite(input, spool, new Spool(to))
  } catch (error) {
    // A full disk is not the clip's fault.
    if (error instanceof Error && 'syscall' in error) throw error
    return undefined
  } finally {
    input.dispose()
  }
}

// The library would warn of odd files on the terminal. Only this thread is silenced.
console.warn = () => undefined

export default { clean }
