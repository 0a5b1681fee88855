/** Who may have how much of a holder's room. No promise is ever broken, so fairness is settled at the door. */

/** `friend` is also this node's own account. */
export const STANDING = { spare: 0, stranger: 1, friend: 2 } as const
export type Standing = (typeof STANDING)[keyof typeof STANDING]

/** Media stops at this share of the room, and also leaves `WORDS_RESERVE` of it free. */
const MEDIA_SHARE = 7 / 8
const WORDS_RESERVE = 1 / 16
/** On a node whose owner has friends, the rest is kept for them. */
const STRANGERS_SHARE = 3 / 4
/** A stranger's words may take this many times what they leave free, so some is always left for the next one. */
const GREED = 7

export interface Claim {
  standing: Standing
  media: boolean
  /** The address range that sent it. */
  range: string
  size: number
}

interface Amount {
  bytes: number
  media: number
}

const fitsIn = (room: number, { bytes, media }: Amount, claim: Claim): boolean =>
  claim.media
    ? media + claim.size <= room * MEDIA_SHARE && bytes + claim.size <= room * (1 - WORDS_RESERVE)
    : bytes + claim.size <= room

/** How a holder's room is being used. */
export class Usage {
  readonly promised: Amount = { bytes: 0, media: 0 }
  spare = 0
  readonly #ofStrangers: Amount = { bytes: 0, media: 0 }
  readonly #wordsByRange = new Map<string, number>()

  get bytes(): number {
    return this.promised.bytes + this.spare
  }

  /** A negative size takes a record out. */
  add({ standing, media, range, size }: Claim): void {
    if (standing === STANDING.spare) return void (this.spare += size)
    const isStranger = standing === STANDING.stranger
    for (const amount of isStranger ? [this.promised, this.#ofStrangers] : [this.promised]) {
      amount.bytes += size
      if (media) amount.media += size
    }
    if (isStranger && !media) this.#wordsByRange.set(range, (this.#wordsByRange.get(range) ?? 0) + size)
  }

  /** A promise counts only other promises, as spare copies make way for it. */
  admits(
    claim: Claim,
    budget: { held: number; words: number },
    { hasFriends }: { hasFriends: boolean },
  ): boolean {
    const room = claim.media ? budget.held : budget.words
    if (claim.standing === STANDING.spare)
      return fitsIn(room, { bytes: this.bytes, media: this.promised.media + this.spare }, claim)
    if (!fitsIn(room, this.promised, claim)) return false
    if (claim.standing === STANDING.friend) return true
    const share = hasFriends ? budget.held * STRANGERS_SHARE : room
    if (!fitsIn(share, this.#ofStrangers, claim)) return false
    const free = Math.min(room - this.promised.bytes, share - this.#ofStrangers.bytes) - claim.size
    return claim.media || (this.#wordsByRange.get(claim.range) ?? 0) + claim.size <= GREED * free
  }
}
