// The learned selector: a nearest-neighbour regression from the carer's belief to each test's gain.
import { dot, mean, rootMeanSquare, sum } from '../shared/maths.ts'
import { type Belief, meanWater, suspectsMismatch } from './belief.ts'
import { PROTOCOL } from './constants.ts'
import { prefixOf, TESTS, type Test } from './investigations.ts'

export interface Example {
  test: Test
  features: number[]
  /** The test's viable time less ensemble care's over the same branch, in percentage points. */
  gain: number
}

/** One test's examples, with the standard deviation of each feature among them. */
export interface Regressor {
  deviations: number[]
  features: number[][]
  gains: number[]
}

export type Selector = Record<Test, Regressor>

/** Keeps an exact match from taking an infinite weight. */
const SMALLEST_DISTANCE = 1e-6

export function featuresOf(belief: Belief, test: Test): number[] {
  const { estimates, equipment } = belief
  const { moisture, tank } = meanWater(estimates)
  const weights = estimates.map(({ weight }) => weight)
  const disagreement = 1 - dot(weights, weights)
  const faultWeight = 1 - weights[0]!
  const travelTicks = prefixOf(test, belief).filter(
    (action) => action === 'left' || action === 'right',
  ).length
  return [
    ...moisture,
    ...belief.readingAges,
    ...equipment.valves,
    ...equipment.shades.map(Number),
    tank,
    disagreement,
    Number(suspectsMismatch(belief)),
    faultWeight,
    travelTicks,
    PROTOCOL.episodeTicks - belief.tick,
    belief.sky.heat,
  ]
}

export function fitSelector(examples: readonly Example[]): Selector {
  return selectorOf((test) => {
    const own = examples.filter((example) => example.test === test)
    const features = own.map((example) => example.features)
    // A feature that never varied is left unscaled.
    const deviations = features[0]!.map((_, column) => deviationOf(features.map((row) => row[column]!)) || 1)
    return { deviations, features, gains: own.map(({ gain }) => gain) }
  })
}

/** The control: each test keeps its gains, rotated by half their number so that they meet other features. */
export function shuffleLabels(selector: Selector): Selector {
  return selectorOf((test) => {
    const { gains } = selector[test]
    const half = Math.floor(gains.length / 2)
    return { ...selector[test], gains: [...gains.slice(half), ...gains.slice(0, half)] }
  })
}

/** Nothing where even the nearest example is unfamiliar. Distance is the root mean square over features. */
export function predictGain(regressor: Regressor, features: readonly number[]): number | undefined {
  const neighbours = regressor.features
    .map((example, index) => {
      const gaps = regressor.deviations.map(
        (deviation, column) => (features[column]! - example[column]!) / deviation,
      )
      return { distance: rootMeanSquare(gaps), gain: regressor.gains[index]! }
    })
    .sort((one, other) => one.distance - other.distance)
    .slice(0, PROTOCOL.neighbours)
  if (neighbours[0]!.distance > PROTOCOL.unfamiliarity) return undefined

  const weights = neighbours.map(({ distance }) => 1 / Math.max(distance, SMALLEST_DISTANCE))
  const gains = neighbours.map(({ gain }) => gain)
  return dot(weights, gains) / sum(weights)
}

export function chooseBySelector(
  selector: Selector,
  belief: Belief,
  effort: { neighbourComparisons: number },
): Test | undefined {
  if (!suspectsMismatch(belief)) return undefined
  let best: { test: Test; gain: number } | undefined
  for (const test of TESTS) {
    const gain = predictGain(selector[test], featuresOf(belief, test))
    effort.neighbourComparisons += selector[test].gains.length
    if (gain === undefined || gain < PROTOCOL.minimumGain) continue
    if (best === undefined || gain > best.gain) best = { test, gain }
  }
  return best?.test
}

function selectorOf(make: (test: Test) => Regressor): Selector {
  return Object.fromEntries(TESTS.map((test) => [test, make(test)])) as Selector
}

function deviationOf(values: readonly number[]): number {
  const middle = mean(values)
  return rootMeanSquare(values.map((value) => value - middle))
}
