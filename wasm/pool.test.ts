import { execFile } from 'node:child_process'
import { copyFile, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { keyBalancer } from './balancer.ts'
import { kemOn } from './kem.ts'
import { localCurve } from './local.ts'
import { Pool } from './pool.ts'
import { DEFAULT_SUITE as suite } from './predicate.ts'

const master = new Uint8Array(32).fill(1)
const attribute = new Uint8Array(32).fill(2)
const local = kemOn(await localCurve('wasm'))
const key = local.issue(suite, master, attribute)
const sent = local.encapsulate(suite, master, [attribute])

function openPool(threads: number) {
  const pool = new Pool({ threads })
  onTestFinished(() => pool.close())
  return pool
}

test('threads give the same answers as the calling thread, and every request is counted', async () => {
  const pool = openPool(2)
  await pool.warm()
  const [pooledKey, pooled] = await Promise.all([
    pool.issue(suite, master, attribute),
    pool.encapsulate(suite, master, [attribute]),
  ])
  expect(await pool.decapsulate(suite, attribute, pooledKey, sent.ciphertext)).toEqual(sent.secret)
  expect(await pool.decapsulate(suite, attribute, key, pooled.ciphertext)).toEqual(pooled.secret)
  expect(await pool.decapsulate(suite, attribute, key.subarray(1), pooled.ciphertext)).toBeUndefined()
  expect(pool.counts).toEqual({ encapsulate: 1, issue: 1, decapsulate: 3 })
})

test('posting overtakes keys, and keys overtake a backlog of reading, each in the order asked', async () => {
  const pool = openPool(1)
  const done: string[] = []
  const many = (name: string, count: number, start) =>
    Array.from({ length: count }, (_, i) => start().then(() => done.push(`${name} ${i}`)))
  const named = (name: string, count: number) => Array.from({ length: count }, (_, i) => `${name} ${i}`)
  // All of these are asked for before the thread has started, so the order does not depend on timing.
  await Promise.all([
    ...many('read', 20, () => pool.decapsulate(suite, attribute, key, sent.ciphertext)),
    ...many('key', 3, () => pool.issue(suite, master, attribute)),
    ...many('post', 3, () => pool.encapsulate(suite, master, [attribute])),
  ])
  expect(done).toEqual([...named('post', 3), ...named('key', 3), ...named('read', 20)])
})

test('a job that fails names its cause, and the next one still runs', async () => {
  const pool = openPool(1)
  await expect(pool.issue(suite, master.subarray(1), attribute)).rejects.toThrow('A master seed has 32 bytes')
  expect(await pool.decapsulate(suite, attribute, key, sent.ciphertext)).toEqual(sent.secret)
})

test('a caller may reuse its buffer as soon as it has asked', async () => {
  const buffer = Buffer.from(sent.ciphertext)
  const secret = openPool(1).decapsulate(suite, attribute, key, buffer)
  buffer.fill(0)
  expect(await secret).toEqual(sent.secret)
})

test('closing leaves no job hanging, and refuses later ones', async () => {
  const pool = openPool(1)
  const jobs = Array.from({ length: 100 }, () => pool.decapsulate(suite, attribute, key, sent.ciphertext))
  const outcomes = Promise.allSettled(jobs)
  await jobs[0]
  await pool.close()
  expect((await outcomes).at(-1)).toMatchObject({ reason: { message: 'The pool is closed.' } })
  await expect(pool.issue(suite, master, attribute)).rejects.toThrow('The pool is closed.')
})

test('a process stays for pending work, then ends without closing the pool', async () => {
  const script = `import(${JSON.stringify(new URL('pool.ts', import.meta.url))}).then(async ({ Pool }) => {
    const pool = new Pool({ threads: 2 })
    const issue = () => pool.issue({ scheme: 'cgw', length: 2 }, new Uint8Array(32), new Uint8Array(32))
    await issue()
    await new Promise((resolve) => setTimeout(resolve, 10))
    process.stdout.write(String((await issue()).length))
  })`
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script], { timeout: 120_000 })
  expect(stdout).toBe('480')
})

test('threads that cannot start fail every job, and leave none waiting', async () => {
  // A copy of the pool with no worker file beside it, as in a broken installation.
  const folder = await mkdtemp(join(tmpdir(), 'kith-pool-'))
  onTestFinished(() => rm(folder, { recursive: true }))
  await symlink(join(import.meta.dirname, '../node_modules'), join(folder, 'node_modules'), 'junction')
  await writeFile(join(folder, 'package.json'), '{"type": "module"}')
  for (const file of ['pool.ts', 'addon.ts', 'balancer.ts', 'thread.ts'])
    await copyFile(join(import.meta.dirname, file), join(folder, file))
  const broken = await import(pathToFileURL(join(folder, 'pool.ts')).href)
  const pool = new broken.Pool({ threads: 1 })
  onTestFinished(() => pool.close())
  await expect(pool.issue(suite, master, attribute)).rejects.toThrow('pool-worker')
  for (let again = 0; again < 2; again++) {
    await expect(pool.issue(suite, master, attribute)).rejects.toThrow('pool-worker')
  }
})

test('a key goes back to the thread that knows it, unless that would leave another short of work', () => {
  const balance = keyBalancer()
  const pick = (key, ...loads) =>
    balance(
      loads.map((load, id) => ({ id, load })),
      key,
    ).id
  expect(pick('a', 4, 3)).toBe(1)
  expect(pick('a', 3, 4)).toBe(1)
  expect(pick('b', 3, 4)).toBe(0)
  expect(pick('a', 3, 5)).toBe(0)
  expect(pick('b', 1, 0)).toBe(1)
})

const STEPS = `import { threadId } from 'node:worker_threads'
export default {
  where: () => threadId,
  hold: (gate) => Atomics.wait(gate, 0, 0),
  crash: () => process.exit(7),
  refuse() { throw Object.assign(new Error('No.'), { code: 'refused' }) },
}`
const step = (name, ...args) => ({ file: `data:text/javascript,${encodeURIComponent(STEPS)}`, name, args })

function gate() {
  const cell = new Int32Array(new SharedArrayBuffer(4))
  return { cell, open: () => (Atomics.store(cell, 0, 1), Atomics.notify(cell, 0)) }
}

test('posting and a step with its own thread wait for no other step, and the pool says when all are done', async () => {
  const [pool, { cell, open }] = [openPool(1), gate()]
  expect(pool.busy).toBe(false)
  const held = [pool.run(step('hold', cell)), pool.run(step('hold', cell))]
  const idle = pool.idle().then(() => pool.busy)
  await pool.encapsulate(suite, master, [attribute])
  await pool.run(step('where'), {})
  expect(pool.busy).toBe(true)
  open()
  expect(await idle).toBe(false)
  await Promise.all(held)
})

test('a backlog of one step lets another through', async () => {
  const [pool, done] = [openPool(1), []]
  const names = [...Array(10).fill('where'), 'refuse']
  await Promise.allSettled(names.map((name) => pool.run(step(name)).finally(() => done.push(name))))
  expect(done.indexOf('refuse')).toBe(1)
})

test('a step that fails, crashes or hangs takes no other job with it', async () => {
  const pool = openPool(1)
  const outcomes = await Promise.allSettled([
    pool.run(step('refuse')),
    pool.run(step('crash')),
    pool.run(step('hold', gate().cell), { timeoutMs: 200 }),
    pool.run(step('where')),
    pool.decapsulate(suite, attribute, key, sent.ciphertext),
  ])
  expect(outcomes).toMatchObject([
    { reason: { message: 'No.', code: 'refused' } },
    { reason: { message: 'A worker thread exited with code 7' } },
    { reason: { message: 'The work took too long' } },
    { status: 'fulfilled' },
    { value: sent.secret },
  ])
})

test('a free thread is used again, and one that has been idle ends', async () => {
  const pool = openPool(2)
  expect(await pool.run(step('where'))).toBe(await pool.run(step('where')))
  const first = await pool.run(step('where'), { idleMs: 0 })
  await new Promise((resolve) => setTimeout(resolve, 5))
  expect(await pool.run(step('where'), { idleMs: 0 })).not.toBe(first)
})
