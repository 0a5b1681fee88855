/** An audience with its names resolved and every `not` pushed down to them. Pure: it knows no people. */
import { toHex, utf8 } from '../base/bytes.ts'
import { hash } from '../base/crypto.ts'
import type { Expression } from './expression.ts'

/** `friends`, `public`, `me`, a circle's id or a person's id. */
export type Atom = string
interface Literal {
  atom: Atom
  not?: true
}
export type Rule = Literal | { all: Rule[] } | { any: Rule[] }

export const FRIENDS: Rule = { atom: 'friends' }
export const PUBLIC: Rule = { atom: 'public' }
export const BUILT_IN = ['friends', 'public', 'me']

export const isPerson = (atom: Atom): boolean => atom.startsWith('kith1')
export const isAtom = (rule: Rule, atom: Atom): boolean => 'atom' in rule && rule.atom === atom && !rule.not

export function toRule(
  expression: Expression,
  resolve: (type: 'circle' | 'person', name: string) => Atom,
  negated = false,
): Rule {
  switch (expression.type) {
    case 'not':
      return toRule(expression.of, resolve, !negated)
    case 'and':
    case 'or': {
      const parts = expression.of.map((part) => toRule(part, resolve, negated))
      return (expression.type === 'and') === negated ? { any: parts } : { all: parts }
    }
    default: {
      const atom = resolve(expression.type, expression.name)
      return negated ? { atom, not: true } : { atom }
    }
  }
}

export function evaluate(rule: Rule, test: (literal: Literal) => boolean): boolean {
  if ('all' in rule) return rule.all.every((part) => evaluate(part, test))
  return 'any' in rule ? rule.any.some((part) => evaluate(part, test)) : test(rule)
}

export function atomsOf(rule: Rule): Atom[] {
  return 'atom' in rule ? [rule.atom] : ('all' in rule ? rule.all : rule.any).flatMap(atomsOf)
}

export function ruleId(rule: Rule): string {
  return toHex(hash('rule-id', utf8(JSON.stringify(rule)))).slice(0, 32)
}

/** A clause: for each of its atoms, whether it is negated. */
type Clause = Map<Atom, boolean>

function conjoin(a: Clause, b: Clause): Clause[] {
  for (const [atom, negated] of b) if (a.get(atom) === !negated) return []
  return [new Map([...a, ...b])]
}

function asRule(clause: Clause): Rule {
  const all = [...clause.keys()]
    .sort()
    .map((atom): Rule => (clause.get(atom) ? { atom, not: true } : { atom }))
  return all.length === 1 ? (all[0] as Rule) : { all }
}

/** Gives up as soon as any part needs more than `most` clauses, so the work never grows exponentially. */
function expand(rule: Rule, most: number): Clause[] | undefined {
  if ('atom' in rule) return isAtom(rule, 'me') ? [] : [new Map([[rule.atom, rule.not ?? false]])]
  let clauses: Clause[] = 'all' in rule ? [new Map<Atom, boolean>()] : []
  for (const part of 'all' in rule ? rule.all : rule.any) {
    const more = expand(part, most)
    if (!more) return undefined
    const joined =
      'all' in rule ? clauses.flatMap((a) => more.flatMap((b) => conjoin(a, b))) : [...clauses, ...more]
    clauses = [...new Map(joined.map((clause) => [JSON.stringify(asRule(clause)), clause])).values()]
    if (clauses.length > most || clauses.some((clause) => clause.size > LONGEST_CLAUSE)) return undefined
  }
  return clauses
}

/** A rule with a longer clause is not expanded, but gets one attribute as a whole. Expanding would take quadratic time. */
const LONGEST_CLAUSE = 64

/** The rule in disjunctive normal form, or, when that takes more than `most` clauses, folded into one. */
export function clausesOf(rule: Rule, most: number): Rule[] {
  return expand(rule, most)?.map(asRule) ?? [rule]
}

/** The rule as an expression again. */
export function describe(rule: Rule, spellAtom: (atom: Atom) => string): string {
  if ('atom' in rule) return `${rule.not ? 'not ' : ''}${spellAtom(rule.atom)}`
  const grouped = (part: Rule): string =>
    'atom' in part ? describe(part, spellAtom) : `(${describe(part, spellAtom)})`
  return 'all' in rule ? rule.all.map(grouped).join(' and ') : rule.any.map(grouped).join(' or ')
}
