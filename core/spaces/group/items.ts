/** A group's posts and their threads, carried as entries and kept with every other post. */
import { z } from 'zod'
import { DELETED } from '../../audience/subjects.ts'
import { fromHex, toHex } from '../../base/bytes.ts'
import type { Clock } from '../../base/clock.ts'
import { bytes32, bytesUpTo, count, format, shortId } from '../../base/codec.ts'
import { derive, hash, KEY_BYTES, randomBytes, seal, unseal } from '../../base/crypto.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Published } from '../../base/route.ts'
import { POST_KIND } from '../../features/posts/post.ts'
import type { PostRow, Posts } from '../../features/posts/posts.ts'
import { keyOf, personId, type PersonId } from '../../identity/id.ts'
import type { Identity } from '../../identity/identity.ts'
import { verifyNote } from '../../identity/note.ts'
import type { Parked } from '../../store/parked.ts'
import type { Store } from '../../store/store.ts'
import { REMARK, threadChannel } from '../../features/threads/remark.ts'
import type { Remarks } from '../../features/threads/remarks.ts'
import type { GroupId } from './card.ts'
import type { Entries } from './entries.ts'
import type { Epochs } from './epochs.ts'
import type { Header } from './header.ts'
import type { GroupEntry } from './inbox.ts'
import type { Tree } from './tree.ts'

const content = bytesUpTo(LIMITS.bodyBytes)
export const FIRST = format("group's post", 1, z.object({ seed: bytes32, content }))
/**
 * What follows a post is sealed twice. The epoch's key keeps out whoever has been removed since, and the post's
 * own secret keeps out newcomers who were never shown it.
 */
const SEQUEL = format('sequel to a post', 1, z.object({ post: shortId, sealed: content }))
const sequel = z.discriminatedUnion('type', [
  z.object({ type: z.literal('remark'), note: content }),
  z.object({ type: z.literal('edit'), revision: count.max(DELETED - 1), content }),
  z.object({ type: z.literal('deletion') }),
])
const INNER = format('inside of a sequel', 1, sequel)
const SEQUEL_KIND = 'sequel'
const parkedSequel = z.object({ post: shortId, author: personId, sealed: content })
const PARKED = format('parked sequel', 1, parkedSequel)

interface Services {
  identity: Identity
  store: Store
  posts: Posts
  parked: Parked
  remarks: Remarks
  groupTree: Tree
  groupEpochs: Epochs
  groupEntries: Entries
  clock: Clock
}

type Version = Pick<PostRow, 'id' | 'author' | 'seed' | 'revision' | 'envelope'> & { content?: Uint8Array }

/** No post on a wall can have such an id, or a removed member could go on editing through their wall. */
export const postId = (group: GroupId, author: PersonId, seed: Uint8Array): string =>
  toHex(hash('group-post', fromHex(group), keyOf(author), seed)).slice(0, 32)

export class GroupPosts {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
    services.groupEntries.on(POST_KIND, (entry) => this.#receive(entry))
    services.groupEntries.on(SEQUEL_KIND, ({ id, group, author, content }) => {
      const { post, sealed } = SEQUEL.decode(content)
      services.store.run(
        'INSERT OR IGNORE INTO group_sequels VALUES (?, ?, ?, ?, ?)',
        group,
        post,
        id,
        author,
        sealed,
      )
      this.#follow(group, post)
    })
    services.posts.deleted.on(({ id }) => services.groupEntries.withdraw(id))
    services.groupEntries.preparing.on(({ group, header, wait }) => {
      services.parked.replay(['sequel', group], (bytes, id) => this.#apply(group, id, PARKED.decode(bytes)))
      wait(this.#strike(group, header))
    })
  }

  create(
    group: GroupId,
    content: Uint8Array,
    seed = randomBytes(KEY_BYTES),
  ): Promise<{ id: string } & Published> {
    const { identity, groupEntries } = this.#services
    return groupEntries.send(
      group,
      POST_KIND,
      FIRST.encode({ seed, content }),
      postId(group, identity.id, seed),
    )
  }

  /** With no content, deletes the post. */
  async revise(post: PostRow, content: Uint8Array | undefined): Promise<{ id: string } & Published> {
    const edit = content && ({ type: 'edit', revision: post.revision + 1, content } as const)
    return { ...(await this.#send(post, edit ?? { type: 'deletion' })), id: post.id }
  }

  /** A signed note for the post's thread. */
  say(post: PostRow, { id, bytes }: { id: string; bytes: Uint8Array }): Promise<{ id: string } & Published> {
    return this.#send(post, { type: 'remark', note: bytes }, id)
  }

  #send(post: PostRow, inner: z.infer<typeof sequel>, id?: string): Promise<{ id: string } & Published> {
    const sealed = seal(derive(post.seed, 'group-sequel'), INNER.encode(inner))
    const entry = SEQUEL.encode({ post: post.id, sealed })
    return this.#services.groupEntries.send(post.group_id as GroupId, SEQUEL_KIND, entry, id)
  }

  #receive({ id: envelope, group, author, name, ...entry }: GroupEntry): void {
    const { seed, content } = FIRST.decode(entry.content)
    const id = postId(group, author, seed)
    if (this.#services.store.number('SELECT 1 FROM group_struck WHERE group_id = ? AND post = ?', group, id))
      return
    this.#keep(group, { id, author, seed, revision: 0, envelope, content }, name)
    this.#follow(group, id)
  }

  /** Applies what has been said about a post, once the post itself is here. */
  #follow(group: GroupId, post: string): void {
    const { store, parked } = this.#services
    if (!this.#find(group, post)) return
    const sql = 'DELETE FROM group_sequels WHERE group_id = ? AND post = ? RETURNING id, author, sealed'
    for (const { id, ...row } of store.all<{ id: string; author: PersonId; sealed: Uint8Array }>(
      sql,
      group,
      post,
    )) {
      const sequel = { ...row, post }
      parked.attempt(['sequel', group], id, PARKED.encode(sequel), () => this.#apply(group, id, sequel))
    }
  }

  #apply(group: GroupId, envelope: string, { post: id, author, sealed }: z.infer<typeof parkedSequel>): void {
    const post = this.#find(group, id)
    if (!post) return
    const inner = INNER.decode(unseal(derive(post.seed, 'group-sequel'), sealed))
    if (inner.type === 'remark') {
      const note = verifyNote(threadChannel(post), REMARK, inner.note)
      // Otherwise a member could carry in the words of someone who has been removed.
      if (note.author === author) this.#services.remarks.apply(post, note, null)
    } else if (author === post.author) {
      const version = inner.type === 'edit' ? inner : { revision: DELETED }
      this.#keep(group, { id, author, seed: post.seed, envelope, ...version })
    }
  }

  async #strike(group: GroupId, { struck }: Header): Promise<void> {
    const { store, groupTree } = this.#services
    if (
      !struck ||
      struck.size === 16 * store.number('SELECT count(*) FROM group_struck WHERE group_id = ?', group)
    )
      return
    const ids = toHex(await groupTree.fetch(struck, LIMITS.groupListBytes)).match(/.{32}/g) ?? []
    store.transaction(() => {
      for (const id of ids) {
        const post =
          store.run('INSERT OR IGNORE INTO group_struck VALUES (?, ?)', group, id) && this.#find(group, id)
        if (post)
          this.#keep(group, { id, author: post.author, seed: post.seed, revision: DELETED, envelope: id })
      }
    })
  }

  #keep(group: GroupId, version: Version, name?: string): void {
    const { posts, groupEpochs, clock } = this.#services
    const since = groupEpochs.joined(group) ?? 0
    posts.receive({ ...version, kind: POST_KIND, public: false, since, seen: clock.now() }, { group, name })
  }

  #find(group: GroupId, id: string): PostRow | undefined {
    const sql = 'SELECT * FROM posts WHERE id = ? AND group_id = ? AND content NOT NULL'
    return this.#services.store.get(sql, id, group)
  }
}
