/**
 * How a command finds the node that runs on its home. A socket's path may have only about 100 bytes, so the
 * socket lies in a private temporary folder, and a note in the home, for its owner only, says where.
 */
import {
  lstatSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { connect } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { openFrames } from './frames.ts'
import { prover, proves } from './proof.ts'
import { remote, type Remote } from './remote.ts'
import { openSocket } from './web-socket.ts'
import type { Channel } from './wire.ts'

const VERSION = 1
const WINDOWS = process.platform === 'win32'
const FOLDER_BYTES = 80

interface Note {
  version: number
  /** A copy of a home must not lead to the node of the original. */
  home: string
  path: string
  secret: string
  /** The node answers a challenge. 0.1.0 does not, and passes over this field. */
  proves?: true
  /** The node also takes bare frames. Without this it speaks only WebSocket. */
  frames?: true
}

const notePath = (home: string): string => join(home, 'running.json')

function readNote(home: string): Note | undefined {
  try {
    const note = JSON.parse(readFileSync(notePath(home), 'utf8')) as Note
    const ours =
      WINDOWS || [dirname(note.path), note.path].every((path) => lstatSync(path).uid === process.getuid?.())
    return ours && note.version === VERSION && note.home === realpathSync(home) ? note : undefined
  } catch {
    // No note, half a note and a note whose socket is gone all mean that no node answers.
    return undefined
  }
}

function removeSocket(path: string): void {
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isSocket()) rmSync(path)
    rmdirSync(dirname(path))
  } catch {
    // Tidying only: a named pipe has no folder, and the system clears its temporary files itself.
  }
}

function newSocketPath(): string {
  if (WINDOWS) return `\\\\.\\pipe\\kith-${crypto.randomUUID()}`
  const parent = Buffer.byteLength(tmpdir()) <= FOLDER_BYTES ? tmpdir() : '/tmp'
  return join(mkdtempSync(join(parent, 'kith-')), 'socket')
}

/** Only the node that holds the home's lock may call this. Returns a function that stops listening. */
export async function listenLocally(home: string, attach: (channel: Channel) => void): Promise<() => void> {
  const { isSecret, newSecret, socketServer } = await import('./socket-server.ts')
  const crashed = readNote(home)
  if (crashed) removeSocket(crashed.path)
  const note: Note = {
    version: VERSION,
    home: realpathSync(home),
    path: newSocketPath(),
    secret: newSecret(),
    proves: true,
    frames: true,
  }
  const { close } = await socketServer(
    { path: note.path },
    {
      admits: (request) => isSecret(request.headers.authorization, note.secret),
      attach,
      onRequest: prover(note.secret),
    },
  )
  rmSync(notePath(home), { force: true })
  writeFileSync(notePath(home), JSON.stringify(note), { mode: 0o600 })
  return () => {
    rmSync(notePath(home), { force: true })
    close()
    removeSocket(note.path)
  }
}

/** Windows does not say whose a pipe is, so there a node that cannot prove itself is never spoken to. Untested on Windows. */
export function isUnprovable(home: string): boolean {
  const note = readNote(home)
  return WINDOWS && note !== undefined && !note.proves
}

export async function findRunning(home: string): Promise<Remote | undefined> {
  const note = readNote(home)
  if (!note || (WINDOWS && !note.proves)) return undefined
  // Loaded before connecting, because nothing would hear of a failure to connect meanwhile.
  const ws = note.frames ? undefined : await import('ws')
  const connection = connect(note.path)
  if (note.proves && !(await proves(connection, note.secret))) return void connection.destroy()
  if (!ws) return remote(openFrames(connection, note.secret))
  const socket = new ws.WebSocket('ws://localhost', {
    createConnection: () => connection,
    headers: { authorization: note.secret },
    perMessageDeflate: false,
  })
  return openSocket(socket).then(remote, () => undefined)
}
