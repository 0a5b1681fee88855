import type { PersonView } from '../../people/views.ts'

export interface HelperView {
  address: string
  /** Whose node it is: a friend of ours, or whoever signed its offer. `null` is unknown. */
  operator: PersonView | null
  /** It is someone's own computer, and requests wait for it while it is away. */
  waits: boolean
}

export interface OwnHelpView {
  /** It helps anyone who asks. */
  helps: boolean
  /** It helps friends, as it does unless that has been turned off. */
  friends: boolean
  /** False while both come from how the node was started. */
  chosen: boolean
  bytes: number
  /** What others have here, and would lose if it stopped. */
  duties: { counts: number; archives: number; directories: number }
}
