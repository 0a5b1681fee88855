/** Importing from other networks, and exporting. */
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as FeedServices } from '../feed/module.ts'
import { movingApi } from './api.ts'
import { ImportedPosts } from './imported.ts'
import { Importer } from './importer.ts'

const parts = { importedPosts: ImportedPosts, importer: Importer }

export interface Services extends FeedServices, Built<typeof parts> {}

export const moving = { parts, routes: movingApi } satisfies Module<Services>
