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

/** Where a question to another person stands. */
export type Outcome<T> =
  | { state: 'waiting' }
  | { state: 'answered'; found: T; time: string }
  | { state: 'failed'; reason: string; time: string }

export interface FieldValue {
  column: string
  value: string
}

/** A question to a directory: either a query, or a form's fields. */
export interface Asked {
  query?: string | undefined
  fields?: FieldValue[] | undefined
}

/** A look-up that had to wait for the directory's owner. `columns` are those of its rows. */
export type QueuedView = Outcome<Record<string, string>[]> & {
  asked: Asked
  columns: string[]
  /** Whose computer has yet to answer. */
  waitsFor: 'owner' | 'box' | null
}

export interface DirectoryView {
  id: string
  name: string
  owner: PersonView
  records: number
  columns: string[]
  /** The sets of columns that one look-up can join. */
  combinations: string[][]
  /** Who may ask, as an expression. Only its owner is told. */
  audience: string | null
  /** Accents, look-alike signs and the layout of phone numbers do not count. False for what 0.1.0 built. */
  folds: boolean
  edition: string
  box: HelperView
  /** For its owner: the box is gone. The directory moves by itself as soon as another is free. */
  stranded: boolean
  /** Who must sign each query. `null` when members may ask anything. */
  authority: PersonView | null
  /** The queries that the authority has signed for us. */
  authorised: string[]
  /** The same queries, each with the fields that it fills. */
  permitted: { query: string; fields: FieldValue[] }[]
  updated: string
}

export interface BuiltDirectoryView extends DirectoryView {
  skipped: Skipped[]
  warnings: string[]
  replicas: number
}
