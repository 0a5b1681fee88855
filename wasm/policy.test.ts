import { expect, test } from 'vitest'
import { attributeVector, policyVector } from './policy.ts'
import { dot, Fr, randomScalar, times } from './scalars.ts'

test.each([0, 1, 8, 9])(
  'a policy of %i roots has full degree, and no coefficient twice the same',
  (count) => {
    const roots = times(count, randomScalar)
    const [first, second] = times(2, () => policyVector(10, roots))
    for (const root of roots) expect(dot(first, attributeVector(10, root))).toBe(0n)
    expect(first.filter((coefficient) => coefficient !== 0n)).toHaveLength(10)
    // Blinding alone would leave one ratio between the two. Fresh padding makes every ratio different.
    const ratios = first.map((coefficient, i) => Fr.div(coefficient, second[i]))
    expect(ratios).not.toContain(1n)
    expect(new Set(ratios).size).toBe(count === 9 ? 1 : 10)
  },
)
