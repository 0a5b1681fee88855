import { hash, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { attach } from './attach.ts'
import { openFrames } from './frames.ts'
import { findRunning, listenLocally } from './local-socket.ts'
import { remote } from './remote.ts'
import { isSecret, socketServer } from './socket-server.ts'
import { openSocket } from './web-socket.ts'

const node = { call: async () => 'answered', subscribe: () => () => undefined }
const serve = (channel) => attach(channel, node, {})
const noteIn = (home) => JSON.parse(readFileSync(join(home, 'running.json'), 'utf8'))
const leave = (home, note) => writeFileSync(join(home, 'running.json'), JSON.stringify(note))
const isWindows = process.platform === 'win32'

function newHome() {
  const home = mkdtempSync(join(tmpdir(), 'kith-'))
  onTestFinished(() => rmSync(home, { recursive: true }))
  return { home, path: isWindows ? `\\\\.\\pipe\\kith-${crypto.randomUUID()}` : join(home, 'socket') }
}

test('a command reaches the node on its home, and so does a command of 0.1.0', async () => {
  const { home } = newHome()
  onTestFinished(await listenLocally(home, serve))
  expect(await (await findRunning(home)).call('status', {})).toBe('answered')
  const { version, path, secret } = noteIn(home)
  const options = { createConnection: () => connect(path), headers: { authorization: secret } }
  const old = remote(await openSocket(new WebSocket('ws://localhost', options)))
  expect([version, await old.call('status', {})]).toEqual([1, 'answered'])
})

test.for([
  ['a wrong proof', `HTTP/1.1 204 No Content\r\nkith-proof: ${'0'.repeat(64)}\r\n\r\n`],
  ['the answer of 0.1.0', 'HTTP/1.1 404 Not Found\r\n\r\n'],
  ['an endless answer', 'x'.repeat(100_000)],
])('whatever listens where a node once did, and gives %s, is told no secret', async ([, answer]) => {
  const { home, path } = newHome()
  const stop = await listenLocally(home, serve)
  const note = noteIn(home)
  stop()
  leave(home, { ...note, path })
  let heard = ''
  const other = createServer((socket) => {
    socket.on('error', () => undefined)
    socket.on('data', (data) => {
      heard += data
      socket.write(answer)
    })
  })
  onTestFinished(() => void other.close())
  await once(other.listen(path), 'listening')
  expect(await findRunning(home)).toBeUndefined()
  expect(heard).not.toBe('')
  expect(heard).not.toContain(note.secret)
})

test('a running 0.1.0 is used only where the system says whose socket it is', async () => {
  const { home, path } = newHome()
  const { close } = await socketServer(
    { path },
    {
      admits: (request) => isSecret(request.headers.authorization, 'secret'),
      attach: serve,
      onRequest: (_, response) => response.writeHead(404).end(),
    },
  )
  onTestFinished(close)
  leave(home, { version: 1, home: realpathSync(home), path, secret: 'secret' })
  expect(await (await findRunning(home))?.call('status', {})).toBe(isWindows ? undefined : 'answered')
})

test('calls and answers of any size cross whole and in order, and a node that stops says so', async () => {
  const { home } = newHome()
  const echo = { ...node, call: async (_, input) => input }
  const stop = await listenLocally(home, (channel) => attach(channel, echo, {}))
  const running = await findRunning(home)
  const inputs = [0, 1, 70_000, 3_000_000, 5].map((size) => new Uint8Array(randomBytes(size)))
  const answers = await Promise.all(inputs.map((data) => running.call('status', data)))
  expect(answers.map((answer) => hash('sha256', answer))).toEqual(inputs.map((data) => hash('sha256', data)))
  stop()
  await running.closed
  await expect(running.call('status', {})).rejects.toMatchObject({ code: 'stopped' })
})

test('bare frames need the secret too', async () => {
  const { home } = newHome()
  onTestFinished(await listenLocally(home, serve))
  const guessing = remote(openFrames(connect(noteIn(home).path), 'a guess'))
  await expect(guessing.call('status', {})).rejects.toMatchObject({ code: 'stopped' })
})

test.for([
  ['is empty', [0, 0, 0, 0]],
  ['is too long', [255, 255, 255, 255]],
  ['is no call', [0, 0, 0, 1, 7]],
])('a frame that %s ends its own connection, and no other', async ([, bytes]) => {
  const { home } = newHome()
  onTestFinished(await listenLocally(home, serve))
  const other = await findRunning(home)
  const { path, secret } = noteIn(home)
  const socket = connect(path)
  const broken = remote(openFrames(socket, secret))
  socket.write(Uint8Array.from(bytes))
  await broken.closed
  expect(await other.call('status', {})).toBe('answered')
})
