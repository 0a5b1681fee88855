/** Whom `WHO` means. "me" is always the owner and an id is always its holder, whatever anyone calls themselves. */
import { lookUp, type Candidate, type Kind } from '../base/lookup.ts'
import { nameKey } from '../base/text.ts'
import { idOf, keyOf, looksLikeId, type PersonId } from '../identity/id.ts'

/** The start of an id names nobody, because anyone can make an id that starts as another does. */
const PEOPLE: Kind = { plural: 'people', ambiguous: 'ambiguous-person', idLike: /^kith1/ }

/** The person that `who` means without the help of any name. */
export function identify(who: string, owner: PersonId): PersonId | undefined {
  if (looksLikeId(who)) return idOf(keyOf(who))
  return nameKey(who) === 'me' ? owner : undefined
}

/** A name is looked for in each of `lists` in turn. An id need not be in any. */
export function findPerson(
  who: string,
  owner: PersonId,
  ...lists: (() => Candidate[])[]
): PersonId | undefined {
  let found = identify(who, owner)
  for (const list of lists) found ??= lookUp(who, list(), PEOPLE)?.id
  return found
}

export const byOwnName = ({ id, name }: { id: PersonId; name?: string }): Candidate => ({ id, names: [name] })
