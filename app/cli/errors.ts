import type { CommanderError } from 'commander'
import { KithError, type ErrorCode } from '../../core/base/errors.ts'

export function hasCode(error: unknown, code: ErrorCode): error is KithError {
  return error instanceof KithError && error.code === code
}

/** Commander's complaints, as one line with a next step. `command` is as far as the parsing got. */
export function usageError(error: CommanderError, command: string): KithError {
  const said = error.message.replace(/^error: /, '').replace(/\s*\n\s*/g, ' ')
  const cause = error.code === 'commander.help' ? 'a command is missing' : said
  const sentence = cause.charAt(0).toUpperCase() + cause.slice(1) + (/[.?]\)?$/.test(cause) ? '' : '.')
  const dash = error.code === 'commander.unknownOption' ? ' Put -- before text that starts with a dash.' : ''
  return new KithError('usage', `${sentence}${dash} See "${command} --help".`)
}
