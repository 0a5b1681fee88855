import { z } from 'zod'
import { ATTRIBUTE_BYTES } from '../../wasm/predicate.ts'
import { toHex } from '../base/bytes.ts'
import { bytesOf, instant, shortId } from '../base/codec.ts'
import { getOrCreate } from '../base/collections.ts'
import { randomBytes } from '../base/crypto.ts'
import { Emitter } from '../base/events.ts'
import { personId, type PersonId } from '../identity/id.ts'
import { either, type Vault, type VaultTable } from '../identity/vault.ts'
import type { Store } from '../store/store.ts'
import { Bundles } from './bundles.ts'
import { ruleId, type Rule } from './rule.ts'

/** An attribute's row. Its id is what hints name. One that was made for a plain list of people has no `clause`. */
const attribute = z.object({
  secret: bytesOf(ATTRIBUTE_BYTES),
  clause: shortId.optional(),
  holders: z.array(personId),
})
/** Saves room in the vault: lists an attribute's first holders as changes to those of the attribute `base`. */
const successor = z.object({
  clause: shortId.optional(),
  base: shortId,
  added: z.array(personId),
  removed: z.array(personId),
})
/**
 * A key that was given after its attribute was made, or with `subject`, the key of a single envelope. The reader
 * treats whatever it opens from before `since` as history.
 */
const grant = z.object({ since: instant, subject: shortId.optional() })
export type Grant = z.infer<typeof grant>
type Row = z.infer<typeof attribute>

const FOUNDING: Grant = { since: 0 }
/** A list of holders is written as a difference when that saves this many. */
const SAVING = 32
/**
 * The clause in the row of an attribute whose holders are in `successor`. Kith 0.1.0 sees no holders in that row, so
 * the clause names a circle that cannot exist, which keeps 0.1.0 from using the attribute.
 */
const NO_CIRCLE: Rule = { atom: '0'.repeat(32) }

interface Index {
  /** Who had each attribute from the start. */
  founders: Map<string, PersonId[]>
  byClause: Map<string, string[]>
  holders: Map<string, Set<PersonId>>
  held: Map<PersonId, Map<string, Grant>>
}

/** Attributes, and who has been given which key. Nothing is ever taken out, because a key cannot be taken back. */
export class Attributes {
  /** Someone is owed a key. Emitted inside the transaction that records it. */
  readonly owed = new Emitter<{ person: PersonId; grant: Grant }>()
  readonly bundles: Bundles
  readonly #vault: Vault
  readonly #attributes: VaultTable<Row>
  readonly #successors: VaultTable<z.infer<typeof successor>>
  readonly #grants: VaultTable<Grant>
  readonly #rules: VaultTable<string>
  readonly #parsed = new Map<string, Rule>()
  #loaded: Index | undefined
  /** Attributes whose rows have come from another device. */
  readonly #arrived = new Set<string>()

  constructor(store: Store, vault: Vault) {
    this.#vault = vault
    this.#attributes = vault.table('attribute', attribute, either)
    this.#grants = vault.table('grant', grant, (a, b) => (a.since <= b.since ? a : b))
    this.#rules = vault.table('rule', z.string(), either)
    this.#successors = vault.table('successor', successor, either)
    this.bundles = new Bundles(store, vault)
    this.bundles.owed.on((person) => this.owed.emit({ person, grant: { since: 1 } }))
    // Another device's rows come in any order, so a difference can be read only once all of them are here.
    const arrived = this.#arrived
    for (const table of [this.#attributes, this.#successors]) table.changed.on(({ key }) => arrived.add(key))
    vault.merging.on(() => {
      if (arrived.size > 0) this.#loaded = undefined
      for (const id of arrived) this.#owe(id)
      arrived.clear()
    })
    this.#grants.changed.on(({ key, value }) =>
      this.owed.emit({ person: this.#noteGrant(key, value), grant: value }),
    )
    store.rolledBack.on(() => (this.#loaded = undefined))
  }

  saveRule(rule: Rule): string {
    const id = ruleId(rule)
    this.#rules.set(id, JSON.stringify(rule))
    return id
  }

  rule(id: string): Rule {
    return getOrCreate(this.#parsed, id, () => JSON.parse(this.#rules.get(id) ?? '') as Rule)
  }

  secret(id: string): Uint8Array {
    const found = this.#attributes.get(id)
    if (!found) throw new Error(`attribute ${id} is missing from the vault`)
    return found.secret
  }

  /** Each clause's id, with the attributes that have stood for it. */
  byClause(): ReadonlyMap<string, readonly string[]> {
    return this.#index.byClause
  }

  /** Who has the key to an attribute, or to one envelope. */
  holders(id: string): ReadonlySet<PersonId> {
    const [direct, bundled] = [this.#index.holders.get(id) ?? NOBODY, this.bundles.holders(id)]
    return bundled.reduce((all, each) => all.union(each), direct)
  }

  holds(person: PersonId, id: string): boolean {
    return (
      this.#index.holders.get(id)?.has(person) || this.bundles.holders(id).some((each) => each.has(person))
    )
  }

  /** The keys that were given one by one. */
  heldBy(person: PersonId): ReadonlyMap<string, Grant> {
    return this.#index.held.get(person) ?? new Map()
  }

  /**
   * The attribute for a clause whose members are now `members`. One is reused only while its holders are
   * exactly those. That single rule gives removal, `not`, and safety after two devices merge.
   */
  current(clause: Rule | undefined, members: PersonId[]): string {
    const exact = (id: string): boolean => {
      const holders = this.holders(id)
      return holders.size === members.length && members.every((person) => holders.has(person))
    }
    const earlier = this.#index.byClause.get(clause ? ruleId(clause) : '') ?? []
    const found = earlier.find(exact)
    if (found) return found
    const id = toHex(randomBytes(16))
    const row = {
      secret: randomBytes(ATTRIBUTE_BYTES),
      clause: clause && this.saveRule(clause),
      holders: members,
    }
    const difference = this.#difference(earlier, members)
    if (difference) this.#successors.set(id, { clause: row.clause, ...difference })
    this.#attributes.set(id, difference ? { ...row, clause: this.saveRule(NO_CIRCLE), holders: [] } : row)
    this.#noteAttribute(id)
    this.#owe(id)
    this.#arrived.delete(id)
    return id
  }

  grant(id: string, person: PersonId, grant: Grant): void {
    this.#grants.set(`${id}/${person}`, grant)
  }

  /** `members` as a difference from the first holders of one of `earlier`, if that is much shorter. */
  #difference(earlier: string[], members: PersonId[]): Omit<z.infer<typeof successor>, 'clause'> | undefined {
    if (members.length < SAVING || this.#vault.hasOldDevice) return undefined
    const wanted = new Set(members)
    const differences = earlier.map((base) => {
      const founders = new Set(this.#index.founders.get(base))
      return { base, added: [...wanted.difference(founders)], removed: [...founders.difference(wanted)] }
    })
    const length = ({ added, removed }: (typeof differences)[number]): number => added.length + removed.length
    const [best] = differences.sort((a, b) => length(a) - length(b))
    return best && length(best) + SAVING <= members.length ? best : undefined
  }

  #owe(id: string): void {
    for (const person of this.#index.founders.get(id) ?? []) this.owed.emit({ person, grant: FOUNDING })
  }

  get #index(): Index {
    if (!this.#loaded) {
      this.#loaded = { founders: new Map(), byClause: new Map(), holders: new Map(), held: new Map() }
      this.#successors.all()
      for (const id of this.#attributes.all().keys()) this.#noteAttribute(id)
      for (const [key, row] of this.#grants.all()) this.#noteGrant(key, row)
    }
    return this.#loaded
  }

  /** Adds an attribute to the index. If its holders are stored as a difference, its bases are added first. */
  #noteAttribute(newest: string): void {
    const { founders, byClause } = this.#index
    const line = new Set<string>()
    for (let id: string | undefined = newest; id && !founders.has(id) && !line.has(id);) {
      line.add(id)
      id = this.#successors.get(id)?.base
    }
    for (const id of [...line].reverse()) {
      const [row, step] = [this.#attributes.get(id), this.#successors.get(id)]
      const inherited =
        step && (founders.get(step.base) ?? []).filter((person) => !step.removed.includes(person))
      const holders = inherited ? [...inherited, ...step.added] : (row?.holders ?? [])
      founders.set(id, holders)
      getOrCreate(byClause, (step ?? row)?.clause ?? '', () => []).push(id)
      for (const person of holders) this.#noteGrant(`${id}/${person}`, FOUNDING)
    }
  }

  #noteGrant(key: string, row: Grant): PersonId {
    const [id = '', person = ''] = key.split('/')
    if (this.#loaded) {
      getOrCreate(this.#loaded.holders, id, () => new Set<PersonId>()).add(person)
      getOrCreate(this.#loaded.held, person, () => new Map<string, Grant>()).set(id, row)
    }
    return person
  }
}

const NOBODY: ReadonlySet<PersonId> = new Set()
