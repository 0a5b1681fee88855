import { z } from 'zod'
import { unlessRefused } from '../../base/errors.ts'
import { limit, pull, route, who, type Published } from '../../base/route.ts'
import type { PersonView } from '../../people/views.ts'
import type { Outdated, Sent } from '../../spaces/space.ts'
import { draft } from '../../store/drafts.ts'
import { addressed, chooseSpace } from '../groups/destination.ts'
import { upload } from '../media/api.ts'
import type { PostRow } from '../posts/posts.ts'
import type { Services } from './module.ts'
import { listPictures, listSenders } from './pictures.ts'
import type { AlbumSummary, AlbumView, PicturesView } from './views.ts'

/** An album's id, which is that of its first post, a start of it, or its name. */
const album = z.string()
const attachments = z.array(upload).default([])

async function read(s: Services, given: string, pull: boolean): Promise<PostRow> {
  if (pull) {
    const known = unlessRefused(() => s.albums.find(given))
    await (known ? s.spaces.of(known).pull() : s.refresher.pullPost(given))
  }
  return s.albums.find(given)
}

export const albumsApi = {
  'albums.create': route(
    { name: z.string(), attachments, warning: z.string().nullish(), ...addressed, draft },
    (s: Services, i): Promise<Sent & Outdated> =>
      s.drafts.send(i.draft, async () => s.albums.create(await chooseSpace(s, i), i)),
  ),
  'albums.add': route({ album, attachments, draft }, (s: Services, i): Promise<Sent & Outdated> =>
    s.drafts.send(i.draft, async () => s.albums.add(await read(s, i.album, true), i.attachments)),
  ),
  'albums.get': route({ album, pull }, async (s: Services, i): Promise<AlbumView> =>
    s.albums.view(await read(s, i.album, i.pull)),
  ),
  /** The newest first. */
  'albums.list': route({}, (s: Services): AlbumSummary[] => s.albums.list()),
  /** The picture's id changes with its caption. */
  'albums.caption': route(
    { album, picture: z.string(), caption: z.string() },
    async (s: Services, i): Promise<Published> =>
      s.albums.change(await read(s, i.album, true), i.picture, i.caption),
  ),
  'albums.remove': route({ album, picture: z.string() }, async (s: Services, i): Promise<Published> =>
    s.albums.change(await read(s, i.album, true), i.picture, null),
  ),
  /** Every photo and video on this device, the newest first. `limit` counts the posts and messages that brought them. */
  'pictures.list': route(
    { by: who.optional(), after: z.string().optional(), limit },
    (s: Services, i): PicturesView =>
      listPictures(s, { ...i, by: i.by === undefined ? undefined : s.people.resolve(i.by) }),
  ),
  'pictures.senders': route({}, (s: Services): PersonView[] => listSenders(s)),
}
