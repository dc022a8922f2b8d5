import { expect, test } from 'vitest'
import { differences } from './compare.ts'

const tolerance = { absolute: 2 * Number.EPSILON, relative: 32 * Number.EPSILON }
const fieldsOf = (a, b, tolerances = {}) => [...differences(a, b, tolerances)].map(({ field }) => field)

test.each([
  [0.5, 0.5000000000000001, []],
  [0, 1e-300, ['values.score']],
  [100, 100.00000000000001, ['values.score']],
  [Number.NaN, Number.NaN, []],
  [0, null, ['values.score']],
  [null, 0, ['values.score']],
])('case 14: %s against %s', (a, b, fields) => {
  expect(fieldsOf({ values: { score: a } }, { values: { score: b } }, { score: tolerance })).toEqual(fields)
})

test('a tolerance covers only the fields that it names, and never a cost', () => {
  const wide = { absolute: 9, relative: 9 }
  const [a, b] = [1, 2].map((x) => ({
    consequence: { at: Float64Array.of(x), other: x },
    cost: { tokens: x },
  }))
  expect(fieldsOf(a, b, { 'consequence.at.*': wide, cost: wide })).toEqual([
    'consequence.other',
    'cost.tokens',
  ])
})

test('structure is exact', () => {
  expect(fieldsOf({ a: [1], b: {}, c: 0 }, { a: [1, 2], b: [], c: -0, d: null })).toEqual([
    'a[1]',
    'b',
    'c',
    'd',
  ])
})
