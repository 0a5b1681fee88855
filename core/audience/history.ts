/** Gives people the keys to what was sent before they joined, as far as the owner allows. */
import { getOrCreate } from '../base/collections.ts'
import type { PersonId } from '../identity/id.ts'
import type { Attributes } from './attributes.ts'
import type { Roster } from './roster.ts'
import { isAtom, isPerson, type Rule } from './rule.ts'
import { isDeleted, latestVersion, type Subjects } from './subjects.ts'

/** Subjects whose latest versions went to one rule under the same attributes, and so are judged together. */
interface Batch {
  rule: Rule
  needsHistory: boolean
  attributes: string[]
  envelopes: { envelope: string; subject: string }[]
}

/** Fewer envelopes than this are given one by one, which 0.1.0 on another device of ours understands too. */
const WORTH_A_BUNDLE = 8

interface Sent {
  batches: Batch[]
  /** For each attribute, what has been sent under it. */
  usage: Map<string, Batch[]>
  /** Attributes that cover a deleted subject, or text from before an edit. */
  spoiled: Set<string>
}

function survey(subjects: Subjects, attributes: Attributes): Sent {
  const batches = new Map<string, Batch>()
  const sent: Sent = { batches: [], usage: new Map(), spoiled: new Set() }
  for (const [id, subject] of subjects.published.all()) {
    const latest = isDeleted(subject) ? undefined : latestVersion(subject)
    for (const version of subject.versions) {
      if (version !== latest) version.attributes.forEach((attribute) => sent.spoiled.add(attribute))
    }
    const rule = attributes.rule(subject.rule)
    if (!latest || isAtom(rule, 'public')) continue
    const batch = getOrCreate(
      batches,
      `${subject.rule} ${subject.standing} ${latest.attributes.join()}`,
      () => {
        const fresh: Batch = {
          rule,
          needsHistory: !subject.standing,
          attributes: latest.attributes,
          envelopes: [],
        }
        for (const attribute of fresh.attributes) getOrCreate(sent.usage, attribute, () => []).push(fresh)
        sent.batches.push(fresh)
        return fresh
      },
    )
    batch.envelopes.push({ envelope: latest.envelope, subject: id })
  }
  return sent
}

export function grantHistory(
  { roster, attributes, subjects }: { roster: Roster; attributes: Attributes; subjects: Subjects },
  people: PersonId[],
  now: number,
): void {
  if (people.length === 0) return
  const { batches, usage, spoiled } = survey(subjects, attributes)
  const candidates = [...attributes.byClause()].flatMap(([clauseId, ids]) => {
    const clause = clauseId ? attributes.rule(clauseId) : undefined
    if (!clause || ('atom' in clause && !clause.not && (isPerson(clause.atom) || clause.atom === 'public')))
      return []
    const isLive = (id: string): boolean =>
      [...attributes.holders(id)].every((one) => roster.satisfies(clause, one))
    // An unused attribute is worth a key only if it could still be used.
    return ids.filter((id) => !spoiled.has(id) && (usage.has(id) || isLive(id))).map((id) => ({ id, clause }))
  })

  for (const person of people) {
    const holds = (id: string): boolean => attributes.holds(person, id)
    const mayRead = (batch: Batch): boolean => roster.inherits(batch.rule, person, batch)
    // An attribute opens everything ever sent under it, so it is granted only if all of that may be shown.
    // That includes posts of another device that this one has not seen, so the person needs history for the whole clause.
    for (const { id, clause } of candidates) {
      if (
        holds(id) ||
        !roster.inherits(clause, person, { needsHistory: true }) ||
        !(usage.get(id) ?? []).every(mayRead)
      )
        continue
      attributes.grant(id, person, { since: usage.has(id) ? now : 0 })
    }
    const owed = batches.filter((batch) => !batch.attributes.some(holds) && mayRead(batch))
    // Each rule gets bundles of its own, so that they can be reused for someone who is in only one of these circles.
    for (const ofRule of Map.groupBy(owed, ({ rule }) => rule).values()) {
      const missing = ofRule.flatMap(({ envelopes }) => envelopes).filter(({ envelope }) => !holds(envelope))
      if (missing.length >= WORTH_A_BUNDLE)
        attributes.bundles.give(
          person,
          missing.map(({ envelope }) => envelope),
          now,
        )
      else
        for (const { envelope, subject } of missing)
          attributes.grant(envelope, person, { since: now, subject })
    }
  }
}
