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
  /**
   * The vote cast on this device. It is `waiting` while it is here alone, and `left` while it waits in the network for
   * the proxy. `refusal` is an error code.
   */
  vote: { option: string; waiting: boolean; left: boolean; refusal: string | null } | null
  closed: boolean
  /** It takes no more votes, and the result waits for a helper that is away. */
  counting: boolean
  /** For its author: a helper is gone, so it may never have a result. `polls.rerun` asks it again. */
  stranded: boolean
  /** The poll that asks it again. */
  rerun: string | null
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
