import { z } from 'zod'
import { instant } from '../base/codec.ts'
import { Emitter } from '../base/events.ts'
import { DAY } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import { personId, type PersonId } from '../identity/id.ts'
import type { Services } from './module.ts'

/** `at` is when we heard. `to` is the identity that this account's owner has confirmed as the same person. */
const retirement = z.object({ at: instant, deleted: z.boolean(), to: personId.optional() })
export type Retirement = z.infer<typeof retirement>

const merge = (a: Retirement, b: Retirement): Retirement => ({
  at: Math.min(a.at, b.at),
  deleted: a.deleted && b.deleted,
  to: [a.to, b.to].sort()[0],
})

/** The identities that have been retired or deleted. Their keys may be a thief's, so nothing more is taken from them. */
export class Retirements extends Part<Services> {
  /** This device has seen the last head of someone else. Emitted inside the transaction that notes it. */
  readonly heard = new Emitter<PersonId>()
  readonly table = this.services.vault.table('retired', retirement, merge)

  constructor(services: Services) {
    super(services)
    this.table.changed.on(() => services.events.changed('status', 'people', 'feed', 'messages'))
  }

  /** Of this account's own identity. */
  get own(): Retirement | undefined {
    return this.of(this.services.identity.id)
  }

  of(person: PersonId): Retirement | undefined {
    return this.table.all().get(person)
  }

  ids(): PersonId[] {
    return [...this.table.all().keys()]
  }

  /** The first notice stands, because a thief can replace it by one that says otherwise. */
  note(person: PersonId, { deleted }: { deleted: boolean }): void {
    const { identity, store, jobs, clock } = this.services
    if (this.of(person)) return
    store.durably(() => {
      this.table.set(person, { at: clock.now(), deleted })
      if (person !== identity.id) this.heard.emit(person)
    })
    jobs.poke()
  }

  /** Someone asks for the place of `person`, so a last head that says "deleted" may be a thief's. Call it inside a transaction. */
  doubtDeletion(person: PersonId): void {
    const row = this.of(person)
    if (row?.deleted) this.table.set(person, { ...row, deleted: false })
  }

  /** Call it inside a transaction. */
  confirm(former: PersonId, to: PersonId): void {
    this.table.set(former, { at: this.services.clock.now(), deleted: false, to })
  }

  /** Whether `person` has taken the place of `former`, directly or through other identities. */
  succeeds(person: PersonId, former: PersonId): boolean {
    const seen = new Set<PersonId>()
    for (let at = this.of(former)?.to; at && !seen.has(at); at = this.of(at)?.to) {
      if (at === person) return true
      seen.add(at)
    }
    return false
  }

  /**
   * Whether what arrives from `author` is dropped. Their dates prove nothing, so a device that was restored after we
   * heard cannot tell their past from a thief's work. It takes both for its first day, or it would lose that past.
   */
  refuses(author: PersonId): boolean {
    const { identity, store, vaultSync, clock } = this.services
    const row = this.of(author)
    if (!row) return false
    if (author === identity.id) return vaultSync.isClosed
    const restored = Number(store.setting('restored'))
    return !(row.at < restored && clock.now() - restored < DAY)
  }
}
