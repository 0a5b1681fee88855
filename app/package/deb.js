// The Debian package. electron-builder's own needs a download, and puts the window on the path but not the command.
import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import manifest from '../../package.json' with { type: 'json' }
import { CACHE, ROOT, writeWhole } from '../launcher/setup.js'
import { glibcNeeded } from './glibc.js'

// SQLite's ready-built module needs the C++ library of GCC 11.
const DEPENDS = ['libstdc++6 (>= 11)', 'libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1', 'xdg-utils']
const FILES = {
  'usr/share/applications/kith.desktop': 'app/package/kith.desktop',
  'usr/share/doc/kith/copyright': 'LICENSE',
  'usr/share/icons/hicolor/512x512/apps/kith.png': 'app/ui/public/icon.png',
  'usr/share/icons/hicolor/scalable/apps/kith.svg': 'app/ui/public/icon.svg',
}

const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim()

/** Returns the path of the deb, which lies beside the folder `unpacked`. */
export function makeDeb(unpacked) {
  const tree = join(CACHE, 'package/deb')
  rmSync(tree, { recursive: true, force: true })
  cpSync(unpacked, join(tree, 'opt/Kith'), { recursive: true, verbatimSymlinks: true })
  for (const [to, from] of Object.entries(FILES)) cpSync(join(ROOT, from), join(tree, to))
  mkdirSync(join(tree, 'usr/bin'))
  symlinkSync('/opt/Kith/kith', join(tree, 'usr/bin/kith'))

  const control = {
    Package: manifest.name,
    Version: manifest.version,
    Architecture: output('dpkg', '--print-architecture'),
    Maintainer: 'The Kith project',
    Section: 'net',
    Priority: 'optional',
    'Installed-Size': parseInt(output('du', '-sk', tree)),
    Depends: [`libc6 (>= ${glibcNeeded(unpacked)})`, ...DEPENDS].join(', '),
    Recommends: 'gnome-keyring, libnotify4',
    Description: manifest.description,
  }
  const lines = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`)
  writeWhole(join(tree, 'DEBIAN/control'), lines.join(''))
  output('chmod', '-R', 'go=rX', tree)
  // Where users may not make namespaces, as on Ubuntu, Chromium's sandbox depends on this program.
  chmodSync(join(tree, 'opt/Kith/chrome-sandbox'), 0o4755)

  const deb = join(dirname(unpacked), `${manifest.name}-${manifest.version}-linux-${process.arch}.deb`)
  output('dpkg-deb', '--root-owner-group', '-Zzstd', '--build', tree, deb)
  rmSync(tree, { recursive: true })
  return deb
}
