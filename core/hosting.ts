/** The roles that a node plays for others, with or without an identity. A new one adds one line here. */
import type { Pool } from '../wasm/pool.ts'
import type { Clock } from './base/clock.ts'
import type { Tasks } from './base/tasks.ts'
import type { Timekeeper } from './network/timekeeper.ts'
import { hostArchives } from './roles/archive/gate.ts'
import { hostDirectories } from './roles/directory/box.ts'
import type { Roles } from './roles/roles.ts'
import { hostTallies } from './roles/tally/counter.ts'
import type { Store } from './store/store.ts'

export interface Hosting {
  roles: Roles
  /** The node's own database. It is not encrypted, so a role keeps in it only what that role may know. */
  store: Store
  pool: Pool
  tasks: Tasks
  clock: Clock
  /** What a role keeps ages by its steady time, which a wrong clock cannot hurry. */
  time: Pick<Timekeeper, 'steady'>
}

/** Each registers its procedures with `roles.host`. */
export const HOSTED: ((hosting: Hosting) => unknown)[] = [hostArchives, hostDirectories, hostTallies]
