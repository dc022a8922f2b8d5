import { expect, test } from 'vitest'
import { frozenPlanOf } from '../recorder/plan-form.ts'
import { range } from '../seeds/namespaces.ts'

const PLAN = { name: 'trial', world: 'toy', arms: ['a'], seeds: [1, 2] }
const UNMATCHED = 'to match by seed, both phases need one run for each seed'

const matching = (train: object, test: object = {}) => ({
  phases: { train, test: { ...test, inputs: { model: { phase: 'train', match: ['seed'] } } } },
})

test('phases that share their seeds can match by them', () => {
  expect(frozenPlanOf({ ...PLAN, ...matching({}) }).phases).toHaveLength(2)
})

test.each([
  ['timeoutSeconds: expected 1 or more', { timeoutSeconds: 0 }],
  ['expected at least one seed', { seeds: [] }],
  ['the seed 1 is listed twice', { seeds: [1, 1] }],
  ['arms: expected at least one', { arms: [] }],
  ['"a" is listed twice', { arms: ['a', 'a'] }],
  ['expected from 1 to the 2 seeds', { phases: { only: { firstSeeds: 0 } } }],
  ['expected from 1 to the 2 seeds', { phases: { only: { firstSeeds: 3 } } }],
  [UNMATCHED, { seeds: { train: [1], test: [2] }, heldOut: ['test'], ...matching({}) }],
  [UNMATCHED, matching({ together: true })],
  [UNMATCHED, matching({}, { together: true })],
  [UNMATCHED, matching({ firstSeeds: 1 })],
  ['250000 runs are more than the limit', { seeds: range(500), arms: range(500).map(String) }],
  [
    '2250000 inputs are more than the limit',
    { seeds: range(1500), phases: { train: {}, test: { inputs: { model: { phase: 'train' } } } } },
  ],
  ['tables.all.where: expected', { tables: { all: { by: [], where: 'arm', columns: {} } } }],
  ['gates.main: expected', { gates: { main: 'gain >' } }],
  ['only a table may read run.seconds', { claims: { fast: 'mean(run.seconds) < 1' } }],
])('a plan that disagrees with itself is refused: %s', (cause, fields) => {
  expect(() => frozenPlanOf({ ...PLAN, ...fields })).toThrow(cause)
})
