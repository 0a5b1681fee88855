// `npm run package`: builds this system's packages into release/. With --dir, only the unpacked app.
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { launch } from '../launcher/launch.js'
import { buildNative } from '../launcher/native.js'
import { CACHE, ROOT, say } from '../launcher/setup.js'

function onPath(name) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync)
}

/** Puts the helper where electron-builder.yml looks for it. */
async function stageHelper() {
  const { build, SOFTWARE } = await import('../../core/spaces/group/sgx/build.ts')
  mkdirSync(join(CACHE, 'package'), { recursive: true })
  copyFileSync(join(await build(SOFTWARE, { log: say }), 'sgx-helper'), join(CACHE, 'package/sgx-helper'))
}

/** An Electron that is already on this machine, in place of the download. */
function givenElectron() {
  const electronDist = process.env.ELECTRON_OVERRIDE_DIST_PATH
  if (!electronDist) return {}
  say(`Packaging the Electron in ${electronDist}. Test the result, but do not publish it.`)
  return { electronDist, electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim() }
}

await launch(import.meta.url, async (args) => {
  const unknown = args.find((arg) => arg !== '--dir')
  if (unknown) throw new Error(`Packaging does not know "${unknown}". Its only flag is --dir.`)
  const dir = args.length > 0
  const { buildAll, holdBuild } = await import('../launcher/build.js')
  holdBuild()
  await buildAll()
  if (!(await buildNative()))
    throw new Error('A package must carry the native curve, which needs cargo and a C compiler.')
  if (process.platform !== 'win32') await stageHelper()

  // Without one, electron-builder downloads its own.
  const zip = onPath('7zz')
  if (zip) process.env.ELECTRON_BUILDER_7ZIP_PATH ??= zip
  // Its default level takes minutes of processor time.
  process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL ??= '5'
  const { build } = await import('electron-builder')
  let unpacked
  const afterPack = ({ appOutDir }) => {
    unpacked = appOutDir
    // A given Electron keeps its sample app.
    rmSync(join(appOutDir, 'resources/default_app.asar'), { force: true })
  }
  const made = await build({
    projectDir: ROOT,
    dir,
    publish: 'never',
    config: { ...givenElectron(), afterPack },
  })

  if (process.platform === 'linux' && !dir) {
    if (onPath('dpkg-deb')) made.push((await import('./deb.js')).makeDeb(unpacked))
    else say('There is no dpkg-deb here, so there is no deb.')
  }
  for (const path of [unpacked, ...made]) say(`Made ${path}`)
})

// electron-builder hooks the end of the event loop, and would then exit with 0 whatever had failed.
if (process.exitCode) process.exit()
