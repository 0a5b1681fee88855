import { z } from 'zod'
import { iso } from '../../../base/clock.ts'
import { format } from '../../../base/codec.ts'
import { toKithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { Part } from '../../../base/module.ts'
import type { Services } from '../module.ts'
import type { Outcome } from '../views.ts'

export const asked = {
  query: z.string().optional(),
  /** A form: a row must match every field that is not empty. */
  fields: z
    .array(z.object({ column: z.string(), value: z.string().max(LIMITS.directoryRowBytes) }))
    .max(LIMITS.tableColumns)
    .optional(),
}

/** With neither `found` nor `failure`, the question still waits. */
const noted = z.object({
  lookUp: z.object({ ...asked, limit: z.number().optional(), spacing: z.number().optional() }).optional(),
  found: z.array(z.array(z.string())).optional(),
  columns: z.array(z.string()).optional(),
  failure: z.string().optional(),
})
export type Noted = z.infer<typeof noted>
const NOTED = format('outcome of a question', 1, noted)

/** What was asked, and of which person or directory. */
export type Subject = [kind: 'friends' | 'contacts' | 'interests' | 'directory', id: string]

/** How the last question of each kind ended, so that a screen can show it later without asking anyone again. */
export class Outcomes extends Part<Services> {
  readonly #collecting = new Map<string, Promise<void>>()

  get(subject: Subject): (Noted & { at: number }) | undefined {
    const { store, clock } = this.services
    store.run('DELETE FROM match_outcomes WHERE at < ?', clock.now() - LIMITS.matchLifetimeMs)
    const sql = 'SELECT at, content FROM match_outcomes WHERE kind = ? AND subject = ?'
    const row = store.get<{ at: number; content: Uint8Array }>(sql, ...subject)
    return row && { ...NOTED.decode(row.content), at: row.at }
  }

  set(subject: Subject, content: Noted): void {
    const { store, events, clock } = this.services
    store.run(
      'REPLACE INTO match_outcomes VALUES (?, ?, ?, ?)',
      ...subject,
      clock.now(),
      NOTED.encode(content),
    )
    events.changed('matching')
  }

  /** Without an id, all of that kind. */
  forget(kind: Subject[0], id?: string): void {
    const { store, events } = this.services
    store.run(
      'DELETE FROM match_outcomes WHERE kind = ? AND subject = coalesce(?, subject)',
      kind,
      id ?? null,
    )
    events.changed('matching')
  }

  /** Runs `read`, once for all who call meanwhile, and notes why it failed. Having to wait longer is no failure. */
  collect(subject: Subject, read: () => Promise<unknown>): Promise<void> {
    const [key, before] = [subject.join('/'), this.get(subject)]
    const run = async (): Promise<void> => {
      try {
        await read()
      } catch (error) {
        if (this.services.tasks.stopped) throw error
        const { code, message } = toKithError(error)
        if (code !== 'pending' && this.get(subject)?.at === before?.at)
          this.set(subject, { lookUp: before?.lookUp, failure: message })
      }
    }
    const running = this.#collecting.get(key) ?? run().finally(() => this.#collecting.delete(key))
    this.#collecting.set(key, running)
    return running
  }

  /** Where a comparison with a person stands. `read` takes in an answer that has come, and `show` presents the last. */
  async ofPerson<T>(
    subject: [kind: Exclude<Subject[0], 'directory'>, person: string],
    read: () => Promise<unknown>,
    show: (found: string[][]) => T,
  ): Promise<Outcome<T> | null> {
    const [kind, person] = subject
    const standing = (): string | undefined => this.services.asks.standing({ person, kind, topic: 'jl10' })
    if (standing() === 'answered' || this.#collecting.has(subject.join('/')))
      await this.collect(subject, read)
    if (standing()) return { state: 'waiting' }
    const last = this.get(subject)
    return last ? outcomeOf(last, show) : null
  }
}

export function outcomeOf<T>(
  { found, failure, at }: Noted & { at: number },
  show: (found: string[][]) => T,
): Outcome<T> {
  if (failure !== undefined) return { state: 'failed', reason: failure, time: iso(at) }
  return found ? { state: 'answered', found: show(found), time: iso(at) } : { state: 'waiting' }
}
