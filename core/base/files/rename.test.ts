import { expect, test } from 'vitest'
import { renamePatiently } from './rename.ts'

/** A rename on a system that refuses the first `refusals` tries with `code`. */
function attempt(platform: string, code: string, refusals: number) {
  const seen = { tries: 0, waitedMs: 0, error: undefined }
  const rename = () => {
    if (++seen.tries <= refusals) throw Object.assign(new Error(code), { code })
  }
  try {
    renamePatiently('draft', 'file', { platform, rename, pause: (ms) => (seen.waitedMs += ms) })
  } catch (error) {
    seen.error = error.code
  }
  return seen
}

test.each(['EPERM', 'EACCES', 'EBUSY'])('on Windows, a rename outlasts a passing %s', (code) => {
  expect(attempt('win32', code, 3)).toEqual({ tries: 4, waitedMs: 70, error: undefined })
})

test('a file that stays in use is reported within three seconds', () => {
  expect(attempt('win32', 'EBUSY', Infinity)).toEqual({ tries: 9, waitedMs: 2550, error: 'EBUSY' })
})

test('other faults, and other systems, are not waited for', () => {
  expect(attempt('win32', 'ENOENT', 1)).toEqual({ tries: 1, waitedMs: 0, error: 'ENOENT' })
  expect(attempt('linux', 'EACCES', 1)).toEqual({ tries: 1, waitedMs: 0, error: 'EACCES' })
})
