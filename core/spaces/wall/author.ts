import pLimit from 'p-limit'
import { isAtom, type Rule } from '../../audience/rule.ts'
import { DELETED, isDeleted, latestVersion, type Subject } from '../../audience/subjects.ts'
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { Part } from '../../base/module.ts'
import type { PersonId } from '../../identity/id.ts'
import { BODY, subjectId, type Body } from './body.ts'
import { noteVersions } from './earlier.ts'
import { BODY_ROOM, sealEnvelope } from './envelope.ts'
import type { Services } from './module.ts'
import { Outbox } from './outbox.ts'

const RESEALED_AT_ONCE = 8

/** Whom some content is for. `undefined` leaves that to its rule. */
type Addressing = (content: Uint8Array) => ReadonlySet<PersonId> | undefined

/**
 * Makes the envelopes of our own wall. Each is on disk, whole or not at all, when its call resolves. Deletions and
 * cover go straight to the head, and all others are held back until `release`.
 */
export class Author extends Part<Services> {
  readonly #outbox = new Outbox(this.services)
  readonly #inTurn = pLimit(1)
  /** By kind. */
  readonly #addressings = new Map<string, Addressing>()

  constructor(services: Services) {
    super(services)
    const { store, vault, audiences } = services
    const { subjects } = audiences
    subjects.published.changed.on(({ key, value }) => noteVersions(store, key, value))
    // Withdraw a waiting version if another device has since deleted its subject, or published a later edit.
    vault.merging.on(() => {
      for (const [id, waiting] of [...subjects.waiting]) {
        const published = subjects.published.get(id)
        if (published && latestVersion(published).revision > latestVersion(waiting).revision)
          this.#outbox.withdraw(id)
      }
    })
  }

  /** Lets a kind choose an item's readers from its content. The item's rule then decides only who gets it as history. */
  address(kind: string, addressing: Addressing): void {
    this.#addressings.set(kind, addressing)
  }

  /** Resolves to the new subject's id. `seed` must be secret. Where order does not matter, `inTurn` can be off. */
  create(
    kind: string,
    rule: Rule,
    content: Uint8Array,
    { standing = false, seed = randomBytes(KEY_BYTES), inTurn = true } = {},
  ): Promise<string> {
    const { audiences } = this.services
    const body = { kind, seed, revision: 0, content }
    const send = (): Promise<string> =>
      this.#send(body, rule, standing, () => this.#forNamed(body, rule) ?? audiences.forNew(rule))
    return inTurn ? this.#inTurn(send) : send()
  }

  /** `content` replaces the subject's, and `undefined` deletes it. */
  revise(id: string, content: Uint8Array | undefined): Promise<string> {
    const { audiences } = this.services
    const current = (): Subject => {
      const subject = audiences.subjects.get(id)
      if (subject && !isDeleted(subject)) return subject
      throw new KithError('not-found', 'That has already been deleted.')
    }
    return this.#inTurn(() => {
      const subject = current()
      const revision = content ? latestVersion(subject).revision + 1 : DELETED
      const choose = (): string[] => {
        const now = current()
        if (content) return this.#forNamed(body, audiences.ruleOf(now)) ?? audiences.forEdit(now)
        // The deletion of something that never left opens for nobody, and so is only cover.
        const published = audiences.subjects.published.get(id)
        return published ? audiences.forDeletion(published) : []
      }
      const body = { kind: subject.kind, seed: subject.seed, revision, content }
      return this.#send(body, audiences.ruleOf(subject), subject.standing, choose)
    })
  }

  /**
   * Lets what was held back go, to those who are still in its audience, and gives newcomers their keys. Call it
   * just after the vault has been merged, so that a removal on another device counts too.
   */
  release(): Promise<void> {
    const { store, audiences } = this.services
    return this.#inTurn(async () => {
      for (let ids = this.#tooWide(); ids.length > 0; ids = this.#tooWide())
        await pLimit(RESEALED_AT_ONCE).map(ids, (id) => this.#reseal(id))
      store.transaction(() => {
        this.#outbox.release()
        audiences.welcome()
      })
    })
  }

  /** An envelope that opens for nobody, and looks like any other. */
  async cover(): Promise<void> {
    const { identity, self, store, pool, ownHead, opener, clock } = this.services
    const { id, bytes } = await sealEnvelope(pool, identity, self.suite, [], new Uint8Array())
    store.transaction(() => {
      ownHead.append(id, bytes)
      opener.deliver(undefined, {
        author: identity.id,
        envelope: id,
        seen: clock.now(),
        since: 0,
        public: false,
      })
    })
  }

  #named({ kind, content }: Body): ReadonlySet<PersonId> | undefined {
    return content && this.#addressings.get(kind)?.(content)
  }

  #forNamed(body: Body, rule: Rule): string[] | undefined {
    const people = this.#named(body)
    return people && this.services.audiences.forPeople(rule, people)
  }

  /** The subjects whose waiting version would open for someone whom it is no longer for. */
  #tooWide(): string[] {
    const { audiences } = this.services
    const byRule = new Set(audiences.tooWide())
    return [...audiences.subjects.waiting].flatMap(([id, subject]) => {
      const people = this.#addressings.has(subject.kind) ? this.#named(this.#outbox.body(id)) : undefined
      return (people ? !audiences.keyHolders(subject).isSubsetOf(people) : byRule.has(id)) ? id : []
    })
  }

  async #reseal(id: string): Promise<void> {
    const { audiences } = this.services
    const subject = audiences.subjects.waiting.get(id)
    if (!subject) return
    const [body, rule] = [this.#outbox.body(id), audiences.ruleOf(subject)]
    // Two edits of one revision are ordered by their envelopes' ids, so a resealed edit takes the next revision to be sure to
    // win.
    const revision = body.revision === 0 ? 0 : body.revision + 1
    const choose = (): string[] | undefined =>
      audiences.subjects.waiting.has(id)
        ? (this.#forNamed(body, rule) ?? audiences.forEdit(subject))
        : undefined
    await this.#send({ ...body, revision }, rule, subject.standing, choose)
  }

  /** `choose` gives the attributes, or `undefined` when there is no longer anything to send. */
  async #send(
    body: Body,
    rule: Rule,
    standing: boolean,
    choose: () => string[] | undefined,
  ): Promise<string> {
    const { identity, self, store, blobs, audiences, pool, ownHead, opener, clock } = this.services
    const id = subjectId(identity.id, body.seed)
    const packed = store.transaction(() => blobs.pack(BODY.encode(body), BODY_ROOM))
    for (;;) {
      const attributes = store.transaction(choose)
      if (!attributes) {
        blobs.forgetPacked(packed, { own: true })
        return id
      }
      const roots = attributes.map((attribute) => ({
        id: attribute,
        secret: audiences.attributes.secret(attribute),
      }))
      const envelope = await sealEnvelope(pool, identity, self.suite, roots, packed)
      const saved = store.durably(() => {
        // Someone may have been removed while we were encrypting.
        if (choose()?.join() !== attributes.join()) return false
        const { kind, seed, revision } = body
        const versions = [{ envelope: envelope.id, revision, attributes, key: envelope.key }]
        const subject = { kind, standing, rule: audiences.attributes.saveRule(rule), seed, versions }
        const isKnownHere = revision === 0 && audiences.subjects.waiting.has(id)
        if (revision === DELETED) {
          this.#outbox.withdraw(id)
          audiences.subjects.published.set(id, subject)
          audiences.deliverDeletion(id, audiences.subjects.get(id) as Subject)
          ownHead.append(envelope.id, envelope.bytes)
        } else this.#outbox.hold(id, subject, { bytes: envelope.bytes, body, packed })
        noteVersions(store, id, audiences.subjects.get(id) as Subject)
        const from = { author: identity.id, envelope: envelope.id, seen: clock.now(), since: 0 }
        opener.deliver(isKnownHere ? undefined : body, { ...from, public: isAtom(rule, 'public') })
        return true
      })
      if (saved) return id
    }
  }
}
