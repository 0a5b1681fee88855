/** Reads the files and folders that a person names. What cannot be read is listed, and the rest goes on. */
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { KithError } from '../../core/base/errors.ts'
import { LIMITS } from '../../core/base/limits.ts'
import type { SourceFile } from '../../core/features/archives/sources.ts'
import type { Remark } from '../../core/features/archives/views.ts'
import { fileError } from '../host/file-error.ts'

const MOST_MIB = LIMITS.archiveInputBytes / 2 ** 20

/** Files are named from the folder that was given, so that searchers do not see where it lies on this disk. */
export function readPaths(paths: string[]): { files: SourceFile[]; skipped: Remark[] } {
  const [files, skipped, seen] = [[] as SourceFile[], [] as Remark[], new Set<string>()]
  let bytes = 0

  function visit(path: string, name: string | undefined): void {
    const item = name ?? basename(resolve(path))
    const skip = (reason: string): void => void skipped.push({ item, reason })
    try {
      const [real, stats] = [realpathSync.native(path), statSync(path)]
      if (seen.has(real)) return
      seen.add(real)
      if (stats.isDirectory()) {
        for (const entry of readdirSync(path, { withFileTypes: true }).sort((a, b) =>
          a.name < b.name ? -1 : 1,
        )) {
          const inner = name === undefined ? entry.name : `${name}/${entry.name}`
          // Either could share something that the owner never saw in the folder.
          if (entry.name.startsWith('.'))
            skipped.push({ item: inner, reason: 'It is hidden. Name it to include it.' })
          else if (entry.isSymbolicLink())
            skipped.push({ item: inner, reason: 'It is a link. Name it to include it.' })
          else visit(join(path, entry.name), inner)
        }
      } else if (!stats.isFile()) skip('It is not an ordinary file.')
      else if (stats.size > LIMITS.archiveInputBytes) skip(`It is over ${MOST_MIB} MiB.`)
      else if ((bytes += stats.size) <= LIMITS.archiveInputBytes)
        files.push({ name: item, data: readFileSync(path) })
    } catch (error) {
      skip(fileError('read', path, error).message)
    }
  }

  for (const path of paths) visit(path, undefined)
  if (bytes > LIMITS.archiveInputBytes) {
    throw new KithError('too-large', `The files are over ${MOST_MIB} MiB in all. Make several archives.`)
  }
  if (files.length === 0)
    throw new KithError('file', `There is no file to read. ${skipped[0]?.reason ?? 'Name another folder.'}`)
  return { files, skipped }
}
