// Which C library a folder's programs need. It is at most the version of the system that built them.
import { execFileSync } from 'node:child_process'
import { closeSync, openSync, readdirSync, readSync } from 'node:fs'
import { join } from 'node:path'

const ELF = Buffer.from('\x7fELF', 'latin1')

function isProgram(path) {
  const [file, start] = [openSync(path), Buffer.alloc(ELF.length)]
  readSync(file, start)
  closeSync(file)
  return start.equals(ELF)
}

/** The newest version of glibc that any program or library under `folder` asks for, such as "2.34". */
export function glibcNeeded(folder) {
  const programs = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(isProgram)
  const needs = execFileSync('readelf', ['--version-info', ...programs], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  const minors = [...needs.matchAll(/GLIBC_2\.(\d+)/g)].map(([, minor]) => Number(minor))
  return `2.${Math.max(...minors)}`
}
