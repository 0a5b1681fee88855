import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT } from '../app/launcher/setup.js'
import { environment } from './support/kith.ts'
import { eventually, Process, scratch } from './support/processes.ts'

/** Has the launcher believe that its Node is too old, so that it hands over to the one that it keeps. */
const OLD_NODE = `--import=data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.0.0'})`

const command = (word: string) => `
  export async function main([mode], prepare) {
    if (mode === 'echo') return void process.stdin.on('end', () => (process.exitCode = 7)).pipe(process.stdout)
    process.on('SIGTERM', () => (console.log('stopping'), process.exit(3)))
    console.log('started')
    if (mode === 'wait') await new Promise((resolve) => process.stdin.once('data', resolve))
    if (mode === 'bench') await prepare('native')
    if (mode === 'stay') await new Promise(() => setInterval(() => {}, 1000))
    console.log((await import('./${word}.ts')).word)
    process.exit()
  }`

/** The real launcher, in a checkout whose sources are a few lines. */
function checkout() {
  const root = scratch()
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
  const say = (word: string) => {
    write(`app/cli/${word}.ts`, `export const word = '${word}'`)
    write('app/cli/main.ts', command(word))
  }
  cpSync(join(ROOT, 'app/launcher'), join(root, 'app/launcher'), { recursive: true })
  for (const path of [
    'app/host/library',
    'app/main/start',
    'app/main/utility',
    'app/preload/preload',
    'core/a-worker',
    'core/base/errors',
    'wasm/b',
  ]) {
    write(`${path}.ts`, '')
  }
  write('package.json', '{"type": "module"}')
  write('package-lock.json', '{"packages": {}}')
  write('node_modules/.package-lock.json', '{}')
  symlinkSync(join(ROOT, 'node_modules/esbuild'), join(root, 'node_modules/esbuild'))
  write('.cache/node-24.path', 'node')
  mkdirSync(join(root, '.cache/node-24'))
  symlinkSync(process.execPath, join(root, '.cache/node-24/node'))
  say('first')

  const start = (...args: string[]) =>
    new Process(
      process.execPath,
      [OLD_NODE, join(root, 'app/launcher/kith.js'), ...args],
      environment({
        KITH_NO_BUILD: undefined,
        KITH_NATIVE: undefined,
        PATH: join(root, 'bin') + delimiter + process.env.PATH,
      }),
    )
  const run = async (...args: string[]) => {
    const running = start(...args)
    return { ...(await running.ended), stdout: running.stdout, stderr: running.stderr }
  }
  return { root, write, say, start, run }
}

/** A checkout with the native engine's sources, and a cargo that ends with `status`, but only once it is let go. */
function slowlyCompiling(status: number) {
  const made = checkout()
  const { root, write } = made
  cpSync(join(ROOT, 'wasm/blst'), join(root, 'wasm/blst'), { recursive: true })
  write('LICENSE', '')
  write(
    'bin/cargo',
    `#!/bin/sh
    cd '${root}'
    echo run >> runs
    while [ -e bin/cargo ] && [ ! -e go ]; do sleep 0.05; done
    exit ${status}`,
  )
  chmodSync(join(root, 'bin/cargo'), 0o755)
  for (const ending of ['so', 'dylib']) write(`.cache/cargo/release/libkith_blst.${ending}`, 'the addon')
  return {
    ...made,
    addon: join(root, `dist/native/blst-${process.platform}-${process.arch}.node`),
    runs: () => (existsSync(join(root, 'runs')) ? readFileSync(join(root, 'runs'), 'utf8') : ''),
    letGo: () => write('go', ''),
  }
}

test('no command but a benchmark waits for the native engine, which is built once', async () => {
  const { start, run, addon, runs, letGo } = slowlyCompiling(0)
  expect(await run()).toMatchObject({ status: 0, stdout: 'started\nfirst\n' })
  await eventually(runs, 'cargo')
  const bench = start('bench')
  await bench.output(/started/)
  expect(await run()).toMatchObject({ status: 0, stderr: '' })
  expect([existsSync(addon), bench.stdout]).toEqual([false, 'started\n'])
  letGo()
  await bench.ended
  expect([readFileSync(addon, 'utf8'), runs()]).toEqual(['the addon', 'run\n'])
})

test('a native build that fails stops no command, and the next command does not repeat it', async () => {
  const { root, run, addon, runs, letGo } = slowlyCompiling(1)
  letGo()
  expect(await run()).toMatchObject({ status: 0 })
  const log = () => readFileSync(join(root, '.cache/native.log'), 'utf8')
  await eventually(() => log().includes('did not build'), 'the failure')
  const told = log()
  expect(await run()).toMatchObject({ status: 0, stderr: '' })
  expect([existsSync(addon), runs(), log()]).toEqual([false, 'run\n', told])
})

test('launchers that start together build once, and say so only on standard error', async () => {
  const { root, run } = checkout()
  const results = await Promise.all([run(), run(), run()])
  expect(results.map(({ stdout }) => stdout)).toEqual(Array(3).fill('started\nfirst\n'))
  expect(results.map(({ stderr }) => stderr).join('')).toBe('kith: Building Kith.\n')
  expect(readdirSync(join(root, 'dist'))).toContain('a-worker.js')
})

test('an edit is built at once, without taking anything from a command that is running', async () => {
  const { say, start, run, write } = checkout()
  const old = start('wait')
  await old.output(/started/)
  say('second')
  expect((await run()).stdout).toBe('started\nsecond\n')
  old.child.stdin.write('go on')
  await old.output(/first/)

  write('app/cli/main.ts', 'not a program')
  const broken = await run('--json')
  expect([broken.status, JSON.parse(broken.stdout).error.code]).toEqual([1, 'setup'])
})

test('a lock left by a launcher that crashed holds nobody up', async () => {
  const { write, start, run } = checkout()
  const gone = start()
  await gone.ended
  write('.cache/build-node.lock', String(gone.child.pid))
  write('wasm/b.ts', '// edited')
  expect(await run()).toMatchObject({ status: 0, stderr: 'kith: Building Kith.\n' })
})

test('input, exit status and signals pass through, and a killed launcher leaves nothing running', async () => {
  const { start } = checkout()
  const echo = start('echo')
  echo.child.stdin.end('through')
  expect([(await echo.ended).status, echo.stdout]).toEqual([7, 'through'])

  const endings = { SIGTERM: { status: 3 }, SIGINT: { signal: 'SIGINT' }, SIGKILL: { signal: 'SIGKILL' } }
  for (const [signal, ending] of Object.entries(endings)) {
    const staying = start('stay')
    await staying.output(/started/)
    expect(await staying.stop(signal)).toMatchObject(ending)
    expect(staying.stdout.includes('stopping')).toBe(signal !== 'SIGINT')
  }
})

test('a launcher on an old Node ends with the script that started it', async () => {
  const args = [OLD_NODE, join(checkout().root, 'app/launcher/kith.js'), 'stay']
  const env = environment({ KITH_NO_BUILD: undefined })
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'ignore', 'ipc'] })
  await once(child.stdout, 'data')
  child.disconnect()
  expect(await once(child, 'exit')).toEqual([3, null])
})
