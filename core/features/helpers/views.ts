import type { PersonView } from '../../people/views.ts'

export interface HelperView {
  address: string
  /** Who signed the node's offer. `null` is unknown. */
  operator: PersonView | null
}
