import { KithError } from '../../base/errors.ts'
import { LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkText, quoted } from '../../base/text.ts'
import type { Outdated, Sent, Space } from '../../spaces/space.ts'
import { checkOptions, findOption } from '../posts/poll.ts'
import { POST, type Post } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { OpenPollView } from '../posts/views.ts'
import type { Services } from './module.ts'

type OpenPoll = NonNullable<Post['openPoll']>

/** Polls with names and live counts. Each is a post, and its votes are notes in its thread, so it needs no helper. */
export class OpenPolls extends Part<Services> {
  async create(
    space: Space,
    { question, options, several }: { question: string; options: string[]; several: boolean },
  ): Promise<Sent & Outdated> {
    const text = checkText(question, LIMITS.postText, 'The question')
    const openPoll = { options: checkOptions(options), several }
    const sent = await this.services.composer.post(space, { text, attachments: [] }, { openPoll })
    return { ...sent, outdated: await space.outdated() }
  }

  /** Replaces our earlier vote. No options take it back. */
  async vote(id: string, options: string[]): Promise<Published> {
    const { threads, threadAnswers } = this.services
    const row = await threads.refreshed(id)
    const { openPoll } = this.#read(row)
    if (openPoll.counted) throw new KithError('tally-closed', 'That poll has been closed.')
    const choices = [...new Set(options.map((option) => findOption(openPoll.options, option)))]
    if (choices.length > 1 && !openPoll.several)
      throw new KithError('usage', 'That poll takes one choice. Pick one.')
    return threadAnswers.give(row, choices)
  }

  /** It counts the votes that have reached this device. */
  async close(id: string): Promise<Published> {
    const { composer, threads, threadAnswers, spaces } = this.services
    const row = await threads.refreshed(composer.own(id).id)
    const before = this.#read(row)
    const counted = before.openPoll.counted ?? threadAnswers.latest(row).map(({ note }) => note)
    if (counted.length > LIMITS.moderatedComments)
      throw new KithError(
        'too-large',
        `A poll with over ${LIMITS.moderatedComments} voters cannot be closed. Delete it instead.`,
      )
    return spaces
      .of(row)
      .revise(row, POST.revise(row.content, { ...before, openPoll: { ...before.openPoll, counted } }))
  }

  view(row: PostRow): OpenPollView {
    const { threadAnswers } = this.services
    const { text, openPoll } = this.#read(row)
    const { options, several, counted } = openPoll
    const ballots = threadAnswers.latest(row, counted).map((each) => ({
      ...each,
      chosen: each.choices.slice(0, several ? undefined : 1).flatMap((n) => options[n] ?? []),
    }))
    const votes = options.map(
      (option) =>
        [option, ballots.flatMap(({ person, chosen }) => (chosen.includes(option) ? person : []))] as const,
    )
    const latest = counted && threadAnswers.latest(row).find(({ person }) => person.relation === 'me')
    return {
      ...{ id: row.id, open: true, question: text, options, several, closed: counted !== undefined },
      voters: ballots.filter(({ chosen }) => chosen.length > 0).length,
      counts: Object.fromEntries(votes.map(([option, people]) => [option, people.length])),
      votes: Object.fromEntries(votes),
      mine: ballots.find(({ person }) => person.relation === 'me')?.chosen ?? [],
      missed: !!latest && !counted.includes(latest.note),
    }
  }

  #read({ id, content }: PostRow): Post & { openPoll: OpenPoll } {
    const { openPoll, ...post } = POST.decode(content)
    if (openPoll) return { ...post, openPoll }
    throw new KithError('not-found', `The post ${quoted(id)} is not an open poll.`)
  }
}
