import { z } from 'zod'
import { bytesUpTo } from '../../base/codec.ts'
import { LIMITS } from '../../base/limits.ts'
import { pull, route, who, type Published } from '../../base/route.ts'
import { PRESET_NAMES, presetOf, PRESETS } from '../../roles/archive/presets.ts'
import { settings } from '../../roles/archive/settings.ts'
import { spaceAt } from '../groups/destination.ts'
import { agreed } from '../helpers/helpers.ts'
import type { Known } from './catalogue.ts'
import type { Services } from './module.ts'
import type { Archive } from './record.ts'
import type { ArchiveView, FoundView, OwnArchiveView, Remark } from './views.ts'

async function ownView(s: Services, archive: Archive): Promise<OwnArchiveView> {
  const { audience, site } = archive
  const standings = await s.archiveAccess.standings(archive)
  const inside = new Set<string | undefined>([s.identity.id, ...standings.map(({ id }) => id)])
  const place = spaceAt(s, audience).place()
  return {
    audience: place.audience,
    group: place.group?.id ?? null,
    documents: archive.documents + s.archiveContents.posts(archive).length,
    people: standings
      .map(({ id, name, access }) => ({ ...s.people.view(id, name), access }))
      .sort((a, b) => a.name.localeCompare(b.name)),
    ...s.archiveUpdater.state(archive),
    stranded: s.archives.helpersOf(archive).some((each) => s.helperContacts.isLost(each, 'directly')),
    insiders: [site.index, site.router].flatMap((each) =>
      each && inside.has(s.helpers.operatorOf(each)) ? s.helpers.view(each) : [],
    ),
  }
}

async function view(
  s: Services,
  { id, name, owner, holds, settings, index, router }: Known,
): Promise<ArchiveView> {
  const own = s.ownArchives.get(id)
  return {
    id,
    name,
    owner: s.people.view(owner),
    holds,
    settings,
    preset: presetOf(settings),
    index: s.helpers.view(index),
    router: router ? s.helpers.view(router) : null,
    own: own ? await ownView(s, own) : null,
  }
}

type Changed = ArchiveView & Published

async function change(
  s: Services,
  given: string,
  work: (archive: Archive) => Promise<Published>,
): Promise<Changed> {
  const archive = s.archives.own(given)
  const published = await work(archive)
  return { ...(await view(s, s.archiveCatalogue.resolve(archive.id))), ...published }
}

/** An id, a start of one, or a name. */
const archive = z.string()
const addresses = { index: z.string().min(1).optional(), router: z.string().min(1).optional(), agreed }
const file = z.object({
  name: z.string().max(LIMITS.archiveFileName),
  data: bytesUpTo(LIMITS.archiveInputBytes),
})

export const searchApi = {
  'archives.list': route({ pull }, async (s: Services, i): Promise<ArchiveView[]> => {
    if (i.pull) await s.archiveCatalogue.pull()
    return Promise.all(s.archiveCatalogue.all().map((known) => view(s, known)))
  }),
  /** For `to` or for `group`. Without `files` it holds posts. It reports its progress in `indexing` events. */
  'archives.create': route(
    {
      name: z.string(),
      to: z.string().optional(),
      group: z.string().optional(),
      ...addresses,
      preset: z.enum(PRESET_NAMES).default('standard'),
      switches: settings.partial().default({}),
      files: z.array(file).max(LIMITS.archiveDocuments).optional(),
      encoding: z.string().optional(),
      header: z.boolean().optional(),
    },
    async (
      s: Services,
      i,
    ): Promise<Changed & { documents: number; skipped: Remark[]; warnings: Remark[] }> => {
      const set = Object.entries(i.switches).filter(([, value]) => value !== undefined)
      const made = await s.archives.create({
        ...i,
        settings: { ...PRESETS[i.preset], ...Object.fromEntries(set) },
      })
      const shown = await view(s, s.archiveCatalogue.resolve(made.id))
      return { ...shown, ...made, documents: shown.own?.documents ?? 0 }
    },
  ),
  /** Words joined by AND (the default) and OR, with parentheses, "phrases" and `column=value`. */
  'archives.search': route(
    {
      archive,
      query: z.string(),
      limit: z.int().positive().optional(),
      excerpts: z.boolean().default(false),
      defer: z.boolean().default(false),
      pull,
    },
    (s: Services, i): Promise<FoundView[]> => s.archiveSearcher.search(i),
  ),
  /** It is in force unless the answer has `own.waiting.access`. */
  'archives.revoke': route({ archive, who }, (s: Services, i): Promise<Changed> =>
    change(s, i.archive, (own) => s.archives.decide(own, i.who, 'revoked')),
  ),
  'archives.grant': route({ archive, who }, (s: Services, i): Promise<Changed> =>
    change(s, i.archive, (own) => s.archives.decide(own, i.who, 'granted')),
  ),
  /** A helper that is left out stays, unless one is lost. Every key is replaced in any case. */
  'archives.move': route({ archive, ...addresses }, (s: Services, i): Promise<Changed> =>
    change(s, i.archive, (own) => s.archives.move(own, i)),
  ),
  'archives.delete': route({ archive }, (s: Services, i): Promise<Published> =>
    s.archives.delete(s.archives.own(i.archive)),
  ),
}
