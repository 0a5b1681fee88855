/** An audience that was chosen earlier, brought up to date with circles and friends. It never grows. */
import { readChoice, tokenize, writeChoice, type Term } from './expression.ts'

export interface Circle {
  id: string
  name: string
}

export interface Remembered {
  to: string
  /** The circles that `to` names, as they were called then. A name may since have passed to another circle. */
  circles: Circle[]
}

export function remember(to: string, circles: Circle[]): Remembered {
  const names = tokenize(to).flatMap(({ kind, value }) => (kind === 'circle' ? value : []))
  return {
    to,
    circles: circles.filter(({ name }) => names.includes(name)).map(({ id, name }) => ({ id, name })),
  }
}

/** Where something has gone that cannot just be left out, nobody is chosen, and the person must choose again. */
export function upToDate(before: Remembered, circles: Circle[], friends: string[]): Remembered {
  const choice = readChoice(before.to)
  if (!choice) return before
  const today = (term: Term): Term[] => {
    if (term.kind === 'person') return friends.includes(term.value) ? [term] : []
    const id = before.circles.find(({ name }) => name === term.value)?.id
    const circle = circles.find((each) => (id ? each.id === id : each.name === term.value))
    return circle ? [{ kind: 'circle', value: circle.name }] : []
  }
  const isGone = (term: Term): boolean => today(term).length === 0
  const { any, all, except } = choice
  const wouldGrow =
    (any.length > 0 && any.every(isGone)) ||
    all.some(isGone) ||
    except.some((term) => term.kind === 'circle' && isGone(term))
  if (wouldGrow) return remember('', circles)
  const to = writeChoice({ any: any.flatMap(today), all: all.flatMap(today), except: except.flatMap(today) })
  // "All friends except" has lost its last exception, who is no longer a friend.
  return remember(to === '' && except.length > 0 ? 'friends' : to, circles)
}
