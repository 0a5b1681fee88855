/**
 * WebRTC learns its public address by asking a STUN server (RFC 8489), and Kith has no server. But peers have already
 * told us our IP address, and most routers keep a packet's port. So this answers on loopback with those two.
 */
import { createSocket, type Socket } from 'node:dgram'
import { once } from 'node:events'

const HEADER_BYTES = 20
const COOKIE = 0x2112a442
const [BINDING_REQUEST, BINDING_SUCCESS] = [0x0001, 0x0101]
const XOR_MAPPED_ADDRESS = 0x0020
const IPV4 = 0x0001

/** `undefined` for anything but a request for one's address. */
export function stunAnswer(request: Buffer, ip: string, port: number): Buffer | undefined {
  if (request.length < HEADER_BYTES) return undefined
  if (request.readUInt16BE(0) !== BINDING_REQUEST || request.readUInt32BE(4) !== COOKIE) return undefined
  const answer = Buffer.alloc(HEADER_BYTES + 12)
  request.copy(answer, 0, 0, HEADER_BYTES)
  answer.writeUInt16BE(BINDING_SUCCESS, 0)
  answer.writeUInt16BE(answer.length - HEADER_BYTES, 2)
  const fields = [XOR_MAPPED_ADDRESS, 8, IPV4, port ^ (COOKIE >>> 16)]
  fields.forEach((field, index) => answer.writeUInt16BE(field, HEADER_BYTES + 2 * index))
  answer.writeInt32BE(Buffer.from(ip.split('.').map(Number)).readInt32BE() ^ COOKIE, HEADER_BYTES + 8)
  return answer
}

/** While `publicIp` has no answer, neither has this, and WebRTC asks again. */
export async function serveStun(publicIp: () => string | undefined): Promise<Socket> {
  const socket = createSocket('udp4', (request, from) => {
    const ip = publicIp()
    const answer = ip && stunAnswer(request, ip, from.port)
    // An answer that is lost is asked for again.
    if (answer) socket.send(answer, from.port, from.address, () => undefined)
  })
  await once(socket.bind(0, '127.0.0.1').unref(), 'listening')
  return socket
}
