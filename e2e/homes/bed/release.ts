/** A released Kith, built from this repository's history with its own packages, and kept for the next run. */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { CACHE, ROOT } from '../../../app/launcher/setup.js'

const RELEASES = { '0.1.0': '79c61a9' }

/** That version's `kith` command. */
export function released(version: keyof typeof RELEASES) {
  const folder = join(CACHE, `release-${version}`)
  if (!existsSync(join(folder, 'dist/.built'))) {
    mkdirSync(folder, { recursive: true })
    const sources = execFileSync('git', ['archive', RELEASES[version]], { cwd: ROOT, maxBuffer: Infinity })
    execFileSync('tar', ['-x', '-C', folder], { input: sources })
    const env = { ...process.env, KITH_NO_BUILD: undefined }
    execFileSync(process.execPath, ['app/launcher/kith.js', '--version'], { cwd: folder, env, stdio: 'pipe' })
  }
  return [process.execPath, join(folder, 'app/launcher/kith.js')]
}
