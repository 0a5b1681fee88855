import { count } from '../base/codec.ts'
import { LIMITS } from '../base/limits.ts'
import { Part } from '../base/module.ts'
import type { PersonId } from '../identity/id.ts'
import type { Services } from './module.ts'

/**
 * Someone who has only their phrase must find a friend's device. So each of the first friends is given a numbered
 * secret from that phrase, and announces itself under it. With one secret for all, friends would see each other there.
 */
export class RestorePoints extends Part<Services> {
  readonly #numbers = this.services.vault.table('restore-point', count, Math.min)

  secretFor(person: PersonId): Uint8Array | undefined {
    const number = this.#numbers.get(person)
    return number === undefined ? undefined : this.services.identity.restorePoint(number)
  }

  /** A number is never given again, because a former friend still has its secret. Returns whether one was given. */
  assign(person: PersonId): boolean {
    const taken = this.#numbers.all()
    const number = Math.max(-1, ...taken.values()) + 1
    if (taken.has(person) || number >= LIMITS.restorePoints) return false
    this.#numbers.set(person, number)
    return true
  }
}
