/** What an open account lends to the roles of its node. A node with no identity, or a locked one, has none of it. */
import type { Peer } from '../network/holders.ts'
import type { Procedure } from './procedure.ts'

/** Where a helper is. With an `inbox`, the secret of a channel, requests to it can wait there while it is away. */
export interface Whereabouts {
  address: string
  inbox?: Uint8Array | undefined
}

export interface Calls {
  call<Input, Output>(address: string, procedure: Procedure<Input, Output>, input: Input): Promise<Output>
}

/** Some requests that belong together, and may be tried many times before they all have an answer. */
export interface Errand {
  /** The same for every try. */
  topic: string
  helpers: Whereabouts[]
  /** `device` shows the helper this node's peer key, and `nobody` shows it nothing. */
  as: 'device' | 'nobody'
}

export interface Operator {
  /** What this account's friends show to get room here. */
  pass(): Uint8Array
  /** The pass that the friend whose device this is has given us. */
  passFor(peer: Peer): Uint8Array | undefined
  nameOf(peer: Peer): string | undefined

  /**
   * Runs `work`, whose calls fail with `pending` while their requests wait in a helper's inbox. A later try that makes
   * the same calls gets their answers. `salt` stays the same until the errand is over, and stands in for chance.
   */
  run<T>(errand: Errand, work: (line: Calls, salt: Uint8Array) => Promise<T>): Promise<T>
  /** Leaves a notice for all who know the secret `board`. */
  pin(board: Uint8Array, notice: Uint8Array): Promise<unknown>
  /** Anyone who knows the board can write on it, so the caller must check each notice. */
  notices(board: Uint8Array, onChange?: () => unknown): Promise<Uint8Array[]>
  /** Answers what waits in this node's inbox. */
  readInbox(): Promise<void>
  /** Every request that was left before this time, and could be fetched, has been tried. */
  readUntil(): number
}

/** Runs an errand of a role. With no account to post its letters, a helper that is away is simply unreachable. */
export function asDevice<T>(
  { host, line }: { host: { operator: Operator | undefined }; line: Calls },
  errand: Omit<Errand, 'as'>,
  work: (line: Calls) => Promise<T>,
): Promise<T> {
  return host.operator?.run({ ...errand, as: 'device' }, work) ?? work(line)
}
