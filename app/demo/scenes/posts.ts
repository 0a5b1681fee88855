/** A week of the friends' posts. */
import { harbour, hills, loaves, nightSky, tomatoes } from '../pictures.ts'
import { post, YOU, type Posting, type Scene } from '../stage.ts'

const POSTS: Posting[] = [
  {
    by: 'mateo',
    hoursAgo: 0.6,
    pictures: [harbour],
    text: 'First crossing of the day. Eleven years on this ferry and I still slow down for it. #larkhaven',
    reactions: { amara: '😍', yuki: '😍', ingrid: '🌊' },
    comments: [
      ['priya', 'So *that* is why the 6:40 is always late.', 'mateo', 'The timetable is more of a poem.'],
    ],
  },
  {
    by: 'amara',
    hoursAgo: 1.7,
    pictures: [loaves],
    text: 'The rye finally behaved! Three weeks of sulking, and all it wanted was a warmer shelf.\n\n@Robin, the left one is yours, for fixing the delivery bike. #baking',
    reactions: { layla: '❤️', mateo: '❤️' },
    comments: [
      [
        'kofi',
        'I also have a bike. I could break it, if that helps.',
        'amara',
        'That is not how it works, Kofi.',
      ],
    ],
  },
  {
    by: 'layla',
    hoursAgo: 3.2,
    text: 'وصلت اليوم إلى المكتبة أربعون رواية جديدة. تعالوا يوم السبت، الشاي عليّ والحكايات عليكم. 📚',
    comments: [['amara', 'Forty new novels, and tea! I will bring the cardamom buns on Saturday.']],
  },
  {
    by: 'kofi',
    hoursAgo: 5,
    to: 'choir',
    text: '**Thursday, 7 pm, in the boathouse.** The hall has a leak again.\n\n1. *The Herring Song*, from bar 32\n2. The round, until we all finish together\n3. Biscuits\n\nAltos: you were right and I was wrong. #choir',
    reactions: { amara: '🎶', [YOU]: '🎶' },
  },
  {
    by: 'yuki',
    hoursAgo: 9,
    pictures: [nightSky],
    text: '昨夜、丘の上で流れ星を十七個数えました。願いごとが足りなくなりました。\n\nSeventeen meteors from the hill last night. I ran out of wishes. #stars',
    reactions: { mateo: '✨' },
  },
  {
    by: 'sam',
    hoursAgo: 14,
    to: 'family',
    warning: 'Hospital, but good news',
    text: 'The cast is off and the wrist has healed straight. The doctor says no more ladders until spring. She looked at me for quite a long time.',
    comments: [['june', 'I have been saying so since you were four.']],
  },
  {
    by: 'olek',
    hoursAgo: 22,
    pictures: [tomatoes],
    text: 'Помідори нарешті дозріли! There are far too many. A crate is by the allotment gate: take some, and leave no courgettes in return. #garden',
    reactions: { [YOU]: '🍅' },
  },
  {
    by: 'priya',
    hoursAgo: 28,
    to: 'work',
    text: 'Saturday’s repair café, in numbers:\n\n- 9 bicycles\n- 4 lamps\n- 1 toaster, with a toy dinosaur inside\n\nAll went home working, **including the dinosaur**. #repair',
    comments: [['wen', 'I still think the dinosaur was load-bearing.']],
  },
  {
    by: 'june',
    hoursAgo: 35,
    to: 'family',
    text: 'Found your grandfather’s recipe for plum jam. In full:\n\n> Plums. Sugar. You will know when.\n\nLunch is on Sunday at one. Bring jars.',
    reactions: { sam: '😂' },
  },
  {
    by: 'amara',
    hoursAgo: 40,
    isAlbum: true,
    text: 'A year in Larkhaven',
    pictures: [hills, harbour, tomatoes, nightSky, loaves],
  },
  {
    by: 'ingrid',
    hoursAgo: 47,
    text: 'Sea: 9 °C. Air: 6 °C. So, technically, I went in to warm up. #swimming',
  },
  {
    by: 'mateo',
    hoursAgo: 55,
    to: 'walkers',
    pictures: [hills],
    text: 'Next walk: Gannet Ridge, 14 km, one honest hill. We meet at the pier at nine. This is the view from the sandwich stop. #walking',
    comments: [[YOU, 'In. How honest is the hill?', 'mateo', 'Brutally.']],
  },
  {
    by: 'noa',
    hoursAgo: 70,
    text: 'Day 40 of drawing the same boat every morning. Today its owner came over to say that he is repainting it, and did I have a view on the colour.',
  },
  {
    by: 'wen',
    hoursAgo: 96,
    text: 'The town clock is right again. The fault was a note inside the case, from 1974, that said `do not remove`. It had slipped into the gears. #repair',
  },

  // The visitor holds these envelopes too, and has no key to them.
  {
    by: 'amara',
    hoursAgo: 7,
    to: 'plotters',
    text: 'Surprise welcome party for Robin: Friday, at the bakery. Not a word!',
  },
  {
    by: 'june',
    hoursAgo: 18,
    to: 'family and not @"Robin Hale"',
    text: 'I have knitted Robin a jumper. Practise looking as if you like the colour.',
  },
  { by: 'mateo', hoursAgo: 40, to: 'me', text: 'Note to self: the hill is really two hills.' },
]

export const posts: Scene = POSTS.flatMap(post)
