// Keeps dist/ up to date with the sources. `npm run build` runs this file.
import { join, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { launch } from './launch.js'
import { once } from './lock.js'
import { buildNative } from './native.js'
import { CACHE, DIST, isAlive, readIfThere, require, ROOT, say, writeWhole } from './setup.js'

const { hash } = require('node:crypto')
const { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } = require('node:fs')

const USERS = join(CACHE, 'dist-users')

/** `entries` have fixed names. Every other file is named by its content, so old and new can lie side by side. */
const PARTS = {
  node: {
    title: 'Kith',
    sources: ['app', 'core', 'wasm'],
    except: 'app/ui',
    folder: DIST,
    entries: /^(?!chunk-)/,
  },
  ui: {
    title: 'the window',
    sources: ['app/ui', 'app/host', 'app/locales', 'core/base', 'docs'],
    folder: join(DIST, 'ui'),
    entries: /\.html$/,
  },
  types: {
    title: "the API's types",
    sources: ['app/host', 'core', 'wasm'],
    folder: join(DIST, 'types'),
    entries: /library\.d\.ts$/,
  },
}

function sourcesIn(folder, except) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`
    if (path === except || /^\.|^node_modules$|\.test\.tsx?$/.test(entry.name)) return []
    return entry.isDirectory() ? sourcesIn(path, except) : [path]
  })
}

function fingerprint(paths) {
  const stats = paths.map((path) => {
    const stat = statSync(ROOT + path, { throwIfNoEntry: false })
    return [path, stat?.size, stat?.mtimeMs]
  })
  return hash('sha256', JSON.stringify(stats))
}

/** Until this process ends, no build removes a file that it may still want to load. */
export function holdBuild() {
  const claim = join(USERS, String(process.pid))
  mkdirSync(USERS, { recursive: true })
  writeFileSync(claim, '')
  process.on('exit', () => rmSync(claim, { force: true }))
}

function isHeldByOthers() {
  const others = (existsSync(USERS) ? readdirSync(USERS) : []).filter((pid) => Number(pid) !== process.pid)
  const living = others.filter((pid) => isAlive(Number(pid)))
  for (const pid of others) if (!living.includes(pid)) rmSync(join(USERS, pid), { force: true })
  return living.length > 0
}

/** `files` maps names to contents. Entries go last, so nobody loads one whose chunks are not there yet. */
function publish({ folder, entries }, files) {
  const names = [...files.keys()].sort((a, b) => entries.test(a) - entries.test(b))
  for (const name of names) writeWhole(join(folder, name), files.get(name))
  if (isHeldByOthers()) return
  const current = new Set(names.map((name) => join(folder, name)))
  for (const entry of readdirSync(folder, { withFileTypes: true, recursive: folder !== DIST })) {
    const path = join(entry.parentPath, entry.name)
    if (entry.isFile() && !entry.name.startsWith('.') && !current.has(path)) rmSync(path)
  }
}

/** `name` is `node` (the command, the API, Electron's side and the workers), `ui` or `types`. */
export async function build(name) {
  const part = PARTS[name]
  const stamp = join(part.folder, '.built')
  const sources = () => part.sources.flatMap((folder) => sourcesIn(folder, part.except))
  const wanted = () => fingerprint(['package-lock.json', ...sources()])
  const rebuild = async () => {
    say(`Building ${part.title}.`)
    const before = wanted()
    const bundlers = await import('./bundlers.js')
    publish(part, await bundlers[name](sources()))
    writeWhole(stamp, before)
  }
  await once(`build-${name}`, () => readIfThere(stamp) === wanted(), rebuild)
}

export async function buildAll() {
  await build('node')
  await build('ui')
}

if (resolve(process.argv[1] ?? '') === fileURLToPath(import.meta.url)) {
  await launch(import.meta.url, async () => {
    await buildAll()
    await buildNative()
  })
}
