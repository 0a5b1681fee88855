/** An MP4 or MOV that was trimmed without being encoded again still has all its footage, and a list of what to show. It also runs in the window. */

type Read = (start: number, end: number) => Uint8Array | Promise<Uint8Array>
type Box = { start: number; end: number }

const MOST_BOXES = 256

/** By track id: the second at which a track is to end, or `'spliced'` for one that is put together from several parts. */
export async function readEdits(read: Read, size: number): Promise<Map<number, number | 'spliced'>> {
  const view = async (start: number, length: number): Promise<DataView> => {
    const padded = new Uint8Array(length)
    padded.set(await read(Math.min(start, size), Math.min(start + length, size)))
    return new DataView(padded.buffer)
  }
  const inside = async (outer: Box | undefined, type: string): Promise<Box[]> => {
    const found: Box[] = []
    for (let [at, n] = [outer?.start ?? 0, 0]; outer && at + 8 <= outer.end && n < MOST_BOXES; n++) {
      const head = await view(at, 16)
      const isLong = head.getUint32(0) === 1
      const length = isLong ? Number(head.getBigUint64(8)) : head.getUint32(0) || outer.end - at
      if (String.fromCharCode(...new Uint8Array(head.buffer, 4, 4)) === type)
        found.push({ start: at + (isLong ? 16 : 8), end: at + length })
      at += length
    }
    return found
  }
  /** A movie's time scale and a track's id each follow two dates, whose size depends on the box's version. */
  const afterDates = async ([box]: Box[]): Promise<number> => {
    const fields = await view(box?.start ?? size, 24)
    return fields.getUint32(fields.getUint8(0) === 1 ? 20 : 12)
  }

  const [movie] = await inside({ start: 0, end: size }, 'moov')
  const [edits, perSecond] = [
    new Map<number, number | 'spliced'>(),
    await afterDates(await inside(movie, 'mvhd')),
  ]
  for (const track of await inside(movie, 'trak')) {
    const [list] = await inside((await inside(track, 'edts'))[0], 'elst')
    if (!list) continue
    const table = await view(list.start, 8 + 20 * MOST_BOXES)
    const isWide = table.getUint8(0) === 1
    const entries = Array.from({ length: Math.min(table.getUint32(4), MOST_BOXES) }, (_, n) =>
      isWide
        ? { length: Number(table.getBigUint64(8 + 20 * n)), from: Number(table.getBigInt64(16 + 20 * n)) }
        : { length: table.getUint32(8 + 12 * n), from: table.getInt32(12 + 12 * n) },
    )
    // An entry from -1 is a pause, and one of no length runs to the end.
    const shown = entries.filter(({ from }) => from >= 0)
    const end = entries.reduce((sum, { length }) => sum + length, 0) / perSecond
    if (shown.length > 1 || shown[0]?.length)
      edits.set(await afterDates(await inside(track, 'tkhd')), shown.length > 1 ? 'spliced' : end)
  }
  return edits
}

/** Encoders round an untrimmed track's length down by a frame or two. */
export const TRIM_SLACK_S = 0.25
