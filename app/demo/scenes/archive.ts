import { utf8 } from '../../../core/base/bytes.ts'
import { hireHelper, type Scene } from '../stage.ts'

const RECIPES = {
  'Harbour rye':
    'Feed the starter the night before. Mix dark rye flour, water, salt and a spoon of treacle, and let it rise until the gulls wake. Bake for an hour, and do not cut the bread until tomorrow.',
  'Cardamom buns':
    'Crush the seeds yourself. Roll the dough thin, spread it with butter, sugar and cardamom, and twist it into knots. The choir eats two dozen on a Thursday.',
  'Allotment apple cake':
    'Four sour apples, sliced over a plain batter. Baking takes fifty minutes. It keeps for a week, though nobody has tested this.',
  "Walkers' flapjack":
    'Oats, butter, honey and a pinch of salt, pressed hard into the tin and baked until gold. It survives a whole walk at the bottom of a rucksack.',
  'Yesterday pudding':
    'Soak stale bread in milk and eggs, add whatever fruit is going soft, and bake it slowly in the cooling oven.',
}

/** Amara shares her recipes, through two helpers that are nobody's friends. The visitor can use them too. */
export const recipes: Scene = [
  {
    hoursAgo: 0.5,
    needs: ['amara'],
    async play(stage) {
      const [index, router] = [await hireHelper(stage), await hireHelper(stage)]
      const files = Object.entries(RECIPES).map(([name, text]) => ({ name, data: utf8(text) }))
      await stage
        .who('amara')
        .call('archives.create', { name: 'The bakery notebook', to: 'friends', index, router, files })
    },
  },
]
