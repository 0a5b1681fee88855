import { z } from 'zod'
import { unlessRefused } from '../../base/errors.ts'
import { limit, pull, route, who, type Published } from '../../base/route.ts'
import type { PersonView } from '../../people/views.ts'
import type { Outdated, ReadersView } from '../../spaces/space.ts'
import { draft } from '../../store/drafts.ts'
import { changeGroup, readGroup, type Changed } from '../groups/api.ts'
import { upload } from '../media/api.ts'
import { findMentions } from '../posts/mentions.ts'
import type { PostView } from '../posts/views.ts'
import type { Services } from './module.ts'
import type { FoundView, ThingView } from './views.ts'

/** A post's id, or a start of it that matches only one. */
const post = z.string()
/** A group's id, a start of it, or its name. */
const group = z.string()
const warning = z.string().nullable().optional()
/** The id of the last post of the page before. */
const after = z.string().optional()

export const feedApi = {
  /** Newest first. With `from`, that person's whole wall, history included. */
  'feed.list': route(
    { limit, after, from: who.optional(), pull },
    async (s: Services, i): Promise<PostView[]> => {
      if (i.pull) await s.refresher.pull(i.from)
      return s.feed.list(i)
    },
  ),
  /** Your own wall as a friend can read it, or with `who: null` as a stranger can. */
  'feed.viewAs': route({ who: who.nullable(), limit, after }, (s: Services, i): PostView[] =>
    s.feed.viewAs(i.who, i),
  ),
  /** Words joined by AND (the default) and OR, with parentheses. A word also matches what starts with it. */
  'feed.search': route({ query: z.string(), limit, after }, (s: Services, i): FoundView[] =>
    s.feed.search(i.query, i),
  ),
  /** Marks these posts as seen, or all of them. */
  'feed.markRead': route({ posts: z.array(post).optional() }, (s: Services, i): Promise<void> => {
    s.posts.markRead(i.posts)
    return s.publisher.publishLazily()
  }),

  /** Whether an id, or a start of one, is a post's, a comment's or a message's. With `pull`, an unknown one is looked for. */
  'feed.identify': route({ id: z.string(), pull }, async (s: Services, i): Promise<ThingView> => {
    if (i.pull && !unlessRefused(() => s.feed.identify(i.id))) await s.refresher.pullPost(i.id)
    return s.feed.identify(i.id)
  }),
  'posts.get': route({ post, pull }, async (s: Services, i): Promise<PostView> => {
    return s.feed.get((await s.threads.read(i.post, i.pull)).id)
  }),
  'posts.readers': route({ post, pull }, async (s: Services, i): Promise<ReadersView> => {
    if (i.pull) await s.refresher.pull('me')
    return s.feed.readers(i.post)
  }),
  /** The friends whom this text would mention. A post gives their ids to everyone who can read it. */
  'posts.mentions': route({ text: z.string() }, ({ people }: Services, i): PersonView[] => {
    const found = findMentions(i.text, () =>
      people.friends().map(({ id }) => ({ id, name: people.ownName(id) })),
    )
    return people.views(new Set(found.map(({ id }) => id)))
  }),
  /** `readers` is 0 when the audience holds nobody yet, which deserves a warning; null for `me` and `public`. */
  'posts.create': route(
    {
      text: z.string(),
      to: z.string().default('friends'),
      warning,
      attachments: z.array(upload).default([]),
      draft,
    },
    (s: Services, i): Promise<{ id: string; readers: number | null } & Published & Partial<Outdated>> =>
      s.drafts.send(i.draft, () => s.composer.postToAudience(i)),
  ),
  'posts.edit': route(
    { post, text: z.string(), warning },
    (s: Services, i): Promise<{ id: string } & Published> => s.composer.edit(i.post, i),
  ),
  'posts.delete': route({ post }, (s: Services, i): Promise<{ id: string } & Published> =>
    s.composer.delete(i.post),
  ),

  /** Newest first, history included. */
  'groups.feed': route({ group, limit, after, pull }, async (s: Services, i): Promise<PostView[]> =>
    s.feed.inSpace(await readGroup(s, i), i),
  ),
  'groups.post': route(
    {
      group,
      text: z.string(),
      warning,
      attachments: z.array(upload).default([]),
      draft,
    },
    (s: Services, i): Promise<{ id: string } & Published & Partial<Outdated>> =>
      s.drafts.send(i.draft, async () =>
        s.composer.post(s.spaces.of({ space: await readGroup(s, { group: i.group, pull: true }) }), i),
      ),
  ),
  'groups.pin': route(
    { group, post, pinned: z.boolean().default(true) },
    (s: Services, i): Promise<Changed> =>
      changeGroup(s, i.group, (id) =>
        s.groupSettings.pin(id, ({ name }) => s.posts.idIn(id, name, i.post), i.pinned),
      ),
  ),
  'groups.markRead': route({ group }, (s: Services, i): Promise<void> => {
    const sql = 'SELECT id FROM posts WHERE unread AND +space = ?'
    s.posts.markRead(s.store.column<string>(sql, s.groups.resolve(i.group)))
    return s.publisher.publishLazily()
  }),
  'groups.removePost': route({ group, post }, (s: Services, i): Promise<Changed> =>
    changeGroup(s, i.group, (id) => s.groupSettings.strike(id, ({ name }) => s.posts.idIn(id, name, i.post))),
  ),
}
