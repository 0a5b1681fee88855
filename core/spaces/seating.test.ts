import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Seating } from './seating.ts'

let turn = 0
const person = (id) => ({ id, name: id, agreement: new Uint8Array(32) })
function change(author, parents, { add = [], remove = [] }) {
  const body = { parents: parents.map(({ id }) => id), turn: ++turn, add: add.map(person), remove }
  return { id: String(turn).padStart(32, '0'), author, body, content: new Uint8Array() }
}
const members = (changes, options) => new Seating('ada', changes, options).members().map(({ id }) => id)
const first = change('ada', [], { add: ['ada', 'bo', 'cy'] })

test('only the founder begins, and only a member goes on', () => {
  expect(members([change('bo', [], { add: ['bo'] })])).toEqual([])
  expect(members([first, change('di', [first], { add: ['di'], remove: ['ada'] })])).toEqual([
    'ada',
    'bo',
    'cy',
  ])
  const out = change('ada', [first], { remove: ['bo'] })
  expect(members([first, out, change('bo', [out], { remove: ['cy'] })])).toEqual(['ada', 'cy'])
})

test('someone who has been removed brings nobody in by dating a change earlier, not even through a third', () => {
  const puppet = change('bo', [first], { add: ['di'] })
  const further = change('di', [puppet], { add: ['eve', 'bo'] })
  expect(members([first, puppet, further, change('ada', [first], { remove: ['bo'] })])).toEqual(['ada', 'cy'])
})

test('a removal beats an addition that had not seen it, and not one that had', () => {
  const [here, there] = [change('ada', [first], { add: ['di'] }), change('bo', [first], { add: ['di'] })]
  const out = change('ada', [here], { remove: ['di'] })
  expect(members([first, here, there, out])).not.toContain('di')
  expect(members([first, here, there, out, change('cy', [out, there], { add: ['di'] })])).toContain('di')
})

test('where one must stay, it is the one who came first', () => {
  const pair = change('ada', [], { add: ['ada', 'bo'] })
  const duel = [pair, change('bo', [pair], { remove: ['ada'] }), change('ada', [pair], { remove: ['bo'] })]
  expect(members(duel)).toEqual([])
  expect(members(duel, { keepsOne: true })).toEqual(['ada'])
  const next = change('ada', duel.slice(1), { add: ['cy'] })
  expect(members([...duel, next], { keepsOne: true })).toContain('cy')
})

test('the same changes give the same members in any order, and each removal is in force until an addition has seen it', async () => {
  const names = ['ada', 'bo', 'cy', 'di', 'eve']
  const step = fc.record({
    by: fc.nat(4),
    whom: fc.nat(4),
    seen: fc.array(fc.nat(), { minLength: 1, maxLength: 2 }),
  })
  const property = fc.property(fc.array(step, { maxLength: 25 }), fc.array(fc.nat()), (steps, order) => {
    const [all, pasts] = [[first], new Map([[first, new Set([first])]])]
    for (const { by, whom, seen } of steps) {
      const parents = [...new Set(seen.map((n) => all[n % all.length]))]
      const past = new Set(parents.flatMap((each) => [...pasts.get(each)]))
      const inside = members([...past])
      if (inside.length === 0) continue
      const what = inside.includes(names[whom]) ? 'remove' : 'add'
      all.push(change(inside[by % inside.length], parents, { [what]: [names[whom]] }))
      pasts.set(all.at(-1), past.add(all.at(-1)))
    }
    const shuffled = all.map((each, n) => [order[n] ?? 0, each]).sort(([a], [b]) => a - b)
    expect(members(shuffled.map(([, each]) => each))).toEqual(members(all))
    for (const removal of all)
      for (const id of removal.body.remove)
        if (!all.some((each) => each.body.add.some((p) => p.id === id) && pasts.get(each).has(removal)))
          expect(members(all)).not.toContain(id)
  })
  await fc.assert(property, { seed: 18, numRuns: 200 })
})
