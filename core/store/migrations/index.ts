/** Append only: a released migration never changes, because people's databases have already run it. */
import network001 from './network-001-holding.ts'
import network002 from './network-002-roles.ts'
import network003 from './network-003-search.ts'
import network004 from './network-004-tallies.ts'
import network005 from './network-005-matching.ts'
import network006 from './network-006-promises.ts'
import profile001 from './profile-001-records.ts'
import profile002 from './profile-002-keys.ts'
import profile003 from './profile-003-walls.ts'
import profile004 from './profile-004-posts.ts'
import profile005 from './profile-005-conversation.ts'
import profile006 from './profile-006-keeping.ts'
import profile007 from './profile-007-groups.ts'
import profile008 from './profile-008-archives.ts'
import profile009 from './profile-009-tallies.ts'
import profile010 from './profile-010-matching.ts'
import profile011 from './profile-011-comparing.ts'
import profile012 from './profile-012-restore-points.ts'
import profile013 from './profile-013-ledger.ts'
import profile014 from './profile-014-newer-data.ts'
import profile015 from './profile-015-invites.ts'
import profile016 from './profile-016-withdrawing.ts'
import profile017 from './profile-017-floods.ts'
import profile018 from './profile-018-forwarding.ts'
import profile019 from './profile-019-spaces.ts'
import profile020 from './profile-020-jobs.ts'
import profile021 from './profile-021-knocks.ts'
import profile022 from './profile-022-chats.ts'
import profile023 from './profile-023-comments.ts'
import profile024 from './profile-024-administrators.ts'
import profile025 from './profile-025-media.ts'
import profile026 from './profile-026-helpers.ts'
import profile027 from './profile-027-outcomes.ts'
import profile028 from './profile-028-rescue.ts'

export const NETWORK_MIGRATIONS = [network001, network002, network003, network004, network005, network006]
/** Only the tables for holding records, for a simulated node that lives in memory and plays no role. */
export const HOLDING_MIGRATIONS = [network001, network006]
export const PROFILE_MIGRATIONS = [
  profile001,
  profile002,
  profile003,
  profile004,
  profile005,
  profile006,
  profile007,
  profile008,
  profile009,
  profile010,
  profile011,
  profile012,
  profile013,
  profile014,
  profile015,
  profile016,
  profile017,
  profile018,
  profile019,
  profile020,
  profile021,
  profile022,
  profile023,
  profile024,
  profile025,
  profile026,
  profile027,
  profile028,
]
