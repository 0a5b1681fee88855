import pLimit from 'p-limit'
import { nextTurn } from '../../base/clock.ts'
import { KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError, unlessRefused } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import type { Published } from '../../base/route.ts'
import type { Job } from '../../jobs/job.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import type { Said } from './remarks.ts'

/** A ruling hides so many of the comments that it drops, so that their writers' devices do not send them again. */
const DROPPED_AND_NAMED = 512

/** What an author has decided about a thread. */
interface Terms {
  hidden: string[]
  closed: boolean
  friendsOnly: boolean
}

/**
 * Moderating our own threads. A note in the channel does where it can, because 0.1.0 understands it. A flood, or
 * keeping strangers out, takes a ruling.
 */
export class Moderator {
  readonly #services: Services
  readonly #inTurn = pLimit(1)
  /** A note may wait in its space without showing here, and must not be written again meanwhile. */
  readonly #hiddenUnasked = new Set<string>()

  constructor(services: Services) {
    this.#services = services
  }

  hide(id: string, comment: string, hide: boolean): Promise<Published> {
    return this.#decide(id, (post, { hidden }) => {
      const target = this.#services.remarks.findComment(post, comment)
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
  enforce(id: string): Promise<Published> {
    return this.#decide(id, () => ({}))
  }

  #decide(id: string, change: (post: PostRow, before: Terms) => Partial<Terms>): Promise<Published> {
    const { identity, posts, threadCarrier } = this.#services
    return this.#inTurn(async () => {
      if (posts.find(id).author !== identity.id) {
        throw new KithError(
          'not-yours',
          "Only a post's author can moderate its thread. You can block a commenter instead.",
        )
      }
      await threadCarrier.refresh(posts.find(id))
      const post = posts.find(id)
      const before = this.#terms(post)
      const terms = { ...before, ...change(post, before) }
      const unwanted = this.#unwanted(post, terms).map((said) => said.id)
      const hidden = [...new Set([...terms.hidden, ...unwanted])]
      const needsRuling =
        !threadCarrier.channel(post) ||
        terms.friendsOnly !== before.friendsOnly ||
        (terms.closed && threadCarrier.isLong(post)) ||
        unwanted.length > LIMITS.thread.hiddenUnasked ||
        hidden.length > LIMITS.moderatedComments
      if (needsRuling && post.own_channel) return this.#rule(post, terms)
      const { replicas } = await threadCarrier.say(post, this.#note(post, { ...terms, hidden }))
      unwanted.forEach((each) => this.#hiddenUnasked.add(each))
      return { replicas }
    })
  }

  async #rule(post: PostRow, terms: Terms): Promise<Published> {
    const { remarks, rulings, threadCarrier, publisher } = this.#services
    const isWanted = ({ author }: Said): boolean => !this.#isUnwanted(author, terms)
    if (remarks.said(post).some((said) => isWanted(said) && !said.signed)) await threadCarrier.reread(post)
    // A ruling made from half of a thread would drop the other half for everyone.
    if (!threadCarrier.isWhole(post) || rulings.of(post)?.friendsOnly?.isFriend === false)
      throw new KithError(
        'unreachable',
        'Part of that thread has not reached this device. Sync, and try again.',
      )
    const said = remarks.said(post)
    const kept = said.filter(isWanted)
    const dropped = [...Map.groupBy(said, ({ author }) => author).values()]
      .filter((theirs) => theirs.length <= LIMITS.thread.resent)
      .flatMap((theirs) => theirs.filter((each) => each.isComment && !isWanted(each)))
    const hidden = new Set(terms.hidden)
    const farewell = this.#note(post, { ...terms, closed: true })
    threadCarrier.sayFarewell(post, farewell)
    await rulings.issue(post, {
      turn: farewell.turn + 1,
      notes: kept.flatMap(({ signed }) => (signed ? [signed] : [])),
      unsigned: lastIds(kept.filter(({ signed, isComment }) => isComment && !signed)),
      hidden: lastIds([...dropped.slice(-DROPPED_AND_NAMED), ...kept.filter(({ id }) => hidden.has(id))]),
      channel: terms.closed ? undefined : randomBytes(KEY_BYTES),
      friendsOnly: terms.friendsOnly,
    })
    const published = await publisher.publish()
    await threadCarrier.pull(post)
    return published
  }

  /** Where a list cannot name every comment, the author's own come first. */
  #note(
    post: PostRow,
    terms: Terms,
  ): { type: 'moderation'; turn: number; hidden: string[]; kept: string[] | undefined } {
    const { remarks, rulings, clock } = this.#services
    const kept = remarks
      .said(post)
      .filter(({ isComment, author }) => isComment && !this.#isUnwanted(author, terms))
      .sort((a, b) => Number(b.author === post.author) - Number(a.author === post.author))
    return {
      type: 'moderation',
      turn: nextTurn(clock, Math.max(remarks.moderation(post.id).turn, rulings.of(post)?.turn ?? 0)),
      hidden: terms.hidden.slice(-LIMITS.moderatedComments),
      kept: terms.closed ? kept.slice(0, LIMITS.moderatedComments).map(({ id }) => id) : undefined,
    }
  }

  #terms(post: PostRow): Terms {
    const { remarks, rulings, threadCarrier } = this.#services
    const { hidden, kept } = remarks.moderation(post.id)
    const closed = kept !== undefined || !threadCarrier.channel(post)
    return { hidden, closed, friendsOnly: rulings.of(post)?.friendsOnly !== undefined }
  }

  #isUnwanted(person: string, { friendsOnly }: Terms): boolean {
    const { identity, people } = this.#services
    if (person === identity.id) return false
    return people.contact(person).blocked || (friendsOnly && !people.isFriend(person))
  }

  /** Readers are told only which notes are hidden, just as when the author hides one by hand. */
  #unwanted(post: PostRow, terms: Terms): Said[] {
    return this.#services.remarks
      .said(post, { withLate: !terms.closed })
      .filter(({ author }) => this.#isUnwanted(author, terms))
  }

  #due(): PostRow[] {
    const { identity, store, people, threadCarrier, spaces } = this.#services
    const byBlocked = 'WHERE author IN (SELECT value FROM json_each(?))'
    const blocked = JSON.stringify(people.blocked())
    const candidates = store.all<PostRow>(
      `SELECT * FROM posts WHERE +author = ? AND content NOT NULL AND id IN (
         SELECT post FROM comments ${byBlocked} UNION SELECT post FROM reactions ${byBlocked}
         UNION SELECT post FROM threads WHERE boxes >= ? OR channel NOT NULL)`,
      ...[identity.id, blocked, blocked, LIMITS.thread.longBoxes],
    )
    return candidates.filter((post) => {
      if (!unlessRefused(() => [spaces.of(post).requireMember()])) return false
      const terms = this.#terms(post)
      if (terms.closed && threadCarrier.isLong(post)) return true
      const hidden = new Set(terms.hidden)
      return this.#unwanted(post, terms).some(({ id }) => !hidden.has(id) && !this.#hiddenUnasked.has(id))
    })
  }
}

const lastIds = (notes: Said[]): string[] => notes.slice(-LIMITS.moderatedComments).map(({ id }) => id)
