import type { Built } from '../base/module.ts'
import type { Services as IdentityServices } from '../identity/module.ts'
import { Audiences } from './audiences.ts'
import { FriendToken } from './friend-token.ts'
import { KeyFiles } from './key-files.ts'
import { Keyring } from './keyring.ts'
import { RestorePoints } from './restore-points.ts'

const parts = {
  audiences: Audiences,
  friendToken: FriendToken,
  restorePoints: RestorePoints,
  keyFiles: KeyFiles,
  keyring: Keyring,
}

export interface Services extends IdentityServices, Built<typeof parts> {}

export const audience = { parts }
