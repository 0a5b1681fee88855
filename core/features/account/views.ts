import type { PersonView } from '../../people/views.ts'

export interface DeviceView {
  id: string
  name: string
  system: string
  /** To within half a day. */
  seen: string
  isThis: boolean
}

export interface RescuedView {
  id: string
  phrase: string
  /** To read out to each friend. */
  words: string
  /** How many peers have the notice that the old identity is retired. */
  replicas: number
  /** What could not be taken along. */
  warnings: string[]
}

/** How far a move has come. */
export interface MoveView {
  words: string
  /** The friends who have not confirmed it. */
  waiting: PersonView[]
  /** What could not be taken along. */
  warnings: string[]
  /** How many posts and other things have yet to be published again. */
  left: number
}
