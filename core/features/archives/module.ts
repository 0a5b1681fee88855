import { LIMITS, MINUTE, SECOND } from '../../base/limits.ts'
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as HelpersServices } from '../helpers/module.ts'
import type { Services as PostsServices } from '../posts/module.ts'
import { Access } from './access.ts'
import { searchApi } from './api.ts'
import { Archives } from './archives.ts'
import { Catalogue } from './catalogue.ts'
import { Contents } from './contents.ts'
import { DocumentKeys } from './keys.ts'
import type { Archive } from './record.ts'
import { ARCHIVE_KIND, OwnArchives } from './record.ts'
import { Searcher } from './searcher.ts'
import { Updater } from './updater.ts'

const parts = {
  ownArchives: OwnArchives,
  archiveContents: Contents,
  archiveAccess: Access,
  archiveUpdater: Updater,
  archiveCatalogue: Catalogue,
  archiveKeys: DocumentKeys,
  archiveSearcher: Searcher,
  archives: Archives,
}

export interface Services extends PostsServices, HelpersServices, Built<typeof parts> {}

export const archives = {
  parts,
  jobs: {
    'archive access': {
      waiting: (s) => s.archiveUpdater.stale('access'),
      run: (s, id) => s.archiveUpdater.updateAccess(id),
      topics: ['archives'],
      patienceMs: MINUTE,
      longestRestMs: 5 * MINUTE,
    },
    'archive documents': {
      waiting: (s) => s.archiveUpdater.stale('documents'),
      run: (s, id) => s.archiveUpdater.updateDocuments(id),
      topics: ['archives'],
      patienceMs: 20 * SECOND,
    },
    'archive moves': {
      waiting: (s) => s.archives.stranded(),
      run: (s, id) => s.archives.replaceLost(id),
      topics: ['archives'],
      needsPeer: true,
      inBackground: true,
      isUrgent: true,
    },
    'archive announcement': {
      waiting: (s) => s.archives.unannounced(),
      run: (s, id) => s.archives.announce(s.ownArchives.get(id) as Archive),
      topics: ['archives'],
    },
    'archive clearing': {
      waiting: (s) => s.archiveUpdater.disused(),
      run: (s, gate) => s.archiveUpdater.clear(gate),
      topics: ['archives'],
      isQuiet: true,
      expiry: { ms: LIMITS.recordLifetimeMs, giveUp: (s, gate) => s.archiveUpdater.forget(gate) },
    },
  },
  kinds: {
    [ARCHIVE_KIND]: { in: ['wall', 'group'], receive: (s, item) => s.archiveCatalogue.receive(item) },
  },
  routes: searchApi,
  start: (s) =>
    s.helperContacts.watch('directly', () =>
      s.ownArchives.all().flatMap((each) => s.archives.helpersOf(each)),
    ),
} satisfies Module<Services>
