import { z } from 'zod'
import { bytes32, instant, shortId } from '../../base/codec.ts'
import { KEY_BYTES, randomBytes, seal, shuffled, unseal } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { Emitter } from '../../base/events.ts'
import { sealTo, unsealAs, type Agreer } from '../../base/keys.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { signNote, verifyNote } from '../../identity/note.ts'
import { CHANGE, Seating } from '../seating.ts'
import type { SpaceId } from '../space.ts'
import { ANNOUNCEMENT, channelOf, chatOf, contextOf, ENTRY, idOfKey, LOG, sealingKey } from './formats.ts'
import type { Card, Entry } from './formats.ts'
import type { Services } from './module.ts'

/** `heads` are the changes whose members it was made for. `ended` is when a device of ours first saw it replaced. */
const row = z.object({
  key: bytes32,
  heads: z.array(shortId).max(LIMITS.memberChanges),
  after: z.array(shortId).max(LIMITS.chatKeys),
  ended: instant.optional(),
})
type Row = z.infer<typeof row>
export type Key = Row & { id: string }

function mergeKeys(a: Row, b: Row): Row {
  const first = a.heads.join() + a.after.join() <= b.heads.join() + b.after.join() ? a : b
  const ended = Math.min(a.ended ?? Infinity, b.ended ?? Infinity)
  return { ...first, ended: ended === Infinity ? undefined : ended }
}

/** The key that one of an announcement's wraps holds for `reader`. */
export function unwrap(
  chat: SpaceId,
  reader: Agreer,
  { id, wraps }: { id: string; wraps: Uint8Array[] },
): Uint8Array | undefined {
  return wraps
    .values()
    .map((wrap) => unlessRefused(() => unsealAs(reader, wrap)))
    .find((key) => key?.length === KEY_BYTES && idOfKey(chat, key) === id)
}

/** The keys of each chat that were made for us. Each is random, and is for the members of one moment. */
export class Keys extends Part<Services> {
  /** Emitted inside the transaction. */
  readonly gained = new Emitter<{ chat: SpaceId; key: Key }>()
  /** By the chat and the key's id. */
  readonly #table = this.services.vault.table('chat-key', row, mergeKeys)

  all(chat: SpaceId): Key[] {
    return [...this.#table.all()]
      .flatMap(([name, value]) =>
        name.startsWith(`${chat}/`) ? { ...value, id: name.slice(chat.length + 1) } : [],
      )
      .sort((a, b) => (a.id < b.id ? -1 : 1))
  }

  find(chat: SpaceId, id: string): Key | undefined {
    const found = this.#table.get(`${chat}/${id}`)
    return found && { ...found, id }
  }

  /** The key for exactly today's members. Where two people made one at once, everyone takes the same. */
  current(chat: SpaceId): Key | undefined {
    const heads = this.services.chatMembers.seating(chat).heads().join()
    return this.all(chat).find((key) => key.heads.join() === heads && key.ended === undefined)
  }

  /** The keys that nothing has replaced. Every member listens to at least one of them. */
  latest(chat: SpaceId): Key[] {
    const all = this.all(chat)
    const replaced = new Set(all.flatMap(({ after }) => after))
    return all.filter(({ id }) => !replaced.has(id))
  }

  /** Tells those who are out, under the last keys that they have. Call it inside a transaction. */
  announceRemovals(chat: SpaceId): void {
    const { chatMembers } = this.services
    const seating = chatMembers.seating(chat)
    for (const key of this.#listened(chat)) {
      if (seating.members(key.heads).every(({ id }) => chatMembers.has(chat, id))) continue
      const ids = seating.removalsSince(key.heads)
      const notes = ids.map((id) => chatMembers.bytesOf(chat, id))
      if (notes.length > 0) this.#write(chat, key, ids.join(), { type: 'changes', notes })
    }
  }

  /** Makes a key for today's members, and returns its announcement. Call it inside a transaction. */
  renew(chat: SpaceId): Uint8Array {
    const { identity, chatMembers } = this.services
    const [key, seating] = [randomBytes(KEY_BYTES), chatMembers.seating(chat)]
    // One member's unusable agreement key must not keep the others from theirs.
    const wraps = chatMembers
      .of(chat)
      .flatMap(({ agreement }) => unlessRefused(() => [sealTo(agreement, key)]) ?? [])
    const { bytes, body } = signNote(identity, contextOf(chat), ANNOUNCEMENT, {
      id: idOfKey(chat, key),
      after: this.latest(chat).map(({ id }) => id),
      wraps: shuffled(wraps),
      log: seal(
        sealingKey(chat, key),
        LOG.encode(seating.changes().map(({ id }) => chatMembers.bytesOf(chat, id))),
      ),
    })
    this.announceRemovals(chat)
    for (const each of this.#listened(chat)) this.#write(chat, each, body.id, { type: 'key', note: bytes })
    this.#keep(chat, { id: body.id, key, after: body.after, heads: seating.heads() })
    return bytes
  }

  /** Takes in an announcement, if it is for us. `carrier` is the key in whose channel it came. Call it inside a transaction. */
  receive(card: Card, bytes: Uint8Array, carrier?: Key): void {
    const { identity, chatMembers } = this.services
    const chat = chatOf(card)
    const { author, body } = verifyNote(contextOf(chat), ANNOUNCEMENT, bytes)
    if (this.find(chat, body.id) || this.all(chat).length >= LIMITS.chatKeys) return
    const key = unwrap(chat, identity.agreer, body)
    if (!key) return
    const log = LOG.decode(unseal(sealingKey(chat, key), body.log))
    const seating = new Seating(
      card.founder,
      log.map((each) => verifyNote(contextOf(chat), CHANGE, each)),
    )
    const members = seating.members().map(({ id }) => id)
    if (!members.includes(author) || !members.includes(identity.id))
      throw new KithError('bad-signature', "The chat's key was not made by a member, or not for us.")
    // A welcome has no deadline, so someone who is out must not get to change the chat by one.
    const isFromMember = chatMembers.wouldHave(card, log, author)
    if (!(isFromMember || carrier) || !chatMembers.absorb(card, log, { sparingly: !isFromMember })) return
    // Otherwise someone who has been removed could keep us listening for ever, with one key after another.
    const ended = isFromMember ? undefined : carrier?.ended
    this.#keep(chat, { id: body.id, key, after: body.after, heads: seating.heads(), ended })
    // We may have left under a key that the others no longer listen to.
    if (
      chatMembers
        .seating(chat)
        .removalsOf(identity.id)
        .some((each) => each.author === identity.id)
    )
      this.announceRemovals(chat)
  }

  /** Starts the clock on every key that is no longer for the chat's members. Call it inside a transaction. */
  retire(chat: SpaceId): void {
    const { chatMembers, clock } = this.services
    const current = this.current(chat)
    // Until there is a key for today's members, they will announce it under the earlier ones.
    if (!current && chatMembers.has(chat)) return
    for (const { id, ...key } of this.all(chat))
      if (key.ended === undefined && id !== current?.id)
        this.#table.set(`${chat}/${id}`, { ...key, ended: clock.now() })
  }

  #listened(chat: SpaceId): Key[] {
    const latest = new Set(this.latest(chat).map(({ id }) => id))
    return this.all(chat).filter(({ id, ended }) => ended === undefined || latest.has(id))
  }

  #write(chat: SpaceId, { id, key }: Key, name: string, entry: Entry): void {
    this.services.channels.append(channelOf(chat, key), `${name}/${id}`, ENTRY.encode(entry))
  }

  #keep(chat: SpaceId, key: Key): void {
    const { id, ...value } = key
    this.#table.set(`${chat}/${id}`, value)
    this.retire(chat)
    this.gained.emit({ chat, key })
  }
}
