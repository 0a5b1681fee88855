/** The heavy steps of matching, for the pool's threads. */
import { sortEntries, writeEntries } from '../../../roles/directory/lookup-table.ts'
import { readAddressBook } from '../contacts/address-book.ts'
import { prepareTable } from '../directory/prepare.ts'
import { previewFile } from '../preview.ts'
import { dt10Steps } from './dt10-1.ts'
import { blindRsaSteps } from './dt10-2.ts'
import { apsiSteps } from './dt10-apsi.ts'
import { jl10Steps } from './jl10.ts'

export default {
  ...jl10Steps,
  ...dt10Steps,
  ...blindRsaSteps,
  ...apsiSteps,
  previewFile,
  readAddressBook,
  prepareTable,
  writeEntries,
  sortEntries,
}
