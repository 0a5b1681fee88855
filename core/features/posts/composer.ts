import { isAtom } from '../../audience/rule.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { checkLength, checkText } from '../../base/text.ts'
import type { Sent, Space } from '../../spaces/space.ts'
import { ownWall } from '../groups/destination.ts'
import type { Upload } from '../media/api.ts'
import { findMentions } from './mentions.ts'
import type { Services } from './module.ts'
import { POST, POST_KIND, type Post } from './post.ts'
import type { PostRow } from './posts.ts'

interface Writing {
  text: string
  warning?: string | null | undefined
}

type Draft = Writing & { attachments: Upload[] }

/** Writing, editing and deleting our own posts. */
export class Composer extends Part<Services> {
  async post(space: Space, draft: Draft): Promise<Sent> {
    const { media, clock } = this.services
    const words = this.#words(draft, draft.attachments.length > 0)
    space.requireMember()
    return media.attach(draft.attachments, (attachments) =>
      space.publish(POST_KIND, POST.encode({ ...words, attachments, time: clock.now() })),
    )
  }

  /** Posts on our own wall. `readers` is null for the two audiences that no friend needs to be in. */
  async postToAudience(draft: Draft & { to: string }): Promise<Sent & { readers: number | null }> {
    const rule = this.services.circles.rule(draft.to)
    const wall = ownWall(this.services, rule)
    const { id, replicas } = await this.post(wall, draft)
    const isCounted = !isAtom(rule, 'me') && !isAtom(rule, 'public')
    return { id, readers: isCounted ? (wall.readerCount(id) ?? 0) : null, replicas }
  }

  /** The warning stays as it is unless one, or `null`, is given. */
  async edit(post: string, { text, warning }: Writing): Promise<Sent> {
    const row = this.#own(post)
    const before = POST.decode(row.content)
    if (before.poll) throw new KithError('usage', 'A poll cannot be edited. Delete it, and ask again.')
    const words = this.#words(
      { text, warning: warning === undefined ? before.warning : warning },
      before.attachments.length > 0,
    )
    const { id, replicas } = await this.#revise(row, POST.revise(row.content, { ...before, ...words }))
    return { id, replicas: Math.min(replicas, this.services.media.replicas(before.attachments) ?? 0) }
  }

  async delete(post: string): Promise<Sent> {
    return this.#revise(this.#own(post), undefined)
  }

  #revise(row: PostRow, content: Uint8Array | undefined): Promise<Sent> {
    return this.services.spaces.of(row).revise(row, content)
  }

  #own(post: string): PostRow {
    const row = this.services.posts.find(post)
    if (row.author === this.services.identity.id) return row
    throw new KithError('not-yours', 'Only its author can change a post. You can mute the author instead.')
  }

  #words({ text, warning }: Writing, hasAttachments: boolean): Omit<Post, 'time' | 'attachments'> {
    const { audiences, people } = this.services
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
