import type { HelperView } from '../helpers/views.ts'

export interface PollView {
  id: string
  question: string
  options: string[]
  rating: boolean
  /** With fewer voters, there is no result. */
  threshold: number
  ends: string | null
  proxies: HelperView[]
  mixers: HelperView[]
  counters: HelperView[]
  /** The author knows whose each pseudonym is, and so then learns who votes. */
  authorIsProxy: boolean
  /** The vote cast on this device. `refusal` is an error code. */
  vote: { option: string; waiting: boolean; refusal: string | null } | null
  closed: boolean
  /** As last heard. */
  voters: number
  /** False until the servers have answered this device, when `voters` is 0 whoever has voted. */
  votersKnown: boolean
  counts: Record<string, number> | null
  /** Of a rating. */
  mean: number | null
}

export interface CountView {
  threshold: number
  proxy: HelperView
  counter: HelperView
  /** When this period of trends ends. */
  ends: string | null
}

/** `null` is a count that the administrator has not switched on. */
export interface GroupCountsView {
  trends: CountView | null
  reports: CountView | null
  sharesLikes: boolean
}

export interface TrendView {
  key: string
  count: number
}

export interface ReportView {
  post: string
  count: number
  /** `null` when the post is not on this device, as for an administrator who is not a member. */
  text: string | null
}
