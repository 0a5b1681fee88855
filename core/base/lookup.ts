/** From what a person typed to the one thing that they meant. Other people choose most names, so no name may pass for an id. */
import { KithError, type ErrorCode } from './errors.ts'
import { nameKey, quoted } from './text.ts'

export interface Candidate {
  id: string
  /** Chosen by other people. */
  names: (string | null | undefined)[]
  /** Chosen by the owner, and so good even if they look like an id. */
  ownNames?: (string | null | undefined)[]
}

/** One kind of thing that can be named. */
export interface Kind {
  /** As in "Several groups". */
  plural: string
  ambiguous: ErrorCode
  /** How many characters of an id are enough. Left out, it takes the whole id. */
  shortestId?: number
  /** What is read only as an id. By default eight or more hex digits: a shorter run can be a word, like "decade". */
  idLike?: RegExp
}

/** Everything that `given` fits. A whole id fits only its owner. */
export function matching<T extends Candidate>(given: string, among: T[], kind: Kind): T[] {
  const { shortestId = Infinity, idLike = /^[0-9a-f]{8,}$/ } = kind
  const wanted = nameKey(given)
  const exact = among.find(({ id }) => id === wanted)
  if (exact) return [exact]
  return among.filter(
    ({ id, names, ownNames = [] }) =>
      (wanted.length >= shortestId && id.startsWith(wanted)) ||
      [...ownNames, ...(idLike.test(wanted) ? [] : names)].some((name) => name && nameKey(name) === wanted),
  )
}

/** The one that `given` fits, or `undefined` for none. Throws `kind.ambiguous` for several, listed by `describe`. */
export function lookUp<T extends Candidate>(
  given: string,
  among: T[],
  kind: Kind,
  describe = ({ id }: T): string => id,
): T | undefined {
  const found = matching(given, among, kind)
  if (found.length <= 1) return found[0]
  const choices = found.slice(0, 5).map(describe).join(', ')
  throw new KithError(
    kind.ambiguous,
    `Several ${kind.plural} are called ${quoted(given)}. Use an id: ${choices}`,
  )
}
