/**
 * How a node shows a command that it knows the secret in the home's note, before the command sends anything of value.
 * Once a node has crashed, another user of the computer may be listening in its place.
 */
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto'
import type { RequestListener } from 'node:http'
import type { Socket } from 'node:net'
import { LIMITS } from '../../core/base/limits.ts'

const QUESTION = /^\/proof\/([0-9a-f]{64})$/
const ANSWER = /\r\nkith-proof: ([0-9a-f]{64})\r\n/
const LONGEST_ANSWER = 1024

const proofOf = (secret: string, challenge: string): Buffer =>
  createHmac('sha256', secret).update(`kith/1/local-proof\0${challenge}`).digest()

export function prover(secret: string): RequestListener {
  return (request, response) => {
    const [, challenge] = QUESTION.exec(request.url ?? '') ?? []
    if (!challenge) response.writeHead(404).end()
    else response.writeHead(204, { 'kith-proof': proofOf(secret, challenge).toString('hex') }).end()
  }
}

/** Leaves the socket open, because the proof holds only for this connection. */
export function proves(socket: Socket, secret: string): Promise<boolean> {
  const challenge = randomBytes(32).toString('hex')
  return new Promise((resolve) => {
    let answer = ''
    const settle = (isProven: boolean): void => {
      clearTimeout(timer)
      socket.off('data', read)
      resolve(isProven)
    }
    const read = (data: Buffer): void => {
      answer += data.toString('latin1')
      if (answer.length > LONGEST_ANSWER) return settle(false)
      if (!answer.includes('\r\n\r\n')) return
      const [, proof] = ANSWER.exec(answer) ?? []
      settle(proof !== undefined && timingSafeEqual(Buffer.from(proof, 'hex'), proofOf(secret, challenge)))
    }
    const timer = setTimeout(settle, LIMITS.requestTimeoutMs, false)
    socket.on('data', read)
    for (const event of ['error', 'close']) socket.once(event, () => settle(false))
    socket.write(`GET /proof/${challenge} HTTP/1.1\r\nHost: localhost\r\n\r\n`)
  })
}
