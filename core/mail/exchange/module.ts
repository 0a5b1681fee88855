/** Asking a friend's node something and getting its answer: directly if it is online, and otherwise by mail. */
import type { Built } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import type { Helping } from '../../roles/roles.ts'
import type { Services as MailServices } from '../module.ts'
import { Answers } from './answers.ts'
import { Asks } from './asks.ts'
import { Letters } from './letters.ts'

const parts = { letters: Letters, answers: Answers, asks: Asks }

export type Exchange = Built<typeof parts>

/** `walls` and `invites` are built by higher layers, so only what is needed of them is declared here. */
export interface Services extends MailServices, Exchange {
  roles: Helping
  walls: { pull(people: PersonId[]): Promise<unknown> }
  invites: { agreementOf(person: PersonId): Uint8Array | undefined }
}

export const exchange = { parts }
