/** Reading people's files and building a directory's table, for the pool's threads. */
import { sortEntries, writeEntries } from '../../roles/directory/lookup-table.ts'
import { readAddressBook } from './contacts/address-book.ts'
import { prepareTable } from './directory/prepare.ts'
import { previewFile } from './preview.ts'

export default { previewFile, readAddressBook, prepareTable, writeEntries, sortEntries }
