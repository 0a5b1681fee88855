/** Address books and interests to compare, a friend who waits for consent, and directories to look people up in. */
import { utf8 } from '../../../core/base/bytes.ts'
import { KithError } from '../../../core/base/errors.ts'
import { YOU, type Scene } from '../stage.ts'

const DOCTOR = 'Dr Fenwick,surgery@larkhaven.example,'
const FERRY = 'Ferry office,,+44 1632 960118'
const book = (...lines: string[]): Uint8Array => utf8(['Name,Email,Phone', ...lines].join('\n'))

const HELPING_HANDS = `Name,Skill,Street,Free on
Amara Okafor,baking,Quay Street,Monday
Robin Hale,bicycles,Net Loft Lane,Saturday
Edith Marsh,knitting,Quay Street,Saturday
Tom Rudd,boats,The Slip,Sunday
Nell Rudd,boats,The Slip,Saturday
Idris Vane,baking,Chapel Hill,Saturday
Pia Lund,bicycles,Chapel Hill,Sunday`

const SPARE_KEYS = `House,Key is with
Net Loft Lane,Edith Marsh
The Slip,Pia Lund
Chapel Hill,Tom Rudd`

export const matching: Scene = [
  {
    hoursAgo: 20,
    needs: ['amara'],
    async play(stage) {
      const [you, amara] = [stage.who(YOU), stage.who('amara')]
      await you.call('contacts.import', {
        file: book(DOCTOR, FERRY, 'Spoke supplier,orders@spokes.example,'),
      })
      await amara.call('contacts.import', { file: book(DOCTOR, FERRY, 'The mill,,+44 1632 960577') })
      await you.call('interests.set', { interests: ['Bicycles', 'Choral music', 'Sea swimming'] })
      await amara.call('interests.set', { interests: ['Sourdough', 'Choral music', 'Sea swimming'] })
      for (const method of ['contacts.match', 'interests.match'] as const) {
        await amara.call(method, { who: you.id, wait: 0 }).catch((error: unknown) => {
          if (!(error instanceof KithError && error.code === 'pending')) throw error
        })
      }
    },
  },
  {
    hoursAgo: 19,
    needs: ['amara'],
    async play(stage) {
      const [box] = (await stage.world.holder({ onDisk: false })).node.status().addresses
      const amara = stage.who('amara')
      await amara.call('directories.create', {
        name: 'Helping hands',
        file: utf8(HELPING_HANDS),
        box,
        combinations: [['Skill', 'Free on']],
      })
      const directory = 'Spare keys'
      await amara.call('directories.create', {
        name: directory,
        file: utf8(SPARE_KEYS),
        box,
        authority: 'me',
      })
      await amara.call('directories.authorise', {
        directory,
        who: stage.who(YOU).id,
        query: 'House=The Slip',
      })
    },
  },
]
