import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as HelpersServices } from '../helpers/module.ts'
import type { Services as PostsServices } from '../posts/module.ts'
import { Access } from './access.ts'
import { searchApi } from './api.ts'
import { Archives } from './archives.ts'
import { Catalogue } from './catalogue.ts'
import { Contents } from './contents.ts'
import { Keeper } from './keeper.ts'
import { DocumentKeys } from './keys.ts'
import { ARCHIVE_KIND, OwnArchives } from './record.ts'
import { Searcher } from './searcher.ts'

const parts = {
  ownArchives: OwnArchives,
  archiveContents: Contents,
  archiveAccess: Access,
  archiveKeeper: Keeper,
  archiveCatalogue: Catalogue,
  archiveKeys: DocumentKeys,
  archiveSearcher: Searcher,
  archives: Archives,
}

export interface Services extends PostsServices, HelpersServices, Built<typeof parts> {}

export const archives = {
  parts,
  kinds: {
    [ARCHIVE_KIND]: { in: ['wall', 'group'], receive: (s, item): void => s.archiveCatalogue.receive(item) },
  },
  routes: searchApi,
} satisfies Module<Services>
