import pLimit from 'p-limit'
import { nextTurn } from '../../base/clock.ts'
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import type { Job } from '../../jobs/job.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import type { Said } from './remarks.ts'

/** How many dropped notes a ruling lists as hidden. Otherwise their writers' devices would send them again. */
const DROPPED_AND_NAMED = 512

/** What an author has decided about a thread. */
interface Terms {
  hidden: string[]
  closed: boolean
  friendsOnly: boolean
}

/**
 * Moderates the threads of our own posts. Where it can, it writes a note in the thread's channel, which 0.1.0
 * understands too. Clearing a flood or keeping strangers out needs a ruling.
 */
export class Moderator extends Part<Services> {
  readonly #inTurn = pLimit(1)
  /** Notes that we have already hidden. In a group our moderation may not show here at once, and must not be sent twice. */
  readonly #hiddenUnasked = new Set<string>()

  hide(id: string, comment: string, hide: boolean): Promise<Published> {
    return this.#decide(id, (post, { hidden }) => {
      const target = this.services.remarks.findComment(post, comment)
      return { hidden: [...hidden.filter((other) => other !== target), ...(hide ? [target] : [])] }
    })
  }

  close(id: string, closed: boolean): Promise<Published> {
    return this.#decide(id, () => ({ closed }))
  }

  allowStrangers(id: string, allowed: boolean): Promise<Published> {
    return this.#decide(id, (post) => {
      if (post.public) return { friendsOnly: !allowed }
      throw new KithError('usage', 'That post is not public, so only its audience can comment already.')
    })
  }

  /** Our threads with something of a blocked person's to hide, or with a flood that came after a close. */
  waiting(): Job[] {
    return this.#due().map(({ id }) => ({ key: id, title: 'Hiding comments under your post' }))
  }

  /** Applies what has already been decided about a thread to all that is in it now. */
  enforce(id: string): Promise<void> {
    return this.#inTurn(async () => {
      const { post, isWhole } = await this.#catchUp(id)
      // Another device of ours may have seen to it.
      if (this.#isDue(post)) await this.#enact(post, {}, isWhole)
    })
  }

  /** Deletes the rulings on a post that has been deleted. */
  retract(post: string): Promise<Published> {
    const { rulings, publisher } = this.services
    return this.#inTurn(() => rulings.retract(post).then(() => publisher.publish()))
  }

  #decide(id: string, change: (post: PostRow, before: Terms) => Partial<Terms>): Promise<Published> {
    const { identity, posts, threadCarrier } = this.services
    return this.#inTurn(async () => {
      if (posts.find(id).author !== identity.id) {
        throw new KithError(
          'not-yours',
          "Only a post's author can moderate its thread. You can block a commenter instead.",
        )
      }
      const { post, isWhole } = await this.#catchUp(id)
      if (threadCarrier.awaitsRuling(post)) throw partOutOfReach()
      return this.#enact(post, change(post, this.#terms(post)), isWhole)
    })
  }

  /** Pulls our wall before the thread, because a ruling by another of our devices may have moved the thread. */
  async #catchUp(id: string): Promise<{ post: PostRow; isWhole: boolean }> {
    const { posts, publisher, threadCarrier } = this.services
    const hasWall = posts.find(id).own_channel && ((await publisher.pullOwn()) || publisher.isOnlyHolder)
    const hasThread = await threadCarrier.pull(posts.find(id))
    return { post: posts.find(id), isWhole: Boolean(hasWall) && hasThread }
  }

  async #enact(post: PostRow, change: Partial<Terms>, isWhole: boolean): Promise<Published> {
    const { threadCarrier } = this.services
    const before = this.#terms(post)
    const terms = { ...before, ...change }
    const unwanted = this.#unwanted(post, terms).map((said) => said.id)
    const hidden = [...new Set([...terms.hidden, ...unwanted])]
    const needsRuling =
      !threadCarrier.channel(post) ||
      terms.friendsOnly !== before.friendsOnly ||
      (terms.closed && threadCarrier.isLong(post)) ||
      unwanted.length > LIMITS.thread.hiddenUnasked ||
      hidden.length > LIMITS.moderatedComments
    if (needsRuling && post.own_channel) {
      // A ruling made from half of a thread would drop the other half for everyone.
      if (!isWhole) throw partOutOfReach()
      return this.#rule(post, terms)
    }
    const { replicas } = await threadCarrier.say(post, this.#note(post, { ...terms, hidden }))
    unwanted.forEach((each) => this.#hiddenUnasked.add(each))
    return { replicas }
  }

  async #rule(post: PostRow, terms: Terms): Promise<Published> {
    const { remarks, rulings, threadCarrier, publisher } = this.services
    const isWanted = ({ author }: Said): boolean => !this.#isUnwanted(author, terms)
    const lacksSignatures = remarks.said(post).some((said) => isWanted(said) && !said.signed)
    if (lacksSignatures && !(await threadCarrier.pull(post, { again: true }))) throw partOutOfReach()
    if (threadCarrier.awaitsRuling(post) || rulings.of(post)?.friendsOnly?.isFriend === false)
      throw partOutOfReach()
    const said = remarks.said(post)
    const kept = said.filter(isWanted)
    const dropped = [...Map.groupBy(said, ({ author }) => author).values()]
      .filter((theirs) => theirs.length <= LIMITS.thread.resent)
      .flatMap((theirs) => theirs.filter((each) => !isWanted(each)))
    const hidden = new Set(terms.hidden)
    const farewell = this.#note(post, { ...terms, closed: true })
    const left = threadCarrier.channel(post)
    await rulings.issue(post, {
      turn: farewell.turn + 1,
      notes: kept.flatMap(({ signed }) => (signed ? [signed] : [])),
      unsigned: lastIds(kept.filter(({ signed, isComment }) => isComment && !signed)),
      hidden: lastIds([...dropped.slice(-DROPPED_AND_NAMED), ...kept.filter(({ id }) => hidden.has(id))]),
      channel: terms.closed ? undefined : randomBytes(KEY_BYTES),
      friendsOnly: terms.friendsOnly,
    })
    // The farewell comes after the ruling is saved. Our other devices would wait for ever for a ruling that failed.
    if (left) threadCarrier.sayFarewell(post, left, { ...farewell, farewell: true })
    const published = await publisher.publish()
    await threadCarrier.pull(post)
    return published
  }

  /** Builds a moderation note. If it has no room to list every comment that is kept, the author's own come first. */
  #note(
    post: PostRow,
    terms: Terms,
  ): { type: 'moderation'; turn: number; hidden: string[]; kept: string[] | undefined } {
    const { remarks, rulings, clock } = this.services
    const kept = remarks
      .said(post)
      .filter(({ isComment, author }) => isComment && !this.#isUnwanted(author, terms))
      .sort((a, b) => Number(b.author === post.author) - Number(a.author === post.author))
    return {
      type: 'moderation',
      turn: nextTurn(clock, Math.max(remarks.moderation(post.id).turn, rulings.of(post)?.turn ?? 0)),
      hidden: terms.hidden.slice(-LIMITS.moderatedComments),
      kept: terms.closed
        ? [...kept.map(({ id }) => id), ...this.services.comments.edits(post)].slice(
            0,
            LIMITS.moderatedComments,
          )
        : undefined,
    }
  }

  #terms(post: PostRow): Terms {
    const { remarks, rulings, threadCarrier } = this.services
    const { hidden, kept } = remarks.moderation(post.id)
    const closed = kept !== undefined || !threadCarrier.channel(post)
    return { hidden, closed, friendsOnly: rulings.of(post)?.friendsOnly !== undefined }
  }

  #isUnwanted(person: string, { friendsOnly }: Terms): boolean {
    const { identity, people } = this.services
    if (person === identity.id) return false
    return people.contact(person).blocked || (friendsOnly && !people.isFriend(person))
  }

  /** Readers are told only which notes are hidden, just as when the author hides one by hand. */
  #unwanted(post: PostRow, terms: Terms): Said[] {
    return this.services.remarks
      .said(post, { withLate: !terms.closed })
      .filter(({ author }) => this.#isUnwanted(author, terms))
  }

  #due(): PostRow[] {
    const { identity, store, people } = this.services
    const byBlocked = 'WHERE author IN (SELECT value FROM json_each(?))'
    const blocked = JSON.stringify(people.blocked())
    const candidates = store.all<PostRow>(
      `SELECT * FROM posts WHERE +author = ? AND content NOT NULL AND id IN (
         SELECT post FROM comments ${byBlocked} UNION SELECT post FROM reactions ${byBlocked}
         UNION SELECT post FROM answers ${byBlocked} UNION SELECT post FROM threads WHERE boxes >= ? OR channel NOT NULL)`,
      ...[identity.id, blocked, blocked, blocked, LIMITS.thread.longBoxes],
    )
    return candidates.filter((post) => this.#isDue(post))
  }

  #isDue(post: PostRow): boolean {
    const { threadCarrier, spaces } = this.services
    if (!unlessRefused(() => [spaces.of(post).requireMember()])) return false
    // Wait for the ruling. Without it the thread looks closed, and ruling on that would drop what has been said since it moved.
    if (threadCarrier.awaitsRuling(post)) return false
    const terms = this.#terms(post)
    if (terms.closed && threadCarrier.isLong(post)) return true
    const hidden = new Set(terms.hidden)
    return this.#unwanted(post, terms).some(({ id }) => !hidden.has(id) && !this.#hiddenUnasked.has(id))
  }
}

const partOutOfReach = (): KithError =>
  new KithError('unreachable', 'Part of that thread has not reached this device. Sync, and try again.')

const lastIds = (notes: Said[]): string[] => notes.slice(-LIMITS.moderatedComments).map(({ id }) => id)
