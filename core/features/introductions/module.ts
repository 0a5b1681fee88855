/** Making friends without an invite, and the one list of everyone who asks. */
import type { Built } from '../../base/module.ts'
import type { Module } from '../../spaces/module.ts'
import type { Services as SuccessorsServices } from '../successors/module.ts'
import type { Services as ThreadsServices } from '../threads/module.ts'
import { introductionsApi } from './api.ts'
import { INTRODUCTION_KIND, Introductions } from './introductions.ts'
import { Offers } from './offers.ts'

const parts = { introductions: Introductions, offers: Offers }

export interface Services extends ThreadsServices, SuccessorsServices, Built<typeof parts> {}

export const introductions = {
  parts,
  kinds: {
    [INTRODUCTION_KIND]: { in: ['conversation'], receive: (s, item) => s.introductions.receive(item) },
  },
  routes: introductionsApi,
} satisfies Module<Services>
