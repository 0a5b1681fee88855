/** Who lives in Larkhaven. Everyone and everything here is fiction. */
import type { Random } from '../../core/sim/random.ts'
import type { Looks } from './pictures.ts'

export interface Character {
  name: string
  looks?: Looks
  /** By name, with the members' handles. Whoever is named here, or under `knows`, is a friend. */
  circles?: Record<string, string[]>
  knows?: string[]
  /** Label, value and audience. */
  fields?: [string, string, string][]
  /** What they answer to a post, to a comment and to a message. */
  voice?: { post: string; comment: string; message: string; emoji: string }
}

const looks = (
  style: Looks['style'],
  backdrop: number,
  skin: number,
  hair: number,
  shirt: number,
): Looks => ({ style, backdrop, skin, hair, shirt })

export const VISITOR: Character = {
  name: 'Robin Hale',
  looks: looks('short', 0xf3d9a4, 0xe3b08a, 0x5a3a26, 0x2f6f62),
  circles: {
    family: ['june', 'sam'],
    close: ['amara', 'yuki', 'mateo', 'sam'],
    choir: ['amara', 'layla', 'ingrid', 'kofi'],
    walkers: ['mateo', 'priya', 'ingrid', 'olek'],
    work: ['priya', 'wen', 'noa'],
  },
  fields: [
    ['About', 'New in Larkhaven. Mends bicycles, sings alto, gets lost on purpose.', 'public'],
    ['Address', 'The blue door, Net Loft Lane', 'family or close'],
  ],
}

/** The visitor's friends. A smaller town keeps the first of them. */
export const FRIENDS: Record<string, Character> = {
  amara: {
    name: 'Amara Okafor',
    looks: looks('curls', 0xf6b99a, 0x8d5a3b, 0x231a17, 0xe0a526),
    circles: { choir: ['robin', 'layla', 'kofi'], plotters: ['mateo', 'yuki'] },
    fields: [
      ['About', 'Baker. Up before the gulls.', 'friends'],
      ['Phone', '555 0142', 'choir'],
      ['Spare key', 'Under the rosemary', 'plotters'],
    ],
    voice: {
      emoji: '❤️',
      post: 'Read this with floury hands and had to stop and smile.',
      comment: 'Come by the bakery and tell me the rest. There is a bun in it for you.',
      message: 'Elbow-deep in dough, but I saw this! Come by after two?',
    },
  },
  mateo: {
    name: 'Mateo Ruiz',
    looks: looks('beard', 0xa9d3c8, 0xd39a6e, 0x33261f, 0xc8503f),
    circles: { walkers: ['robin', 'priya', 'ingrid'] },
    knows: ['yuki'],
    fields: [['About', 'Ferry skipper on weekdays, uphill at weekends.', 'friends']],
    voice: {
      emoji: '🙌',
      post: 'Reading this mid-crossing. The whole wheelhouse approves.',
      comment: '¡Eso! Could not have put it better.',
      message: 'Just tied up. Tell me everything on the next walk.',
    },
  },
  june: {
    name: 'June Hale',
    looks: looks('bun', 0xd9c6ec, 0xf0c6a4, 0xcfcac4, 0x5b6fb0),
    circles: { family: ['robin', 'sam'] },
    fields: [
      ['About', 'Retired from teaching, not from correcting.', 'friends'],
      ['Birthday', '9 March', 'family'],
    ],
    voice: {
      emoji: '🥰',
      post: 'Lovely, dear. Are you eating properly?',
      comment: 'Quite right. And nicely punctuated.',
      message: 'How nice to hear from you. Ring on Sunday. Love, Mum',
    },
  },
  yuki: {
    name: 'Yuki Tanaka',
    looks: looks('long', 0xbfd9f2, 0xf1cfae, 0x1f1c24, 0xe57f84),
    fields: [['About', '星と陶芸が好きです。Stars and pottery.', 'friends']],
    voice: {
      emoji: '✨',
      post: 'いいね！ This made my evening.',
      comment: 'Yes! I was hoping someone would say that.',
      message: 'Waiting for the kiln to cool, so you have my full attention.',
    },
  },
  layla: {
    name: 'Layla Haddad',
    looks: looks('scarf', 0xf7e0b5, 0xd9a57c, 0x3f7f86, 0x2c4a63),
    fields: [['About', 'أمينة مكتبة البلدة. Ask me what to read next.', 'friends']],
    voice: {
      emoji: '👏',
      post: 'I have a book for exactly this. It will be at the desk.',
      comment: 'شكرًا! You always notice the good part.',
      message: 'Whispering, because I am at the desk: hello!',
    },
  },
  sam: {
    name: 'Sam Hale',
    looks: looks('short', 0xc5e1a5, 0xe8b892, 0xa5552b, 0x3d4a5c),
    circles: { family: ['robin', 'june'] },
    voice: {
      emoji: '😂',
      post: 'As your older brother I taught you all of this.',
      comment: 'I am telling Mum you said that.',
      message: 'If this is about your ladder, I have never seen it.',
    },
  },
  priya: {
    name: 'Priya Nair',
    looks: looks('long', 0xf9c9d4, 0xb57a50, 0x211815, 0x6a4c93),
    circles: { work: ['robin', 'wen'] },
    fields: [['About', 'Runs the repair workshop. Has a jar for every screw.', 'friends']],
    voice: {
      emoji: '👍',
      post: 'Pinning this above the workbench.',
      comment: 'Noted, and added to the list.',
      message: 'Got it. The kettle is on at the workshop if you are passing.',
    },
  },
  ingrid: {
    name: 'Ingrid Solberg',
    looks: looks('bun', 0xb8dfe6, 0xf5d2b8, 0xe2bf6c, 0xb23a48),
    voice: {
      emoji: '🌊',
      post: 'Best thing I have read since getting out of the sea.',
      comment: 'Helt enig. Which means: yes.',
      message: 'Fingers too cold to type much. Swim tomorrow at seven?',
    },
  },
  kofi: {
    name: 'Kofi Mensah',
    looks: looks('beard', 0xffd98e, 0x74492f, 0x1b1512, 0x2e7d5b),
    circles: { choir: ['robin', 'amara', 'layla'] },
    voice: {
      emoji: '🎶',
      post: 'I could set this to music. That is a warning.',
      comment: 'In tune and on time. Thank you.',
      message: 'Between two piano lessons. See you on Thursday?',
    },
  },
  olek: {
    name: 'Olek Marchenko',
    looks: looks('short', 0xd7e3b0, 0xeec3a0, 0x8a8680, 0x4a6fa5),
    voice: {
      emoji: '🌱',
      post: 'Good. I will tell the tomatoes.',
      comment: 'Дякую, friend. Take some courgettes. Please.',
      message: 'I am at the allotment. Bring a bag.',
    },
  },
  wen: {
    name: 'Wen Li',
    looks: looks('short', 0xe6cdf0, 0xedc9a0, 0x1d1b20, 0xe08a3c),
    voice: {
      emoji: '🔧',
      post: 'No notes. And I always have notes.',
      comment: 'Tested it. You are right.',
      message: 'Soldering. Give me ten minutes and two hands.',
    },
  },
  noa: {
    name: 'Noa Peretz',
    looks: looks('curls', 0xc9e7dd, 0xe2b48e, 0x6b3420, 0x36558f),
    voice: {
      emoji: '💛',
      post: 'This is going in the sketchbook.',
      comment: 'Oh, I like that. May I borrow it?',
      message: 'Hello from the harbour wall! A gull is judging my drawing.',
    },
  },
}

/** People who are not the visitor's friends. */
export const OTHERS: Record<string, Character> = {
  lantern: {
    name: 'The Larkhaven Lantern',
    fields: [['About', 'News of a town that does not exist.', 'public']],
  },
  theo: { name: 'Theo Brandt' },
  bea: { name: 'Bea Hale' },
}

export const PLAIN_VOICE = {
  emoji: '👍',
  post: 'Good to hear from you, neighbour.',
  comment: 'Thank you for saying so!',
  message: 'Hello! Good to hear from you.',
}

const GIVEN =
  'Ada Bruno Chiara Dev Elif Femi Greta Hugo Imani Jonas Keira Luca Mina Nils Oona Pablo Rosa Tariq Una Viggo'.split(
    ' ',
  )
const FAMILY = 'Abara Bell Costa Dunn Eze Fontaine Gill Holm Ito Joshi Kaya Lund Moreau Novak Osei'.split(' ')

/** For a town of more than a dozen. No two of the first 300 share a name. */
export function neighbour(index: number): Character {
  const family = (index + Math.floor(index / 60)) % FAMILY.length
  return { name: `${GIVEN[index % GIVEN.length]} ${FAMILY[family]}` }
}

export function smallTalk(random: Random): string {
  const place = [
    'On the ferry',
    'At the market',
    'Up by the lighthouse',
    'Outside the library',
    'On the slipway',
  ]
  const sight = [
    'a dog in a raincoat',
    'a seal, briefly',
    'two people carrying a harp',
    'a heron ignoring everyone',
    'a child selling pebbles',
    'a double rainbow',
  ]
  const verdict = ['Day made.', 'I have questions.', 'Never moving away.', '#larkhaven']
  return `${random.pick(place)} today: ${random.pick(sight)}. ${random.pick(verdict)}`
}
