/** H.264 and HEVC can carry a maker's own data beside each frame. Camcorders, drones and dashcams put positions there. */
import { asBuffer } from '../../base/bytes.ts'

const START_CODE = Buffer.of(0, 0, 1)
const USER_DATA = 5

/** Whether a unit is supplementary information with a message of the kind that makers define for themselves. */
function hasUserData(unit: Buffer, codec: 'avc' | 'hevc'): boolean {
  const first = unit[0] ?? 0
  if (codec === 'avc' ? (first & 31) !== 6 : ![39, 40].includes((first >> 1) & 63)) return false
  const body = Buffer.from(
    unit.toString('latin1', codec === 'avc' ? 1 : 2).replaceAll('\0\0\x03', '\0\0'),
    'latin1',
  )
  let at = 0
  const number = (): number => {
    let sum = 0
    while (body[at] === 255) sum += body[at++] ?? 0
    return sum + (body[at++] ?? 0)
  }
  while (at < body.length - 1) {
    if (number() === USER_DATA) return true
    const size = number()
    at += size
  }
  return false
}

/** Each unit follows its length, in `lengthBytes`, or with 0 a start code. */
export function withoutUserData(packet: Uint8Array, codec: 'avc' | 'hevc', lengthBytes: number): Uint8Array {
  const [bytes, kept] = [asBuffer(packet), [] as Buffer[]]
  const lead = lengthBytes || START_CODE.length
  let isChanged = false
  for (let at = lengthBytes ? 0 : Math.max(0, bytes.indexOf(START_CODE)); at + lead < bytes.length;) {
    const next = lengthBytes ? at + lead + bytes.readUIntBE(at, lead) : bytes.indexOf(START_CODE, at + lead)
    const end = next < 0 ? bytes.length : next
    if (hasUserData(bytes.subarray(at + lead, end), codec)) isChanged = true
    else kept.push(bytes.subarray(at, end))
    at = end
  }
  return isChanged ? Buffer.concat(kept) : packet
}
