import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as FeedServices } from '../feed/module.ts'
import { Albums } from './albums.ts'
import { albumsApi } from './api.ts'

const parts = { albums: Albums }

export interface Services extends FeedServices, Built<typeof parts> {}

export const albums = { parts, routes: albumsApi } satisfies Module<Services>
