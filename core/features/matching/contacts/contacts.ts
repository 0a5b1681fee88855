import { z } from 'zod'
import { toHex, utf8 } from '../../../base/bytes.ts'
import { format, instant } from '../../../base/codec.ts'
import { hash } from '../../../base/crypto.ts'
import { KithError } from '../../../base/errors.ts'
import { LIMITS } from '../../../base/limits.ts'
import { Part } from '../../../base/module.ts'
import type { Published } from '../../../base/route.ts'
import { checkName, nameKey } from '../../../base/text.ts'
import { after, latest } from '../../../identity/vault.ts'
import type { Services } from '../module.ts'
import type { AddressView, Comparable, ComparisonView, ContactsImportView, Outcome } from '../views.ts'
import { compute } from '../workers.ts'

const COMPARABLE: Comparable[] = ['contacts', 'interests']
/** Shorter numbers, such as the voicemail's, are in everyone's book. */
const LEAST_DIGITS = 5

const texts = z.array(z.string())
const CONTACT = format('contact', 1, z.object({ name: z.string(), emails: texts, phones: texts }))
const interests = z.object({ all: texts, at: instant })
const consent = z.object({ given: z.boolean(), at: instant })

const contactElements = ({ emails, phones }: AddressView): Uint8Array[] =>
  [...emails, ...phones.filter(({ length }) => length >= LEAST_DIGITS)].map((value) =>
    hash('contact-element', utf8(value)),
  )
const interestElement = (interest: string): Uint8Array => hash('interest-element', utf8(nameKey(interest)))

/** The address book and interests. Both can be guessed, so a friend may compare them only with consent. */
export class Contacts extends Part<Services> {
  readonly #interests = this.services.vault.table('interests', interests, latest)
  /** By what is compared and the person. */
  readonly #consents = this.services.vault.table('match-consent', consent, latest)

  constructor(services: Services) {
    super(services)
    const { intersections, events, clock } = services
    this.#interests.changed.on(() => events.changed('matching'))
    for (const what of COMPARABLE) {
      intersections.offer(what, {
        elements: () => Promise.resolve(this.#elements(what)),
        ready: (person) => {
          const row = this.#consents.get(`${what}/${person}`)
          return row?.given === true && row.at + LIMITS.matchLifetimeMs > clock.now()
        },
      })
    }
  }

  /** Adds to the book, without doubling a contact. The same file, read another way, replaces what it gave before. */
  async import(
    file: Uint8Array,
    choices: { encoding?: string | undefined; region?: string | undefined },
  ): Promise<ContactsImportView> {
    const { store, events, pool } = this.services
    const { contacts, ...notes } = await compute(pool, 'readAddressBook', file, choices)
    const digest = toHex(hash('contact-file', file))
    store.durably(() => {
      store.run('DELETE FROM address_book WHERE file = ?', digest)
      for (const contact of contacts)
        store.run('INSERT OR IGNORE INTO address_book VALUES (?, ?)', digest, CONTACT.encode(contact))
      if (store.number('SELECT count(DISTINCT contact) FROM address_book') > LIMITS.contacts)
        throw new KithError(
          'too-large',
          `The address book holds at most ${LIMITS.contacts} contacts. Clear it first.`,
        )
    })
    events.changed('matching')
    return { imported: contacts.length, ...notes }
  }

  list(): AddressView[] {
    const sql = 'SELECT contact FROM address_book GROUP BY contact ORDER BY min(rowid)'
    return this.services.store.column<Uint8Array>(sql).map((row) => CONTACT.decode(row))
  }

  clear(): void {
    const { store, outcomes } = this.services
    store.run('DELETE FROM address_book')
    outcomes.forget('contacts')
    store.scrub()
  }

  interests(): string[] {
    return this.#interests.get('')?.all ?? []
  }

  setInterests(given: string[]): Promise<Published> {
    const { publisher, clock } = this.services
    const all = [...new Map(given.map((each) => [nameKey(each), checkName(each, 'An interest')])).values()]
    const { most } = LIMITS.matchRates.interests
    if (all.length > most)
      throw new KithError('too-large', `You can have at most ${most} interests. Remove some.`)
    return publisher.change(() =>
      this.#interests.set('', { all, at: after(this.#interests.get(''), clock.now()) }),
    )
  }

  async sharedContacts(who: string, wait: number): Promise<AddressView[]> {
    return this.#contactsAmong(await this.#compare('contacts', who, wait))
  }

  async sharedInterests(who: string, wait: number): Promise<string[]> {
    return this.#interestsAmong(await this.#compare('interests', who, wait))
  }

  contactsOutcome(who: string): Promise<Outcome<AddressView[]> | null> {
    return this.#outcome('contacts', who, (shared) => this.#contactsAmong(shared))
  }

  interestsOutcome(who: string): Promise<Outcome<string[]> | null> {
    return this.#outcome('interests', who, (shared) => this.#interestsAmong(shared))
  }

  requests(): ComparisonView[] {
    const { people, answers } = this.services
    return COMPARABLE.flatMap((what) =>
      people.views(answers.waiting(what)).map((person) => ({ person, what })),
    )
  }

  /** Takes back our consent, forgets the last result, and turns down what is waiting. */
  async decline(what: Comparable, who: string): Promise<Published> {
    const person = this.services.people.resolveFriend(who)
    const published = await this.#consent(what, person, false)
    this.services.asks.forget({ person, kind: what, topic: 'jl10' })
    this.services.outcomes.forget(what, person)
    await this.services.answers.decline(person, what)
    return published
  }

  async #compare(what: Comparable, who: string, wait: number): Promise<Set<string>> {
    const { people, answers } = this.services
    const person = people.resolveFriend(who)
    const [elements, { most }] = [this.#elements(what), LIMITS.matchRates[what]]
    if (elements.length > most) {
      const message = `You have ${elements.length} addresses and numbers, and at most ${most} can be compared. Import fewer.`
      throw new KithError('too-large', message)
    }
    await this.#consent(what, person, true)
    await answers.pull()
    return this.#ask(what, person, wait)
  }

  /** Resolves to the shared elements, in hex. */
  async #ask(what: Comparable, person: string, wait: number): Promise<Set<string>> {
    const { intersections, outcomes } = this.services
    const elements = this.#elements(what)
    const pending = `has yet to agree to compare ${what}, or is away. Ask again once they have compared with you.`
    const isShared = await intersections.ask({ person, kind: what, wait, pending }, 'jl10', () =>
      Promise.resolve(elements),
    )
    const shared = elements.filter(isShared).map(toHex)
    outcomes.set([what, person], { found: [shared] })
    return new Set(shared)
  }

  /** Reading an answer does not renew our consent. */
  #outcome<T>(what: Comparable, who: string, show: (shared: Set<string>) => T): Promise<Outcome<T> | null> {
    const { people, outcomes } = this.services
    const person = people.resolveFriend(who)
    return outcomes.ofPerson(
      [what, person],
      () => this.#ask(what, person, 0),
      (found) => show(new Set(found.flat())),
    )
  }

  #contactsAmong(shared: Set<string>): AddressView[] {
    return this.list().filter((contact) => contactElements(contact).some((each) => shared.has(toHex(each))))
  }

  #interestsAmong(shared: Set<string>): string[] {
    return this.interests().filter((interest) => shared.has(toHex(interestElement(interest))))
  }

  #consent(what: Comparable, person: string, given: boolean): Promise<Published> {
    const { publisher, clock } = this.services
    const key = `${what}/${person}`
    return publisher.change(() =>
      this.#consents.set(key, { given, at: after(this.#consents.get(key), clock.now()) }),
    )
  }

  #elements(what: Comparable): Uint8Array[] {
    const all =
      what === 'contacts' ? this.list().flatMap(contactElements) : this.interests().map(interestElement)
    return [...new Map(all.map((element) => [toHex(element), element])).values()]
  }
}
