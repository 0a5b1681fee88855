import { KithError, toKithError } from '../../core/base/errors.ts'
import { quoted } from '../../core/base/text.ts'

const FILE_PROBLEMS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of that path is not a folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the disk is read-only',
  ENAMETOOLONG: 'the name is too long',
}

export function fileError(verb: string, path: string, error: unknown): KithError {
  const problem = FILE_PROBLEMS[(error as NodeJS.ErrnoException).code ?? '']
  if (!problem) return toKithError(error)
  return new KithError('file', `Cannot ${verb} ${quoted(path)}: ${problem}. Check the path.`)
}
