/** Every failure that a person or a script can meet. The codes are stable; the messages may improve. */
export type ErrorCode =
  | 'usage'
  | 'internal'
  | 'not-found'
  | 'unreachable'
  | 'pending'
  | 'stopped'
  | 'file'
  | 'disk-full'
  // Profile
  | 'no-identity'
  | 'identity-exists'
  | 'locked'
  | 'wrong-passphrase'
  | 'keychain'
  | 'profile-in-use'
  | 'profile-newer'
  | 'profile-damaged'
  | 'bad-phrase'
  | 'bad-name'
  | 'bad-address'
  // People and audiences
  | 'bad-id'
  | 'unknown-person'
  | 'ambiguous-person'
  | 'blocked'
  | 'retired'
  | 'unknown-circle'
  | 'bad-audience'
  | 'invite-damaged'
  | 'invite-expired'
  | 'invite-own'
  // Writing
  | 'empty'
  | 'too-large'
  | 'bad-query'
  | 'bad-image'
  | 'bad-video'
  | 'ambiguous-album'
  | 'bad-archive'
  | 'not-yours'
  | 'thread-closed'
  // Chats
  | 'ambiguous-chat'
  // Administering a group
  | 'sgx-helper-missing'
  | 'sgx-helper-failed'
  | 'no-quote'
  | 'bad-quote'
  | 'sealed-damaged'
  | 'sealed-mismatch'
  | 'already-member'
  | 'not-member'
  | 'ambiguous-group'
  | 'group-header'
  | 'outdated'
  // Archives
  | 'ambiguous-archive'
  | 'no-access'
  // Directories
  | 'ambiguous-directory'
  | 'not-authorised'
  | 'too-wide'
  // Tallies
  | 'bad-proof'
  | 'not-eligible'
  | 'already-voted'
  | 'tally-closed'
  // Helpers
  | 'no-helper'
  | 'needs-agreement'
  | 'same-helper'
  | 'refused'
  | 'busy'
  | 'no-room'
  // Data from a peer or a file
  | 'malformed'
  | 'unknown-version'
  | 'bad-signature'
  | 'bad-seal'

export class KithError extends Error {
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.name = 'KithError'
    this.code = code
  }
}

/** Gives any thrown value a code and a one-line message. */
export function toKithError(error: unknown): KithError {
  if (error instanceof KithError) return error
  const { code, message } = Object(error) as { code?: unknown; message?: unknown }
  if (code === 'SQLITE_FULL' || code === 'ENOSPC') {
    return new KithError('disk-full', 'The disk is full. Free some space and try again.', { cause: error })
  }
  const detail = (typeof message === 'string' ? message : String(error)).split('\n')[0]
  return new KithError('internal', `Something unexpected went wrong: ${detail}. Try again.`, { cause: error })
}

/** Runs a check of untrusted data. Its refusal becomes `undefined`; a fault of our own still throws. */
export function unlessRefused<T>(check: () => T): T | undefined {
  try {
    return check()
  } catch (error) {
    if (error instanceof KithError && error.code !== 'profile-damaged') return undefined
    throw error
  }
}
