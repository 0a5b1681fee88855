import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { lookUp } from '../../base/lookup.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkLength, checkName, quoted } from '../../base/text.ts'
import { attachmentId, viewAttachment, type Attachment } from '../../spaces/attachment.ts'
import { typeOf, type Outdated, type Sent, type Space } from '../../spaces/space.ts'
import { isTalk } from '../chat/log.ts'
import { ownWall } from '../groups/destination.ts'
import type { Upload } from '../media/api.ts'
import { POST } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import type { AlbumSummary, AlbumView } from './views.ts'

const ALBUMS = { plural: 'albums', ambiguous: 'ambiguous-album', shortestId: 8 } as const

/**
 * An album is a post, whose text is its name. Whatever is added later is a post of its own that names the first. So two
 * people can add at once, readers hear of it, and someone who has left the audience gets nothing new.
 */
export class Albums extends Part<Services> {
  async create(
    space: Space,
    draft: { name: string; attachments: Upload[]; warning?: string | null | undefined },
  ): Promise<Sent & Outdated> {
    const text = checkName(draft.name, "An album's name")
    const sent = await this.services.composer.post(space, { ...draft, text }, { album: {} })
    return { ...sent, outdated: await space.outdated() }
  }

  async add(album: PostRow, attachments: Upload[]): Promise<Sent & Outdated> {
    const { composer } = this.services
    if (attachments.length === 0) throw new KithError('empty', 'Choose some photos to add.')
    if (!this.#canAdd(album))
      throw new KithError(
        'not-yours',
        "Only its owner can add to an album on a wall. One in a group takes every member's photos.",
      )
    const [space, { text, warning }] = [this.#spaceOf(album), POST.decode(album.content)]
    const sent = await composer.post(space, { text, warning, attachments }, { album: { of: album.id } })
    return { ...sent, id: album.id, outdated: await space.outdated() }
  }

  /** Gives a picture of ours another caption, or with `null` takes it out. */
  async change(album: PostRow, picture: string, caption: string | null): Promise<Published> {
    const { composer, spaces } = this.services
    const isIt = (each: Attachment): boolean => attachmentId(each) === picture.trim().toLowerCase()
    const found = this.#posts(album).find(({ content }) => POST.decode(content).attachments.some(isIt))
    if (!found)
      throw new KithError('not-found', `That album has no picture ${quoted(picture)}. Show it for their ids.`)
    const row = composer.own(found.id)
    const before = POST.decode(row.content)
    const alt = caption === null ? null : checkLength(caption.trim(), LIMITS.altText, 'The caption')
    const attachments = before.attachments.flatMap((each) =>
      !isIt(each) ? each : alt === null ? [] : { ...each, alt },
    )
    const isEmptied = attachments.length === 0 && row.id !== album.id
    const { replicas } = await spaces
      .of(row)
      .revise(row, isEmptied ? undefined : POST.revise(row.content, { ...before, attachments }))
    return { replicas }
  }

  /** By its id, a start of that, or its name. */
  find(given: string): PostRow {
    const among = this.#all().map((row) => ({ id: row.id, names: [POST.decode(row.content).text], row }))
    const found = lookUp(given, among, ALBUMS)
    if (found) return found.row
    throw new KithError('not-found', `There is no album ${quoted(given)} here. List them for their names.`)
  }

  /** The newest first. */
  list(): AlbumSummary[] {
    return this.#all().map((row) => this.#summary(row))
  }

  view(album: PostRow): AlbumView {
    const { people } = this.services
    const attachments = this.#posts(album).flatMap(({ id: item, author, author_name, time, content }) => {
      const { attachments, warning = null } = POST.decode(content)
      const from = { item, author: people.view(author, author_name ?? undefined), time: iso(time), warning }
      return attachments.map((each) => ({ ...viewAttachment(each), ...from }))
    })
    return { ...this.#summary(album), attachments }
  }

  #summary(album: PostRow): AlbumSummary {
    const { people, spaces, chats } = this.services
    const { text, warning } = POST.decode(album.content)
    const all = this.#posts(album).flatMap(({ content }) => POST.decode(content).attachments)
    return {
      ...{ id: album.id, name: text, time: iso(album.time), count: all.length, canAdd: this.#canAdd(album) },
      owner: people.view(album.author, album.author_name ?? undefined),
      cover: all[0] && !warning ? viewAttachment(all[0]) : null,
      place: (isTalk(album.space) ? chats.named(album.space) : spaces.of(album).place().group)?.name ?? null,
    }
  }

  #canAdd(album: PostRow): boolean {
    const { identity, spaces } = this.services
    return typeOf(album.space) === 'wall' ? album.author === identity.id : spaces.of(album).isJoined
  }

  #spaceOf(album: PostRow): Space {
    const { audiences, spaces } = this.services
    const subject = typeOf(album.space) === 'wall' && audiences.subjects.get(album.id)
    return subject ? ownWall(this.services, audiences.ruleOf(subject)) : spaces.of(album)
  }

  #all(): PostRow[] {
    const { store, people } = this.services
    return store
      .all<PostRow>(
        'SELECT posts.* FROM albums CROSS JOIN posts ON id = post WHERE post = album ORDER BY time DESC',
      )
      .filter(({ author }) => !people.contact(author).blocked)
  }

  /** Anyone can name an album, so only posts in its own space count. */
  #posts(album: PostRow): PostRow[] {
    const { store, people } = this.services
    const sql =
      'SELECT posts.* FROM albums CROSS JOIN posts ON id = post WHERE album = ? AND space = ? ORDER BY post <> album, time, id'
    return store
      .all<PostRow>(sql, album.id, album.space)
      .filter(({ author }) => !people.contact(author).blocked)
  }
}
