import { isAtom } from '../../audience/rule.ts'
import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import { checkLength, checkText } from '../../base/text.ts'
import { unlessUnreachable } from '../../spaces/group/tree.ts'
import type { Outdated, Sent, Space } from '../../spaces/space.ts'
import { ownWall } from '../groups/destination.ts'
import type { Upload } from '../media/api.ts'
import { findMentions, mentionsEveryone } from './mentions.ts'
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
  /** `kind` makes it an event, an open poll or part of an album. */
  async post(
    space: Space,
    draft: Draft,
    kind: Pick<Post, 'event' | 'openPoll' | 'album'> = {},
  ): Promise<Sent & Partial<Outdated>> {
    const { media, clock } = this.services
    const words = await this.#words(space, draft, draft.attachments.length > 0)
    space.requireMember()
    const sent = await media.attach(
      draft.attachments,
      (attachments) =>
        space.publish(POST_KIND, POST.encode({ ...words, ...kind, attachments, time: clock.now() })),
      { most: LIMITS.postAttachments },
    )
    return draft.attachments.length > LIMITS.attachments
      ? { ...sent, outdated: await space.outdated() }
      : sent
  }

  /** Posts on our own wall. `readers` is null for the two audiences that no friend needs to be in. */
  async postToAudience(
    draft: Draft & { to: string },
  ): Promise<Sent & Partial<Outdated> & { readers: number | null }> {
    const rule = this.services.circles.rule(draft.to)
    const wall = ownWall(this.services, rule)
    const sent = await this.post(wall, draft)
    const isCounted = !isAtom(rule, 'me') && !isAtom(rule, 'public')
    return { ...sent, readers: isCounted ? (wall.readerCount(sent.id) ?? 0) : null }
  }

  /** The warning stays as it is unless one, or `null`, is given. */
  async edit(post: string, { text, warning }: Writing): Promise<Sent> {
    const row = this.own(post)
    const before = POST.decode(row.content)
    if (before.poll ?? before.openPoll)
      throw new KithError('usage', 'A poll cannot be edited. Delete it, and ask again.')
    const words = await this.#words(
      this.services.spaces.of(row),
      { text, warning: warning === undefined ? before.warning : warning },
      before.attachments.length > 0,
    )
    const { id, replicas } = await this.#revise(
      row,
      POST.revise(row.content, { ...before, ...words, sourceVersion: undefined }),
    )
    return { id, replicas: Math.min(replicas, this.services.media.replicas(before.attachments) ?? 0) }
  }

  /** An album takes along what we have added to it. What others added stays theirs. */
  async delete(post: string): Promise<Sent> {
    const row = this.own(post)
    const sql =
      'SELECT posts.* FROM albums CROSS JOIN posts ON id = post WHERE album = ? AND post <> album AND author = ?'
    for (const added of this.services.store.all<PostRow>(sql, row.id, row.author))
      await this.#revise(added, undefined)
    return this.#revise(row, undefined)
  }

  #revise(row: PostRow, content: Uint8Array | undefined): Promise<Sent> {
    return this.services.spaces.of(row).revise(row, content)
  }

  own(post: string): PostRow {
    const row = this.services.posts.find(post)
    if (row.author === this.services.identity.id) return row
    throw new KithError('not-yours', 'Only its author can change a post. You can mute the author instead.')
  }

  /** Whom `text` names among our friends, `others`, and the members of a space that has a list of them. */
  async mentionsIn(
    space: Space,
    text: string,
    others: { id: string; name: string }[] = [],
  ): Promise<Pick<Post, 'mentions' | 'everyone'>> {
    const { audiences, people } = this.services
    const members = /[@＠]/.test(text) && space.reply ? await space.members().catch(unlessUnreachable) : []
    const named = (members || []).flatMap(({ id, name }) => (name ? { id, name } : []))
    return {
      mentions: findMentions(text, () => [
        ...others,
        ...named,
        // Never by nickname: that is ours alone, and would tell readers who is meant by it.
        ...audiences.roster.members('friends').map((id) => ({ id, name: people.ownName(id) })),
      ]),
      everyone: space.place().group && mentionsEveryone(text) ? true : undefined,
    }
  }

  async #words(
    space: Space,
    { text, warning }: Writing,
    hasAttachments: boolean,
  ): Promise<Omit<Post, 'time' | 'attachments'>> {
    return {
      text: checkText(text, LIMITS.postText, 'The post', { mayBeEmpty: hasAttachments }),
      warning: checkLength(warning?.trim() ?? '', LIMITS.warningText, 'The content warning') || undefined,
      ...(await this.mentionsIn(space, text)),
    }
  }
}
