/** A space is a way to give content to a set of people: a wall, a group, a chat or a conversation. */
import type { Published } from '../base/route.ts'
import type { PersonId } from '../identity/id.ts'
import type { PersonView } from '../people/views.ts'

export type SpaceType = 'wall' | 'group' | 'chat' | 'conversation'
/** A wall's is its author's id, a group's is the group's, a chat's is `chat/` and its id, and a conversation's is `with/` and the friend's. */
export type SpaceId = string

export function typeOf(space: SpaceId): SpaceType {
  if (space.startsWith('kith1')) return 'wall'
  return space.startsWith('with/') ? 'conversation' : space.startsWith('chat/') ? 'chat' : 'group'
}

/** One version of something that a person has put in a space. */
export interface Item {
  space: SpaceId
  kind: string
  /** The same for every version. */
  id: string
  author: PersonId
  /** The name that the author gave, in a space where they may be a stranger. */
  name?: string | undefined
  /** A secret of those who can read it. It is empty if the item cannot be revised. */
  seed: Uint8Array
  /** The highest wins, and among equals the highest `envelope`. A deletion has no content. */
  revision: number
  envelope: string
  content?: Uint8Array | undefined
  public: boolean
  /** When we were let in, by the clock of whoever did that. Anything dated earlier is history. */
  since: number
  /** When this device first saw it. */
  seen: number
  /** For a reply, the item that it answers. */
  about?: string
}

export type Revisable = Pick<Item, 'id' | 'seed' | 'revision'>
export type Sent = { id: string } & Published
/** For something that 0.1.0 does not show: those whom it was for, and whose Kith is known to be that old. */
export interface Outdated {
  outdated: PersonView[]
}

/** The kind under which a space delivers the replies that it carries to items of `kind`. */
export const replyTo = (kind: string): string => `${kind}/reply`

export interface Member {
  id: PersonId
  agreement: Uint8Array
  name?: string
  /** They may be shown what dates from this time on: 0 for all of the past, and `Infinity` for none of it. */
  historyFrom: number
}

/** How a space is shown beside something in it. */
export interface Place {
  /** The audience in words. */
  audience: string
  /** `administered` says that you may remove what others post. */
  group: { id: string; name: string; administered: boolean } | null
}

/** Who can open one of your items today. */
export interface ReadersView {
  public: boolean
  /** `current` is false for someone who has since left the audience, but still has the key. */
  people: (PersonView & { current: boolean })[]
}

export interface Space {
  readonly id: SpaceId
  /** Who made it. */
  readonly owner: PersonId
  /** Whether we are still among those whom it is for, as far as this device knows. */
  readonly isJoined: boolean
  /**
   * Sends a reply to an item under the space's newest key. A space leaves this out if the item's seed alone is secret
   * enough, and replies then travel in a channel derived from that seed.
   */
  readonly reply?: (item: Revisable, note: { id: string; bytes: Uint8Array }) => Promise<Sent>

  /** The id that `publish` will give to an item with this seed. */
  idFor(seed: Uint8Array): string
  /** Saves an item on disk, and resolves when it has been sent or cannot be yet. */
  publish(kind: string, content: Uint8Array, seed?: Uint8Array): Promise<Sent>
  /** With no content, deletes the item. */
  revise(item: Revisable, content: Uint8Array | undefined): Promise<Sent>
  /** Fetches what is new, and hands each item to its kind. Having no peer is not a failure. */
  pull(): Promise<void>

  /** Throws `not-member` if this device knows that we may not write here. */
  requireMember(): void
  /** The same, after asking the network wherever someone else could have removed us. */
  confirmMember(): Promise<void>
  /** Everyone whom a new item would reach, ourselves included. */
  members(): Promise<Member[]>
  /** Changes whenever `members` might, and needs no network. `undefined` while they are unknown on this device. */
  membersVersion(): string | undefined
  /** The members whose Kith is known to be older than this one. */
  outdated(): Promise<PersonView[]>
  /** The members who may be shown all of `items`, although their `historyFrom` does not say so. */
  readersOfAll(items: string[]): PersonId[]
  /** Whether an item was sent to this space's audience. On a wall, items with other audiences share the space's id. */
  covers(item: string): boolean

  /** Whether no other node has an item or a reply of ours. */
  isWaiting(item: string): boolean
  place(): Place
  /** How many can read an item of ours today. `undefined` until this device knows whom it was sent to. */
  readerCount(item: string): number | undefined
  /** Who can read an item of ours. A group throws, because it has only its list of members. */
  readers(item: string): ReadersView
}

/** An item that is never revised, and so needs no seed. */
export function plainItem(
  fields: Pick<Item, 'space' | 'kind' | 'id' | 'author' | 'name' | 'content' | 'seen' | 'about'>,
): Item {
  return { ...fields, seed: new Uint8Array(), revision: 0, envelope: fields.id, public: false, since: 0 }
}
