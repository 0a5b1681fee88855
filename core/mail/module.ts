/** Messages between people who need not be online together: mailboxes, and the invitations that are built on them. */
import type { Built } from '../base/module.ts'
import type { Services as PeopleServices } from '../people/module.ts'
import { Mail } from './mailbox.ts'

const parts = { mail: Mail }

export interface Services extends PeopleServices, Built<typeof parts> {}

export const mail = { parts }
