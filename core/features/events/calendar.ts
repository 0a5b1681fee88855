import { iso } from '../../base/clock.ts'
import { KithError } from '../../base/errors.ts'
import { DAY, HOUR, LIMITS } from '../../base/limits.ts'
import { Part } from '../../base/module.ts'
import type { Published } from '../../base/route.ts'
import { checkLength, checkText, quoted } from '../../base/text.ts'
import type { PersonView } from '../../people/views.ts'
import type { Item, Outdated, Sent, Space } from '../../spaces/space.ts'
import { POST, type Post } from '../posts/post.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Answer, EventView } from '../posts/views.ts'
import type { Services } from './module.ts'
import { readTime } from './time.ts'

type Event = NonNullable<Post['event']>

export interface Plan {
  title: string
  at: string
  place: string
  details: string
}

/** In the order of their numbers on the wire. */
export const ANSWERS = ['yes', 'no', 'maybe'] as const
/** A laptop that slept through the first still shows it when it wakes, if the event has not begun. */
const REMINDERS_MS = [HOUR, DAY]

const oneLine = (text: string): string => text.trim().replace(/\s+/g, ' ')

/** Events. Each is a post with a time and a place, so it goes wherever a post can, and has a thread for its answers. */
export class Calendar extends Part<Services> {
  constructor(services: Services) {
    super(services)
    services.posts.changed.on(({ item, before, post }) => {
      if (post?.event && !post.event.cancelled)
        services.store.run('REPLACE INTO events VALUES (?, ?)', item.id, post.event.at)
      else if (before?.event) services.store.run('DELETE FROM events WHERE post = ?', item.id)
      if (before?.event) this.#tell(item, { ...before, event: before.event }, post)
    })
  }

  async create(space: Space, plan: Plan): Promise<Sent & Outdated> {
    const { text, event } = this.#check(plan)
    const sent = await this.services.composer.post(space, { text, attachments: [] }, { event })
    return { ...sent, outdated: await space.outdated() }
  }

  /** Changes only what is given. */
  async update(
    id: string,
    change: { [K in keyof Plan]?: string | undefined } & { cancelled?: boolean | undefined },
  ): Promise<Sent & Outdated> {
    const { composer, spaces, clock } = this.services
    const row = composer.own(id)
    const before = this.#read(row)
    const {
      title = before.text,
      at = iso(before.event.at),
      place = before.event.place,
      details = before.event.details,
    } = change
    const { text, event } = this.#check({ title, at, place, details })
    const cancelled = (change.cancelled ?? before.event.cancelled) || undefined
    const content = POST.revise(row.content, {
      ...before,
      text,
      event: { ...event, cancelled, changed: clock.now() },
    })
    return { ...(await spaces.of(row).revise(row, content)), outdated: await spaces.of(row).outdated() }
  }

  async answer(id: string, answer: Answer): Promise<Published> {
    const { threads, threadAnswers } = this.services
    const row = await threads.refreshed(id)
    if (this.#read(row).event.cancelled)
      throw new KithError('thread-closed', 'That event has been cancelled.')
    return threadAnswers.give(row, [ANSWERS.indexOf(answer)])
  }

  view(row: PostRow): EventView {
    const { people, threadAnswers } = this.services
    const { text, event } = this.#read(row)
    const answers = threadAnswers.latest(row).filter(({ person }) => !people.contact(person.id).blocked)
    const [yes = [], no = [], maybe = []] = ANSWERS.map((_, number): PersonView[] =>
      answers.flatMap(({ person, choices }) => (choices[0] === number ? person : [])),
    )
    const lists = { yes, no, maybe }
    return {
      ...{ id: row.id, title: text, at: iso(event.at), place: event.place || null, details: event.details },
      cancelled: event.cancelled ?? false,
      host: people.view(row.author, row.author_name ?? undefined),
      ...lists,
      mine: ANSWERS.find((each) => lists[each].some(({ relation }) => relation === 'me')) ?? null,
    }
  }

  /** Those that have not begun and are still on, the soonest first. */
  coming(withinMs = Infinity): EventView[] {
    const { store, people, spaces, clock } = this.services
    const sql =
      'SELECT posts.* FROM events CROSS JOIN posts ON id = post WHERE at BETWEEN ? AND ? ORDER BY at'
    return store
      .all<PostRow>(sql, clock.now(), clock.now() + withinMs)
      .filter(
        (row) =>
          !people.contact(row.author).blocked && (spaces.of(row).isJoined || people.follows(row.space)),
      )
      .map((row) => this.view(row))
  }

  /** Reminds the host, and those who said yes or maybe. Each reminder is shown once. */
  remind(): void {
    const { store, notices, clock } = this.services
    for (const { id, at, title, host, mine } of this.coming(Math.max(...REMINDERS_MS))) {
      if (mine === 'no' || (mine === null && host.relation !== 'me')) continue
      const ahead = REMINDERS_MS.find((ms) => Date.parse(at) - clock.now() <= ms)
      const reminder = {
        id: `${id}/${at}/${ahead}`,
        person: host.id,
        name: host.name,
        post: id,
        excerpt: title,
      }
      store.transaction(() => notices.add({ ...reminder, kind: 'reminder' }))
    }
  }

  /** Everyone who could come hears of a change, whatever the alerts of its group or chat. Those who said no do not. */
  #tell({ id, author, name, revision }: Item, before: Post & { event: Event }, post: Post | undefined): void {
    const { posts, notices, readMarks, clock } = this.services
    const [was, now] = [before.event, post?.event]
    const [wasOff, isOff] = [!!was.cancelled, !now || !!now.cancelled]
    const isNews = wasOff !== isOff || (!isOff && (was.at !== now?.at || was.place !== now.place))
    if (!isNews || Math.max(was.at, now?.at ?? 0) < clock.now()) return
    if (now && this.view(posts.find(id)).mine === 'no') return
    // A deletion has no date, and on a restored device it may be long past.
    const time = now?.changed ?? (readMarks.isBeforeRestore(before.time) ? before.time : clock.now())
    notices.add({
      ...{ id: `${id}/${revision}`, person: author, time, excerpt: post?.text ?? before.text },
      kind: isOff ? 'event-cancelled' : 'event-changed',
      ...(name && { name }),
      ...(now && { post: id }),
    })
  }

  #check({ title, at, place, details }: Plan): { text: string; event: Event } {
    return {
      text: checkText(oneLine(title), LIMITS.eventTitle, "The event's title"),
      event: {
        at: readTime(at),
        place: checkLength(oneLine(place), LIMITS.eventPlace, 'The place'),
        details: checkLength(details.trim(), LIMITS.commentText, 'The description'),
      },
    }
  }

  #read({ id, content }: PostRow): Post & { event: Event } {
    const { event, ...post } = POST.decode(content)
    if (event) return { ...post, event }
    throw new KithError('not-found', `The post ${quoted(id)} is not an event.`)
  }
}
