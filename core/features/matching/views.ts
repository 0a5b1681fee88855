import type { PersonView } from '../../people/views.ts'
import type { HelperView } from '../helpers/views.ts'

export interface AddressView {
  /** Empty when the card has none. */
  name: string
  /** In lower case. */
  emails: string[]
  /** As +14185550100, or only the digits where no country fits. */
  phones: string[]
}

export interface Skipped {
  item: string
  reason: string
}

/** How a file reads, before anything is kept. */
export interface PreviewView {
  encoding: string
  /** False when the encoding is a guess. */
  sure: boolean
  /** A table's columns. */
  columns: string[]
  /** A few lines, first those whose letters depend on the encoding. */
  sample: string[]
}

/** What a column of a table was taken for. */
export interface ColumnView {
  name: string
  as: 'name' | 'email' | 'phone' | 'left-out'
}

export interface ContactsImportView {
  /** Those that hold anything. A vCard file has none. */
  columns: ColumnView[]
  imported: number
  skipped: Skipped[]
  /** Guesses that were made, and values left out of contacts that were kept. */
  warnings: string[]
}

export interface MatchSettingsView {
  /** Friends may ask which friends we share. */
  answers: boolean
  /** We appear in the results of two friends who ask each other. */
  listed: boolean
}

export interface MutualView {
  people: PersonView[]
  time: string
}

export type Comparable = 'contacts' | 'interests'

/** Someone has agreed to compare, and waits for us to agree too. */
export interface ComparisonView {
  person: PersonView
  what: Comparable
}

export interface DirectoryView {
  id: string
  name: string
  owner: PersonView
  records: number
  columns: string[]
  /** The sets of columns that AND may join. */
  combinations: string[][]
  box: HelperView
  /** Who must sign each query. `null` when members may ask anything. */
  authority: PersonView | null
  /** The queries that the authority has signed for us. */
  authorised: string[]
  updated: string
}

export interface BuiltDirectoryView extends DirectoryView {
  skipped: Skipped[]
  warnings: string[]
  replicas: number
}
