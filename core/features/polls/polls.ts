/** Polls: a post whose readers each have one secret vote. */
import { fromHex, utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { hash, KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { HOUR, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkText, nameKey, quoted } from '../../base/text.ts'
import { keyOf } from '../../identity/id.ts'
import { idOfTally, terms as validTerms, type Terms } from '../../roles/tally/terms.ts'
import { chooseDestination, spaceAt } from '../groups/destination.ts'
import type { Helper } from '../helpers/helpers.ts'
import { checkOptions, findOption, type Poll } from '../posts/poll.ts'
import { POST, POST_KIND } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import type { PollView } from './views.ts'

const SCORES = ['1', '2', '3', '4', '5']
const NO_KEY = new Uint8Array()

export interface PollDraft {
  question: string
  options: string[]
  rating: boolean
  to: string
  group?: string | undefined
  proxies: string[]
  mixers: string[]
  counters: string[]
  threshold: number
  hours?: number | undefined
}

type Subject = Pick<PostRow, 'id' | 'author' | 'seed'>
type Asked = Pick<Poll, 'options' | 'rating' | 'agreement'>
type Found = PostRow & { question: string; poll: Poll; terms: Terms }

/** Ties a tally to its post. Each reader computes it, so a poll that is copied into another post gets another tally. */
function bindingOf(
  { id, author, seed }: Subject,
  question: string,
  { options, rating, agreement }: Asked,
): Uint8Array {
  const words = [question, ...options].map(utf8)
  return hash(
    'tally-poll',
    keyOf(author),
    fromHex(id),
    seed,
    agreement,
    Uint8Array.of(Number(rating)),
    ...words,
  )
}

function termsOf(binding: Uint8Array, { steward, stages, options, quorum, ends }: Poll): Terms {
  const addresses = stages.map((stage) => stage.map(({ address }) => address))
  const fixed = { keys: { type: 'value' }, restricted: false }
  const { data } = validTerms.safeParse({
    binding,
    steward,
    stages: addresses,
    domain: options.length,
    quorum,
    ends,
    ...fixed,
  })
  if (data) return data
  throw new KithError(
    'same-helper',
    'A poll needs a proxy and a counter that must not collude, and no node in two places.',
  )
}

function optionsOf({ options, rating }: PollDraft): string[] {
  if (rating && options.length > 0)
    throw new KithError('usage', 'A rating has no options. Give one or the other.')
  if (rating) return SCORES
  return checkOptions(options)
}

const WHY_NOT_PUBLIC =
  'A poll cannot be public, because it needs a list of its voters. Choose friends or a circle.'

export class Polls extends Part<Services> {
  /** The servers are ready before the post exists, so nobody sees a poll that they cannot vote in. */
  async create(draft: PollDraft): Promise<PollView & Published & { eligible: number }> {
    const { identity, tallies, clock } = this.services
    const text = checkText(draft.question.toWellFormed(), LIMITS.postText, 'The question')
    const asked = { options: optionsOf(draft), rating: draft.rating, agreement: identity.agreer.publicKey }
    const seed = randomBytes(KEY_BYTES)
    const space = spaceAt(this.services, await chooseDestination(this.services, draft, WHY_NOT_PUBLIC))
    const [id, voters] = [space.idFor(seed), await space.members()]
    const binding = bindingOf({ id, author: identity.id, seed }, text, asked)
    const poll = {
      ...asked,
      steward: tallies.issuer(binding).publicKey,
      stages: await this.#choose(draft),
      quorum: draft.threshold,
      ends: draft.hours && clock.now() + draft.hours * HOUR,
    }
    await tallies.issue(termsOf(binding, poll), voters, 0)
    this.services.pollRolls.keep(id, voters)
    const { replicas } = await space.publish(
      POST_KIND,
      POST.encode({ time: clock.now(), text, attachments: [], mentions: [], poll }),
      seed,
    )
    return { ...this.#view(this.#read(id)), eligible: voters.length, replicas }
  }

  async get(id: string, pull: boolean): Promise<PollView> {
    const found = pull ? await this.#find(id) : this.#read(id)
    if (pull) await this.services.tallies.pull(found.terms)
    return this.#view(found)
  }

  termsOf(id: string): Terms {
    return this.#read(id).terms
  }

  /** `held` says that the vote is accepted, and waits at the proxy for a server that is away. */
  async vote(id: string, option: string): Promise<PollView & { held: boolean }> {
    const { tallyOutbox } = this.services
    const found = await this.#find(id)
    const { terms, poll } = found
    const value = findOption(poll.options, option)
    const before = tallyOutbox.find(idOfTally(terms), NO_KEY)
    const isCast = before?.state === 'waiting' || before?.state === 'sent'
    if (before?.state === 'told' || (isCast && before.value !== value))
      throw new KithError(
        'already-voted',
        'You have already voted in this poll, and a vote cannot be changed.',
      )
    if (!isCast) await this.#requireMember(found)
    const { held } = await tallyOutbox.deliver(
      { terms, agreement: poll.agreement },
      { key: NO_KEY, value },
      'vote',
    )
    return { ...this.#view(found), held }
  }

  async close(id: string): Promise<PollView> {
    const { identity, tallies } = this.services
    const found = await this.#find(id)
    if (found.author !== identity.id) throw new KithError('not-yours', 'Only its author can close a poll.')
    await tallies.close(found.terms)
    await tallies.pull(found.terms).catch((cause: unknown) => {
      if (!(cause instanceof KithError)) throw cause
      throw new KithError(
        'pending',
        `The poll is closed, and its votes wait to be counted. ${cause.message}`,
        { cause },
      )
    })
    return this.#view(found)
  }

  /** Checked here too, because the proxy goes on taking a removed member's vote until the poll's author updates its list. */
  async #requireMember(post: PostRow): Promise<void> {
    await this.services.spaces
      .of(post)
      .confirmMember()
      .catch((error: unknown) => {
        if (!(error instanceof KithError) || error.code !== 'not-member') throw error
        throw new KithError(
          'not-eligible',
          'You are no longer in that group, so you cannot vote in its polls.',
        )
      })
  }

  /** One operator may run all of a stage's nodes, but not nodes of two stages. */
  async #choose({ proxies, mixers, counters }: PollDraft): Promise<Helper[][]> {
    const { helpers } = this.services
    const given = [proxies, ...mixers.map((mixer) => [mixer]), counters]
    const want = (addresses: (string | undefined)[]): Promise<Helper[]> =>
      helpers.choose(
        addresses.map((address, n) => ({ role: n === given.length - 1 ? 'counter' : 'proxy', address })),
      )
    const leads = await want(given.map(([lead]) => lead))
    const addresses = leads.map(({ address }) => address)
    return Promise.all(
      given.map(async ([, ...others], stage) => {
        const lineUps = await Promise.all(others.map((other) => want(addresses.with(stage, other))))
        return [leads, ...lineUps].map((lineUp) => lineUp[stage] as Helper)
      }),
    )
  }

  async #find(id: string): Promise<Found> {
    try {
      return this.#read(id)
    } catch {
      await this.services.refresher.pull()
      if (!this.services.posts.exists(id)) await this.services.groups.pull()
      return this.#read(id)
    }
  }

  #read(id: string): Found {
    const row = this.services.posts.find(id)
    const { text, poll } = POST.decode(row.content)
    if (!poll || row.public) throw new KithError('not-found', `The post ${quoted(id)} is not a poll.`)
    if (new Set(poll.options.map(nameKey)).size < poll.options.length)
      throw new KithError('malformed', 'That poll has the same option twice, so it cannot be counted.')
    return { ...row, question: text, poll, terms: termsOf(bindingOf(row, text, poll), poll) }
  }

  #view({ id, author, question, poll: { options, rating, quorum, ends, stages }, terms }: Found): PollView {
    const { tallies, tallyOutbox, helpers } = this.services
    const { closed, participants, rows } = tallies.known(terms)
    const votes = options.map((_, value) => rows.reduce((sum, row) => sum + (row.values[value] ?? 0), 0))
    const total = votes.reduce((sum, n) => sum + n)
    const isShown = closed && total >= quorum
    const own = tallyOutbox.find(idOfTally(terms), NO_KEY)
    const servers = stages.map((stage) => stage.map((each) => helpers.view(each)))
    return {
      ...{ id, question, options, rating, closed, threshold: quorum, voters: isShown ? total : participants },
      votersKnown: tallies.isHeard(terms),
      ends: ends === undefined ? null : iso(ends),
      proxies: servers[0] ?? [],
      mixers: servers.slice(1, -1).flat(),
      counters: servers.at(-1) ?? [],
      authorIsProxy: stages[0]?.some(({ operator }) => operator === author) ?? false,
      vote: own
        ? {
            option: options[own.value] ?? '',
            waiting: own.state === 'waiting',
            refusal: ['waiting', 'sent', 'told'].includes(own.state) ? null : own.state,
          }
        : null,
      counts: isShown
        ? Object.fromEntries(options.map((option, value) => [option, votes[value] ?? 0]))
        : null,
      mean: isShown && rating ? votes.reduce((sum, n, value) => sum + n * (value + 1), 0) / total : null,
    }
  }
}
