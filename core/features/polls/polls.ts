/** Polls: a post whose readers each have one secret vote. */
import pLimit from 'p-limit'
import { fromHex, utf8 } from '../../base/bytes.ts'
import { iso } from '../../base/clock.ts'
import { hash, KEY_BYTES, randomBytes } from '../../base/crypto.ts'
import { KithError } from '../../base/errors.ts'
import { HOUR, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkText, nameKey, quoted } from '../../base/text.ts'
import { keyOf, type PersonId } from '../../identity/id.ts'
import type { Job } from '../../jobs/job.ts'
import { idOfTally, terms as validTerms, type Terms } from '../../roles/tally/terms.ts'
import type { Space } from '../../spaces/space.ts'
import { chooseDestination, spaceAt } from '../groups/destination.ts'
import type { Conditions, Helper } from '../helpers/helpers.ts'
import { checkOptions, findOption, type Poll } from '../posts/poll.ts'
import { POST, POST_KIND } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import { hasBoard, issuing } from './tallies.ts'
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
  agreed?: boolean | undefined
}

export type Made = PollView & Published & { eligible: number }
type Plan = Omit<PollDraft, 'to' | 'group'> & Pick<Poll, 'replaces'>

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

function optionsOf({ options, rating }: Plan): string[] {
  if (rating && options.length > 0)
    throw new KithError('usage', 'A rating has no options. Give one or the other.')
  if (rating) return SCORES
  return checkOptions(options)
}

const WHY_NOT_PUBLIC =
  'A poll cannot be public, because it needs a list of its voters. Choose friends or a circle.'

const warning = (names: string): string =>
  `Only people who can vote are free to count it, so ${names} would: neither of the two who count sees a vote alone, but together they could work out how people voted.`

export class Polls extends Part<Services> {
  readonly #inTurn = pLimit(1)

  async create(draft: PollDraft): Promise<Made> {
    optionsOf(draft)
    return this.#ask(
      spaceAt(this.services, await chooseDestination(this.services, draft, WHY_NOT_PUBLIC)),
      draft,
    )
  }

  /** Nobody can open the votes of the old poll, so everyone votes again. */
  rerun(given: string, agreed: boolean | undefined): Promise<Made> {
    const { identity, spaces, pollReruns } = this.services
    return this.#inTurn(async () => {
      const old = await this.#find(given)
      if (old.author !== identity.id)
        throw new KithError('not-yours', 'Only its author can ask a poll again.')
      const space = spaces.of(old)
      await space.pull()
      const again = pollReruns.of(old.id)
      if (again)
        return { ...this.#view(this.#read(again)), eligible: (await space.members()).length, replicas: 0 }
      space.requireMember()
      const { options, rating, quorum, ends } = old.poll
      return this.#ask(space, {
        ...{ question: old.question, options: rating ? [] : options, rating, threshold: quorum },
        ...{ proxies: [], mixers: [], counters: [], agreed, replaces: old.id },
        hours: ends && Math.max(1, Math.round((ends - POST.decode(old.content).time) / HOUR)),
      })
    })
  }

  /** The servers are ready, or have been written to, before the post exists. */
  async #ask(space: Space, draft: Plan): Promise<Made> {
    const { identity, tallies, clock } = this.services
    const text = checkText(draft.question.toWellFormed(), LIMITS.postText, 'The question')
    const asked = { options: optionsOf(draft), rating: draft.rating, agreement: identity.agreer.publicKey }
    const seed = randomBytes(KEY_BYTES)
    const [id, voters] = [space.idFor(seed), await space.members()]
    const binding = bindingOf({ id, author: identity.id, seed }, text, asked)
    const poll = {
      ...asked,
      steward: tallies.issuer(binding).publicKey,
      stages: await this.#choose(
        draft,
        voters.map((each) => each.id),
      ),
      replaces: draft.replaces,
      quorum: draft.threshold,
      ends: draft.hours && clock.now() + draft.hours * HOUR,
    }
    await tallies.issue(termsOf(binding, poll), voters, 0, poll.stages.flat())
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
    if (pull) await this.#pull(found)
    return this.#view(found)
  }

  termsOf(id: string): Terms {
    return this.#read(id).terms
  }

  serversOf(id: string): Helper[] {
    return this.#read(id).poll.stages.flat()
  }

  /** Reads the boards of the open polls that we have made or voted in. */
  async pullAwaited(): Promise<void> {
    const { pollRolls, tallyOutbox, tallyBoards } = this.services
    const own = pollRolls.open().flatMap((id) => (hasBoard(this.serversOf(id)) ? this.termsOf(id) : []))
    const all = new Map([...own, ...tallyOutbox.withBoards()].map((terms) => [idOfTally(terms), terms]))
    await Promise.all([...all.values()].map((terms) => tallyBoards.pull(terms)))
  }

  /** `held` says that the vote has left this device, and waits for a server that is away. */
  async vote(id: string, option: string): Promise<PollView & { held: boolean }> {
    const { tallyOutbox } = this.services
    const found = await this.#find(id)
    const { terms, poll } = found
    const value = findOption(poll.options, option)
    const before = tallyOutbox.find(idOfTally(terms), NO_KEY)
    const isCast = before?.state === 'waiting' || before?.state === 'left' || before?.state === 'sent'
    if (before?.state === 'told' || (isCast && before.value !== value))
      throw new KithError(
        'already-voted',
        'You have already voted in this poll, and a vote cannot be changed.',
      )
    const servers = poll.stages.flat()
    if (!isCast) await this.#requireMember(found).then(() => this.#requireOpen(found))
    const { held } = await tallyOutbox.deliver(
      { terms, agreement: poll.agreement, servers: hasBoard(servers) ? servers : undefined },
      { key: NO_KEY, value },
      'vote',
    )
    return { ...this.#view(found), held }
  }

  async close(id: string): Promise<PollView> {
    const { identity, tallies } = this.services
    const found = await this.#find(id)
    if (found.author !== identity.id) throw new KithError('not-yours', 'Only its author can close a poll.')
    await tallies.close(found.terms, found.poll.stages.flat())
    await this.#pull(found).catch((cause: unknown) => {
      if (!(cause instanceof KithError)) throw cause
      throw new KithError(
        'pending',
        `The poll is closed, and its votes wait to be counted. ${cause.message}`,
        { cause },
      )
    })
    return this.#view(found)
  }

  async #pull({ terms, poll }: Found): Promise<void> {
    const { tallies, helperErrands, jobs } = this.services
    const servers = poll.stages.flat()
    if (hasBoard(servers)) await helperErrands.pull().then(() => jobs.run({ kind: 'votes' }))
    await tallies.pull(terms, servers)
  }

  /** A vote that is left in an inbox hears of no refusal for a long time, so what is known here is said at once. */
  async #requireOpen(found: Found): Promise<void> {
    if (hasBoard(found.poll.stages.flat())) await this.services.tallyBoards.pull(found.terms)
    const { closed, counting, rerun } = this.#view(found)
    if (rerun)
      throw new KithError('tally-closed', `That poll has been asked again. Vote in the new one, ${rerun}.`)
    if (counting || (closed && hasBoard(found.poll.stages.flat())))
      throw new KithError('tally-closed', 'That poll has closed, and takes no more votes.')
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
  async #choose({ proxies, mixers, counters, agreed }: Plan, audience: PersonId[]): Promise<Helper[][]> {
    const { helpers } = this.services
    const given = [proxies, ...mixers.map((mixer) => [mixer]), counters]
    const hasTwo = mixers.length === 0 && proxies.length <= 1 && counters.length <= 1
    const canWait = hasTwo && proxies.length === 0
    // 0.1.0 asked nothing before it took a voter who helps everyone, and programs rely on that.
    const conditions: Conditions = {
      audience,
      agreed,
      warning,
      canWait,
      trustsVolunteers: agreed === undefined,
    }
    const want = (addresses: (string | undefined)[]): Promise<Helper[]> =>
      helpers.choose(
        addresses.map((address, n) => ({ role: n === given.length - 1 ? 'counter' : 'proxy', address })),
        conditions,
      )
    const leads = await want(given.map(([lead]) => lead))
    // A proxy with no inbox could not wait for the keys of a counter that is away.
    const mustSwap = canWait && counters.length === 0 && !leads[0]?.inbox && leads[1]?.inbox
    if (hasTwo) return (mustSwap ? leads.reverse() : leads).map((lead) => [lead])
    const addresses = leads.map(({ address }) => address)
    return Promise.all(
      given.map(async ([, ...others], stage) => {
        const lineUps = await Promise.all(others.map((other) => want(addresses.with(stage, other))))
        return [leads, ...lineUps].map((lineUp) => ({ ...(lineUp[stage] as Helper), inbox: undefined }))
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
    if (poll?.stages.flat().some(({ inbox }) => inbox) && poll.stages.flat().length !== 2)
      throw new KithError('malformed', 'That poll names more helpers than can wait for each other.')
    if (!poll || row.public) throw new KithError('not-found', `The post ${quoted(id)} is not a poll.`)
    if (new Set(poll.options.map(nameKey)).size < poll.options.length)
      throw new KithError('malformed', 'That poll has the same option twice, so it cannot be counted.')
    return { ...row, question: text, poll, terms: termsOf(bindingOf(row, text, poll), poll) }
  }

  /** Our polls that have lost a helper, of which the person has not been told. */
  untoldStranded(): Job[] {
    const { pollRolls, notices } = this.services
    return pollRolls
      .open()
      .filter((id) => this.#isStranded(this.termsOf(id), this.serversOf(id)))
      .filter((id) => notices.about(id, ['poll-stranded']).length === 0)
      .map((id) => ({ key: id, title: 'Telling you of a poll that cannot be counted' }))
  }

  tellStranded(post: string): void {
    const { identity, store, notices } = this.services
    const notice = { id: `stranded/${post}`, person: identity.id, post, excerpt: this.#read(post).question }
    store.transaction(() => notices.add({ ...notice, kind: 'poll-stranded' }))
  }

  #isStranded(terms: Terms, servers: Helper[]): boolean {
    const { helperContacts, helperErrands } = this.services
    return (
      helperErrands.refusal(issuing(terms, 0)) !== undefined ||
      servers.some((server) => helperContacts.isLost(server, 'somehow'))
    )
  }

  #view({ id, author, question, poll: { options, rating, quorum, ends, stages }, terms }: Found): PollView {
    const { identity, tallies, tallyOutbox, tallyBoards, pollReruns, helpers, clock } = this.services
    const { closed, participants, rows } = tallies.known(terms)
    const votes = options.map((_, value) => rows.reduce((sum, row) => sum + (row.values[value] ?? 0), 0))
    const total = votes.reduce((sum, n) => sum + n)
    const isShown = closed && total >= quorum
    const own = tallyOutbox.find(idOfTally(terms), NO_KEY)
    const servers = stages.map((stage) => stage.map((each) => helpers.view(each)))
    const rerun = pollReruns.of(id) ?? null
    const isOver = tallyBoards.isClosing(terms) || (ends ?? Infinity) <= clock.now()
    const isHere = own !== undefined && tallyOutbox.isHere(idOfTally(terms), own.state)
    return {
      counting: !closed && isOver && hasBoard(stages.flat()),
      stranded: !closed && !rerun && author === identity.id && this.#isStranded(terms, stages.flat()),
      rerun,
      ...{ id, question, options, rating, closed, threshold: quorum, voters: isShown ? total : participants },
      votersKnown: tallies.isHeard(terms),
      ends: ends === undefined ? null : iso(ends),
      proxies: servers[0] ?? [],
      mixers: servers.slice(1, -1).flat(),
      counters: servers.at(-1) ?? [],
      authorIsProxy: stages[0]?.some((each) => helpers.operatorOf(each) === author) ?? false,
      vote: own
        ? {
            option: options[own.value] ?? '',
            waiting: isHere,
            left: own.state === 'left' && !isHere,
            refusal: ['waiting', 'left', 'sent', 'told'].includes(own.state) ? null : own.state,
          }
        : null,
      counts: isShown
        ? Object.fromEntries(options.map((option, value) => [option, votes[value] ?? 0]))
        : null,
      mean: isShown && rating ? votes.reduce((sum, n, value) => sum + n * (value + 1), 0) / total : null,
    }
  }
}
