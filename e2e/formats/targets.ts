/** Every parser that we wrote, with inputs to start from. A parser may refuse, but only with a KithError. */
import { allFormats, frozen } from './formats.ts'

const formats = new Map(await allFormats())
const { READERS, SIGNED } = await import('./signed.ts')
const { parseExpression } = await import('../../core/audience/expression.ts')
const { clausesOf, toRule } = await import('../../core/audience/rule.ts')
const { parseQuery } = await import('../../core/base/query.ts')
const { findMentions } = await import('../../core/features/posts/mentions.ts')
const { toMatch, wordsOf } = await import('../../core/store/words.ts')
const { readTable } = await import('../../core/base/files/table.ts')
const { decodeText } = await import('../../core/base/files/text.ts')
const { keyOf } = await import('../../core/identity/id.ts')
const { identityFrom } = await import('../../core/identity/identity.ts')
const { readKit, writeKit } = await import('../../core/identity/kit.ts')
const { readAddressBook } = await import('../../core/features/matching/contacts/address-book.ts')
const { clausesOf: directoryClauses } = await import('../../core/features/matching/directory/clauses.ts')
const { prepareTable } = await import('../../core/features/matching/directory/prepare.ts')
const { previewFile } = await import('../../core/features/matching/preview.ts')
const { plainFileName } = await import('../../core/spaces/attachment.ts')
const { forwardedAddress } = await import('../../core/network/forwarded-port.ts')
const { parseAddress } = await import('../../core/network/peer.ts')

const identity = identityFrom(SIGNED.phrase)
const address = '/ip4/127.0.0.1/tcp/4001/p2p/12D3KooWC5uDFeycveJ2rLZgncMHL8iJMxUU5dR15Q4YwZ1LVdNw'
const text = (seed, read) => ({
  seed: Buffer.from(seed),
  read: (bytes) => read(Buffer.from(bytes).toString()),
})

const addressBook = (seed) => ({
  seed: Buffer.from(seed),
  read: (bytes) => [readAddressBook(bytes, { region: 'GB' }), previewFile(bytes, undefined)],
})

export const TARGETS = {
  ...Object.fromEntries(
    Object.entries(frozen()).map(([name, { valid }]) => [
      name,
      { seed: Buffer.from(valid, 'hex'), read: formats.get(name).decode },
    ]),
  ),
  ...Object.fromEntries(
    Object.entries(READERS).map(([name, read]) => [
      `signed ${name}`,
      { seed: Buffer.from(SIGNED.vectors[name].valid, 'hex'), read },
    ]),
  ),
  audience: text('family or (work and "Book \\"club" and not @“Ada L”)', (each) =>
    clausesOf(
      toRule(parseExpression(each), (_, name) => name),
      9,
    ),
  ),
  query: text('town=Lund AND (red OR "green apple")', parseQuery),
  'local query': text('crème AND (東京 OR "green apple")', (each) => [toMatch(each), wordsOf(each)]),
  mentions: text('Hi @Ada L and @"Ada L"', (each) =>
    findMentions(each, () => [{ id: identity.id, name: 'Ada L' }]),
  ),
  table: {
    seed: Buffer.from('Roster\r\nname;town\r\n"Zoë ""Z""";Lund\r\n\r\nBo;"a\nb"'),
    read: (bytes) => readTable(decodeText(bytes).text),
  },
  vcard: addressBook(
    'BEGIN:VCARD\r\nN;CHARSET=UTF-8;QUOTED-PRINTABLE:Berg;Zo=\r\n=C3=AB\r\nitem1.EMAIL;TYPE="a:b":zoe@\r\n example.org\r\nTEL:tel:7946-0958;phone-context=+44-20\r\nEND:VCARD\r\n',
  ),
  'contacts table': addressBook(
    'First Name,Last Name,E-mail 1 - Value,Phone\nZoë,Berg,"Z <z@example.org>,b@example.org ::: c@example.org",020 7946 0958 x7\n',
  ),
  'directory table': {
    seed: Buffer.from('name,town,name\nZoë,Lund,"a\nb"\nBo,lund,\n'),
    read: (file) => prepareTable({ directory: 'd', file, combinations: [['town', 'name 2']] }),
  },
  'directory query': text('town=Lund AND (name=Bo OR name="Zoë Z") OR town=Oslo', (each) =>
    directoryClauses(
      { id: 'd', columns: ['name', 'town'], combinations: [[0, 1]], folding: 1 },
      { query: each },
    ),
  ),
  id: text(identity.id, keyOf),
  kit: text(writeKit(identity, [address]), (each) => identityFrom(readKit(each).phrase)),
  'file name': text('../notes\u202e.txt', plainFileName),
  'forwarded port': text('home.example.org:4001', (each) => forwardedAddress(each, '11.0.0.1')),
  address: text(address, (each) => parseAddress(each, { withPeer: true })),
}
