/** The program of every thread. It loads a job's file at first use, and runs the most urgent of its jobs next. */
import { parentPort, type MessagePort } from 'node:worker_threads'
import type { Job, Reply } from './thread.ts'

type Steps = Record<string, (...args: unknown[]) => unknown>

const port = parentPort as MessagePort
const files = new Map<string, Promise<{ default: Steps }>>()
const waiting: { rank: number; start: () => void }[] = []

/** One job for each turn of the event loop, which lets newer and more urgent jobs arrive in between. */
function next(): void {
  const first = waiting.sort((a, b) => a.rank - b.rank).shift()
  first?.start()
  if (waiting.length > 0) setImmediate(next)
}

async function perform({ file, name, args }: Job): Promise<unknown> {
  if (!files.has(file)) files.set(file, import(file) as Promise<{ default: Steps }>)
  const steps = (await files.get(file))?.default ?? {}
  if (name === undefined) return undefined
  await new Promise<void>((start) => {
    if (waiting.push({ rank: Object.keys(steps).indexOf(name), start }) === 1) setImmediate(next)
  })
  return (steps[name] as Steps[string])(...args)
}

port.on('message', ({ id, job }: { id: number; job: Job }) => {
  perform(job)
    .then((value) => port.postMessage({ id, value } satisfies Reply))
    .catch((error: unknown) => {
      // A cloned error would lose its name and code.
      const { name, code, stack, message = String(error) } = Object(error) as Partial<NodeJS.ErrnoException>
      port.postMessage({ id, error: { name, code, stack, message } } satisfies Reply)
    })
})
