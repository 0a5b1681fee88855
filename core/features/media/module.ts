import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as WallServices } from '../../spaces/wall/module.ts'
import { mediaApi } from './api.ts'
import { Downloads } from './downloads.ts'
import { Media } from './media.ts'
import { Uploads } from './uploads.ts'

const parts = { uploads: Uploads, downloads: Downloads, media: Media }

export interface Services extends WallServices, Built<typeof parts> {}

export const media = { parts, routes: mediaApi } satisfies Module<Services>
