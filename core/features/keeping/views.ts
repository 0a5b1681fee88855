import type { Waiting } from '../../spaces/views.ts'

export interface StorageView {
  /** Posts and messages that no other device has whole, the newest first. `person` is the friend or the chat that a message is for. */
  onlyHere: {
    id: string
    kind: 'post' | 'message'
    waiting: Waiting
    time: string
    excerpt: string
    person: { id: string; name: string } | null
  }[]
  /** This account's own records, those held for others, and copies of other people's files. */
  bytes: { own: number; held: number; cached: number }
  /** The budget, its shares, and the free disk, which is `null` for a node that lives in memory. */
  room: { budget: number; held: number; cache: number; suggested: number; freeDisk: number | null }
  /** How much of what is held is spare copies, and how much is over the budget because nobody has taken it over. */
  held: { spare: number; excess: number; full: boolean }
  /** This account's files, and the posts whose files take the most. Holders keep `lingering` ones until they expire. */
  files: {
    count: number
    bytes: number
    largest: { post: string; bytes: number; time: string; excerpt: string; lingering: boolean }[]
  }
  /** Nodes that answer have turned something of ours away for lack of room. */
  outOfRoom: boolean
}
