/** The roles that a node plays for others, with or without an identity. A new one adds one line here. */
import { hostArchives } from './roles/archive/gate.ts'
import { hostDirectories } from './roles/directory/server.ts'
import type { Hosting } from './roles/roles.ts'
import { hostTallies } from './roles/tally/counter.ts'

/** Each registers its procedures with `roles.host`. */
export const HOSTED: ((hosting: Hosting) => unknown)[] = [hostArchives, hostDirectories, hostTallies]
