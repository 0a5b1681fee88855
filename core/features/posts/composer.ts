import type { Audiences } from '../../audience/audiences.ts'
import { isAtom } from '../../audience/rule.ts'
import type { Clock } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Published } from '../../base/route.ts'
import { checkLength, checkText } from '../../base/text.ts'
import type { Circles } from '../../people/circles.ts'
import type { People } from '../../people/people.ts'
import type { Entries } from '../../spaces/group/entries.ts'
import type { GroupPosts } from '../../spaces/group/items.ts'
import type { Identity } from '../../identity/identity.ts'
import type { Upload } from '../media/api.ts'
import type { Media } from '../media/media.ts'
import type { Author } from '../../spaces/wall/author.ts'
import type { Publisher } from '../../spaces/wall/publisher.ts'
import { findMentions } from './mentions.ts'
import { POST, POST_KIND, type Post } from './post.ts'
import type { PostRow, Posts } from './posts.ts'

interface Services {
  identity: Identity
  audiences: Audiences
  author: Author
  publisher: Publisher
  people: People
  circles: Circles
  media: Media
  posts: Posts
  groupEntries: Entries
  groupPosts: GroupPosts
  clock: Clock
}

interface Writing {
  text: string
  warning?: string | null | undefined
}

/** Writing, editing and deleting our own posts. */
export class Composer {
  readonly #services: Services

  constructor(services: Services) {
    this.#services = services
  }

  async post(
    draft: Writing & { to: string; attachments: Upload[] },
  ): Promise<{ id: string; readers: number | null } & Published> {
    const { audiences, author, publisher, circles, media, clock } = this.#services
    const rule = circles.rule(draft.to)
    const words = this.#words(draft, draft.attachments.length > 0)
    return media.attach(draft.attachments, async (attachments) => {
      const id = await author.create(
        POST_KIND,
        rule,
        POST.encode({ ...words, attachments, time: clock.now() }),
      )
      const published = await publisher.publish()
      const readers = isAtom(rule, 'me') || isAtom(rule, 'public') ? null : audiences.readers(id).length
      return { id, readers, ...published }
    })
  }

  async postToGroup(
    group: string,
    draft: Writing & { attachments: Upload[] },
  ): Promise<{ id: string } & Published> {
    const { media, groupEntries, groupPosts, clock } = this.#services
    const words = this.#words(draft, draft.attachments.length > 0)
    groupEntries.requireMember(group)
    return media.attach(draft.attachments, (attachments) =>
      groupPosts.create(group, POST.encode({ ...words, attachments, time: clock.now() })),
    )
  }

  /** The warning stays as it is unless one, or `null`, is given. */
  async edit(post: string, { text, warning }: Writing): Promise<{ id: string } & Published> {
    const row = this.#own(post)
    const before = POST.decode(row.content)
    if (before.poll) throw new KithError('usage', 'A poll cannot be edited. Delete it, and ask again.')
    const words = this.#words(
      { text, warning: warning === undefined ? before.warning : warning },
      before.attachments.length > 0,
    )
    const { id, replicas } = await this.#revise(row, POST.revise(row.content, { ...before, ...words }))
    return { id, replicas: Math.min(replicas, this.#services.media.replicas(before.attachments) ?? 0) }
  }

  async delete(post: string): Promise<{ id: string } & Published> {
    return this.#revise(this.#own(post), undefined)
  }

  async #revise(row: PostRow, content: Uint8Array | undefined): Promise<{ id: string } & Published> {
    if (row.group_id) return this.#services.groupPosts.revise(row, content)
    const { id } = row
    await this.#services.author.revise(id, content)
    return { id, ...(await this.#services.publisher.publish()) }
  }

  #own(post: string): PostRow {
    const row = this.#services.posts.find(post)
    if (row.author === this.#services.identity.id) return row
    throw new KithError('not-yours', 'Only its author can change a post. You can mute the author instead.')
  }

  #words({ text, warning }: Writing, hasAttachments: boolean): Omit<Post, 'time' | 'attachments'> {
    const { audiences, people } = this.#services
    return {
      text: checkText(text, LIMITS.postText, 'The post', { mayBeEmpty: hasAttachments }),
      warning: checkLength(warning?.trim() ?? '', LIMITS.warningText, 'The content warning') || undefined,
      mentions: findMentions(text, () =>
        // Never by nickname: that is ours alone, and would tell readers who is meant by it.
        audiences.roster.members('friends').map((id) => ({ id, name: people.ownName(id) })),
      ),
    }
  }
}
