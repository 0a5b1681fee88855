/** Puts an account together from its modules. A new feature adds one line to the list. */
import { audience } from './audience/module.ts'
import type { Built, Merged } from './base/module.ts'
import { account } from './features/account/module.ts'
import { albums } from './features/albums/module.ts'
import { archives } from './features/archives/module.ts'
import { bookmarks } from './features/bookmarks/module.ts'
import { chat } from './features/chat/module.ts'
import { events } from './features/events/module.ts'
import { feed } from './features/feed/module.ts'
import { friends } from './features/friends/module.ts'
import { groups } from './features/groups/module.ts'
import { helpers } from './features/helpers/module.ts'
import { introductions } from './features/introductions/module.ts'
import { keeping } from './features/keeping/module.ts'
import { matching } from './features/matching/module.ts'
import { media } from './features/media/module.ts'
import { meeting } from './features/meeting/module.ts'
import { moving } from './features/moving/module.ts'
import { openPolls } from './features/open-polls/module.ts'
import { polls } from './features/polls/module.ts'
import { posts } from './features/posts/module.ts'
import { profiles } from './features/profiles/module.ts'
import { successors } from './features/successors/module.ts'
import { threads } from './features/threads/module.ts'
import { openStorage, type Foundation as OwnFoundation } from './identity/module.ts'
import { jobs } from './jobs/module.ts'
import { exchange } from './mail/exchange/module.ts'
import { mail } from './mail/module.ts'
import { people } from './people/module.ts'
import type { Helping } from './roles/roles.ts'
import { chatSpace } from './spaces/chat/module.ts'
import { conversation } from './spaces/conversation/module.ts'
import { group } from './spaces/group/module.ts'
import type { Module, Table } from './spaces/module.ts'
import { spaces } from './spaces/module.ts'
import { wall } from './spaces/wall/module.ts'

/** Each comes after those that it imports. */
const MODULES = [
  audience,
  jobs,
  people,
  mail,
  exchange,
  spaces,
  wall,
  conversation,
  chatSpace,
  group,
  helpers,
  friends,
  media,
  chat,
  groups,
  meeting,
  posts,
  threads,
  events,
  openPolls,
  profiles,
  successors,
  introductions,
  feed,
  albums,
  bookmarks,
  keeping,
  moving,
  archives,
  matching,
  polls,
  account,
]

type All<Field extends 'parts' | 'routes'> = Merged<
  Extract<(typeof MODULES)[number], Record<Field, object>>[Field]
>

export type Foundation = OwnFoundation & { roles: Helping }
export type Services = Foundation & ReturnType<typeof openStorage> & Built<All<'parts'>> & { tables: Table[] }

const modules: Module<Services>[] = MODULES

export const featureRoutes = Object.assign({}, ...modules.map(({ routes }) => routes)) as All<'routes'>

export function assemble(foundation: Foundation): Services {
  const tables = modules.flatMap((module) => module.tables ?? [])
  const services = { ...foundation, ...openStorage(foundation), tables } as Services
  for (const { parts = {}, kinds = {}, jobs = {}, start } of modules) {
    for (const [name, Part] of Object.entries(parts)) Object.assign(services, { [name]: new Part(services) })
    for (const [name, kind] of Object.entries(kinds))
      services.spaces.on(name, { ...kind, receive: (item) => kind.receive(services, item) })
    for (const [name, kind] of Object.entries(jobs)) services.jobs.add(name, kind)
    start?.(services)
  }
  return services
}
