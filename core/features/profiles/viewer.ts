import type { Audiences } from '../../audience/audiences.ts'
import type { People } from '../../people/people.ts'
import type { PersonId } from '../../identity/id.ts'

/** Whose view is asked for. A former friend's name counts too, and `null` is a stranger. */
export function resolveViewer(
  { audiences, people }: { audiences: Audiences; people: People },
  who: string | null,
): PersonId | null {
  const former = audiences.roster.former('friends').map((person) => people.candidate(person))
  return who === null ? null : people.resolve(who, former)
}
