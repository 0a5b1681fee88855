/** What passes between the node and sgx-helper. A member is always their 32-byte X25519 public key. */

export const GROUP_ID_BYTES = 32
export const MEMBER_BYTES = 32
/** C1 and C2. */
export const CIPHERTEXT_BYTES = 144
/** The ciphertext, then the wrapped group key. */
export const PARTITION_HEADER_BYTES = 192
export const SEALED_USER_KEY_BYTES = 144
export const EARLIER_KEY_BYTES = 60
export const DEFAULT_PARTITION_SIZE = 256

/** In the order of the helper's own numbering. Only `hardware` keeps secrets from the administrator. */
export const PROTECTIONS = ['software', 'simulation', 'hardware'] as const
export type Protection = (typeof PROTECTIONS)[number]

export interface Epoch {
  group: Uint8Array
  epoch: number
}

/** A group as the administrator stores it. The helper asks for the few records that a call needs. */
export interface SealedState extends Epoch {
  record(name: number): Uint8Array | undefined
}

export interface NewGroup {
  group: Uint8Array
  members: Uint8Array[]
  sharesHistory: boolean
  partitionSize?: number
  /** 0, unless the keys of an existing group are being made again. */
  epoch?: number
}

/** One atomic batch. Removals come first, and the whole batch rekeys at most once. */
export interface Update {
  add?: Uint8Array[]
  remove?: Uint8Array[]
  /** Starts a new epoch even where the batch needs none. */
  rekey?: boolean
  /** A change starts an epoch that does not wrap the one before. */
  sharesHistory?: boolean | undefined
}

/** The public part of an answer. */
export interface Published {
  epoch: number
  members: number
  /** Partitions are numbered from 0. Any at or above this count no longer exist. */
  partitions: number
  partitionSize: number
  sharesHistory: boolean
  /** Commits to the epoch's group key. */
  keyCheck: Uint8Array
  /** By partition, those that changed: all of them in a new epoch. An empty partition's is all zeros. */
  headers: Map<number, Uint8Array>
  /** By partition, those that changed: the members' keys, joined. */
  lists: Map<number, Uint8Array>
}

/** Nothing has happened until the caller stores all of this in one transaction. */
export interface Change extends Published {
  /** The last epoch's group key, wrapped under the new one. Only with shared history, in a new epoch. */
  earlierKey: Uint8Array | undefined
  /** Drop every stored record, header and list first. True after creating and after re-partitioning. */
  replace: boolean
  /** Encrypted state, for `SealedState.record`. */
  records: Map<number, Uint8Array>
}

export interface WithPowers {
  /** The public parameters: one power for each place in a partition. They never change. */
  powers: Uint8Array
}

export interface EnclaveReport {
  /** The hash of the public parameters, then the key check. */
  data: Uint8Array
  /** An `sgx_report_t` over that data. Software mode has none. */
  report: Uint8Array | undefined
}
