import type { Topic } from '../base/events.ts'

/** One piece of work that has to reach another node. */
export interface Job {
  /** Tells it from the other jobs of its kind. */
  key: string
  /** What waits, as the person would say it: "Your vote in a poll". */
  title: string
  /** A job whose version has changed is new work, and is tried at once even if the old work is resting. */
  version?: string
  /** How many things it stands for in `status.waiting`. One by default. */
  count?: number
}

/** The feature keeps the work itself, on disk. The queue keeps only how the tries have gone. */
export interface JobKind<Services> {
  /** Reads what waits from disk. A job is done when it is no longer listed. */
  waiting(services: Services): Job[]
  /** Throws if it failed, and may be called again after it has succeeded. */
  run(services: Services, key: string): Promise<unknown>
  /** What a try can change besides `status`, whether it succeeds or fails. */
  topics?: Topic[]
  /** With no peer connected it is not tried, since being offline is no failure. */
  needsPeer?: boolean
  /** Only a long-running node tries it. A single command does not, because the call that made the work has just tried. */
  inBackground?: boolean
  /** It has a deadline, so every new peer ends its rest, even after a slow failure. */
  isUrgent?: boolean
  /** The person loses nothing while it waits, so it is neither counted nor shown. */
  isQuiet?: boolean
  /** How long a call waits for a try. The try goes on after that. */
  patienceMs?: number
  /** The longest rest between two tries. */
  longestRestMs?: number
  /** After failing for `ms` it is given up, and `giveUp` must take it off the list. */
  expiry?: { ms: number; giveUp(services: Services, key: string): void }
}

/** A job that has failed several times in a row. */
export interface FailingView {
  title: string
  /** Why the last try failed. */
  error: string
  tries: number
}
